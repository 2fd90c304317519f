"""A batch job: deal the input into buckets, then analyse each and commit it with one rename."""

import hashlib
import json
import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from dayloom.batch import buckets
from dayloom.client import Local
from dayloom.errors import DayloomError, InputError
from dayloom.events.data import Data, ReadOptions
from dayloom.files import replacing
from dayloom.plugin import Model
from dayloom.runtime import ray_session
from dayloom.tables import Table
from dayloom.tables.source import Source
from dayloom.tables.spreadsheets import defused

_RECORD, _WORK, _FAILURES = "_job.json", "_work", "_failures.csv"


@dataclass(frozen=True)
class Job:
    command: str
    options: Mapping[str, Any]
    reading: ReadOptions
    models: Mapping[str, Model]  # They travel with the job: other nodes do not see this store.
    output: Path
    shared_files: Sequence[Path]  # These have a user column.
    personal_files: Mapping[Path, str]  # Each of these is one person's.
    buckets: int

    @classmethod
    def plan(
        cls,
        command: str,
        options: Mapping[str, Any],
        data: Data,
        models: Mapping[str, Model],
        output: Path,
    ) -> "Job":
        output = output.resolve()
        if any(output.is_relative_to(path.resolve()) for path in data.paths):
            raise InputError("the output folder must lie outside the input")
        shared, rest = data.split(buckets.PERSON)
        personal = {_path(table): data.user_of(table) for table in rest.log_tables()}
        count = buckets.count_buckets(map(Source, [*map(_path, shared), *personal]))
        if not shared and not personal:
            raise InputError(f"{data.paths[0]} holds no log in a known format")
        return cls(
            command,
            options,
            ReadOptions(**data.options),
            models,
            output,
            [*map(_path, shared)],
            personal,
            count,
        )

    def run(self, ray_address: str | None, progress: Callable[[str], None]) -> dict[str, str]:
        """Do whatever is left of the job. Returns why each person who failed did."""
        self._claim_output()
        work = self.output / _WORK
        left = [bucket for bucket in range(self.buckets) if not self._mark(bucket).exists()]
        finished = (self.output / _FAILURES).exists()
        if left and not finished:
            work.mkdir(exist_ok=True)
            files = [n for n in range(len(self.shared_files)) if not (work / str(n)).exists()]
            with ray_session.connected(ray_address):
                for done, _ in enumerate(_on_ray(self._deal, files), 1):
                    progress(f"sorted {done} of {len(files)} files by person")
                rows = 0
                for done, count in enumerate(_on_ray(self._analyse, left), 1):
                    rows += count
                    progress(
                        f"{self.buckets - len(left) + done} of {self.buckets} parts, {rows:,} rows"
                    )
        if not finished:
            marks = (json.loads(self._mark(bucket).read_bytes()) for bucket in range(self.buckets))
            failures = [pair for mark in marks for pair in mark.items()]
            listed = pl.DataFrame(failures, {"user": str, "cause": str}, orient="row").sort("user")
            with replacing(self.output / _FAILURES) as scratch:
                defused(listed).write_csv(scratch)
        shutil.rmtree(work, ignore_errors=True)
        return dict(
            Table(Source(self.output / _FAILURES)).read(["user", "cause"])["user", "cause"].rows()
        )

    def _claim_output(self) -> None:
        """Only the very same job may write to a folder again, or its parts would not fit."""
        files = [*self.shared_files, *self.personal_files]
        files += [
            value
            for value in (*self.options.values(), *self.reading.values())
            if isinstance(value, Path)
        ]
        identity = (
            (self.command, self.options, self.reading, self.buckets),
            {name: model.version for name, model in self.models.items()},
            [
                (str(file), file.stat().st_size, file.stat().st_mtime_ns)
                for file in files
                if file.exists()
            ],
        )
        record = json.dumps(
            {"command": self.command, "job": hashlib.sha256(repr(identity).encode()).hexdigest()}
        )
        path = self.output / _RECORD
        if path.is_file() and path.read_text() == record:
            return
        if self.output.is_file() or any(not p.name.startswith(".") for p in self.output.glob("*")):
            raise InputError(
                f"{self.output} holds something other than this job; choose an empty folder"
            )
        with replacing(path) as scratch:
            scratch.write_text(record)

    def _mark(self, bucket: int) -> Path:
        return self.output / _WORK / f"done-{bucket}.json"

    def _deal(self, number: int) -> int:
        folder = self.output / _WORK / str(number)
        return buckets.deal(Source(self.shared_files[number]), folder, self.buckets)

    def _analyse(self, bucket: int) -> int:
        excerpts = (
            buckets.excerpt(Source(file), self.output / _WORK / str(number), bucket)
            for number, file in enumerate(self.shared_files)
        )
        tables = [table for table in excerpts if table] + [
            Table(Source(file))
            for file, user in self.personal_files.items()
            if buckets.bucket_of(user, self.buckets) == bucket
        ]
        rows, failures = 0, {}
        try:
            if tables:
                answer = Local(self.models).run(
                    self.command, Data(tables, **self.reading), **self.options
                )
                rows, failures = answer.table.height, answer.failures
                # A killed run's scratch file stays among the work, where no reader meets it.
                with replacing(self.output / _WORK / f"part-{bucket}") as scratch:
                    answer.table.write_parquet(scratch)
                (self.output / _WORK / f"part-{bucket}").replace(
                    self.output / f"part-{bucket:05}.parquet"
                )
        except DayloomError as error:
            if error.failures is None:
                raise
            failures = error.failures
        with replacing(self._mark(bucket)) as scratch:
            scratch.write_text(json.dumps(failures))
        return rows


def _path(table: Table) -> Path:
    assert isinstance(table.origin, Source)
    return table.origin.path.resolve()


def _on_ray(step: Callable[[int], int], numbers: Sequence[int]) -> Iterator[int]:
    import logging

    import ray.data

    if not numbers:
        return
    context = ray.data.DataContext.get_current()
    context.enable_progress_bars = context.print_on_execution_start = False
    logging.getLogger("ray.data").setLevel(logging.ERROR)

    def attempt(item: dict[str, int]) -> dict[str, Any]:
        try:
            return {"count": step(int(item["number"])), "error": ""}
        except DayloomError as error:
            return {"count": 0, "error": str(error)}

    items = ray.data.from_items([{"number": n} for n in numbers], override_num_blocks=len(numbers))
    # Each task has one core, so its libraries must not start a thread for every core.
    one_thread = {"env_vars": dict.fromkeys(["POLARS_MAX_THREADS", "OMP_NUM_THREADS"], "1")}
    for batch in items.map(attempt, runtime_env=one_thread).iter_batches(
        batch_size=1, prefetch_batches=0
    ):
        if batch["error"][0]:
            raise InputError(batch["error"][0])
        yield int(batch["count"][0])
