"""A batch job: deal the input into buckets, then analyse each and commit it with one rename.

The output folder holds the job's whole state, so a job that was killed can resume:

    _job.json            which job this is
    _work/N/             the rows of the Nth shared file, by bucket
    _work/done-B.json    bucket B is finished, and these people in it failed
    part-B.parquet       the answers of bucket B
    _failures.csv        written last, so it also says that the job is finished
"""

import hashlib
import json
import shutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from dayloom.batch import buckets
from dayloom.batch.ray_steps import map_on_ray
from dayloom.client import Local
from dayloom.errors import DayloomError, InputError
from dayloom.events.data import Data, ReadOptions
from dayloom.files import replacing
from dayloom.plugin import Model
from dayloom.runtime import ray_session
from dayloom.tables import Table
from dayloom.tables.source import Source
from dayloom.tables.spreadsheets import defused

_RECORD = "_job.json"
_WORK = "_work"
_FAILURES = "_failures.csv"


@dataclass(frozen=True, kw_only=True)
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
        data: Data,
        *,
        options: Mapping[str, Any],
        models: Mapping[str, Model],
        output: Path,
    ) -> "Job":
        output = output.resolve()
        if any(output.is_relative_to(path.resolve()) for path in data.paths):
            raise InputError("the output folder must lie outside the input")
        shared_tables, rest = data.split(buckets.PERSON)
        shared = [_path(table) for table in shared_tables]
        personal = {_path(table): data.user_of(table) for table in rest.log_tables()}
        if not shared and not personal:
            raise InputError(f"{data.paths[0]} holds no log in a known format")
        return cls(
            command=command,
            options=options,
            reading=ReadOptions(**data.options),
            models=models,
            output=output,
            shared_files=shared,
            personal_files=personal,
            buckets=buckets.count_buckets(Source(file) for file in [*shared, *personal]),
        )

    def run(self, ray_address: str | None, progress: Callable[[str], None]) -> dict[str, str]:
        """Do whatever is left of the job. Returns why each person who failed did."""
        self._claim_output()
        if not (self.output / _FAILURES).exists():
            left = [bucket for bucket in range(self.buckets) if not self._mark(bucket).exists()]
            if left:
                self._work.mkdir(exist_ok=True)
                with ray_session.connected(ray_address):
                    self._deal_files(progress)
                    self._analyse_buckets(left, progress)
            self._write_failures()
        shutil.rmtree(self._work, ignore_errors=True)
        failures = Table.open(self.output / _FAILURES).read(["user", "cause"])
        return dict(failures.select("user", "cause").rows())

    @property
    def _work(self) -> Path:
        return self.output / _WORK

    def _dealt_folder(self, file_number: int) -> Path:
        return self._work / str(file_number)

    def _mark(self, bucket: int) -> Path:
        return self._work / f"done-{bucket}.json"

    def _claim_output(self) -> None:
        """Only the very same job may write to a folder again, or its parts would not fit."""
        record = json.dumps({"command": self.command, "job": self._fingerprint()})
        path = self.output / _RECORD
        if path.is_file() and path.read_text() == record:
            return
        visible = [entry for entry in self.output.glob("*") if not entry.name.startswith(".")]
        if visible or self.output.is_file():
            raise InputError(
                f"{self.output} holds something other than this job; choose an empty folder"
            )
        with replacing(path) as scratch:
            scratch.write_text(record)

    def _fingerprint(self) -> str:
        """It changes with the command, any option, any model and any file that is read."""
        files = [*self.shared_files, *self.personal_files]
        for value in (*self.options.values(), *self.reading.values()):
            if isinstance(value, Path) and value.exists():
                files.append(value)
        identity = (
            (self.command, self.options, self.reading, self.buckets),
            {name: model.version for name, model in self.models.items()},
            [each.version for model in self.models.values() for each in model.upstream.values()],
            [(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in files],
        )
        return hashlib.sha256(repr(identity).encode()).hexdigest()

    def _deal_files(self, progress: Callable[[str], None]) -> None:
        numbers = range(len(self.shared_files))
        left = [number for number in numbers if not self._dealt_folder(number).exists()]
        for done, _ in enumerate(map_on_ray(self._deal, left), start=1):
            progress(f"sorted {done} of {len(left)} files by person")

    def _deal(self, file_number: int) -> int:
        file = Source(self.shared_files[file_number])
        return buckets.deal(file, self._dealt_folder(file_number), self.buckets)

    def _analyse_buckets(self, left: Sequence[int], progress: Callable[[str], None]) -> None:
        done = self.buckets - len(left)
        rows = 0
        for bucket_rows in map_on_ray(self._analyse, left):
            done += 1
            rows += bucket_rows
            progress(f"{done} of {self.buckets} parts, {rows:,} rows")

    def _analyse(self, bucket: int) -> int:
        """Write the bucket's part, and then its mark. Returns the part's number of rows."""
        tables = self._tables_in(bucket)
        rows = 0
        failures: dict[str, str] = {}
        if tables:
            try:
                data = Data(tables, **self.reading)
                answer = Local(self.models).run(self.command, data, **self.options)
            except DayloomError as error:
                if error.failures is None:
                    raise
                failures = error.failures  # Everyone in the bucket failed, but the job has not.
            else:
                self._write_part(bucket, answer.table)
                rows = answer.table.height
                failures = answer.failures
        with replacing(self._mark(bucket)) as scratch:
            scratch.write_text(json.dumps(failures))
        return rows

    def _tables_in(self, bucket: int) -> list[Table]:
        tables = []
        for number, file in enumerate(self.shared_files):
            excerpt = buckets.excerpt(Source(file), self._dealt_folder(number), bucket)
            if excerpt is not None:
                tables.append(excerpt)
        for file, user in self.personal_files.items():
            if buckets.bucket_of(user, self.buckets) == bucket:
                tables.append(Table.open(file))
        return tables

    def _write_part(self, bucket: int, table: pl.DataFrame) -> None:
        # Written among the work first, so that no reader meets a killed run's scratch file.
        staged = self._work / f"part-{bucket}"
        with replacing(staged) as scratch:
            table.write_parquet(scratch)
        staged.replace(self.output / f"part-{bucket:05}.parquet")

    def _write_failures(self) -> None:
        failures: list[tuple[str, str]] = []
        for bucket in range(self.buckets):
            failures += json.loads(self._mark(bucket).read_bytes()).items()
        table = pl.DataFrame(failures, schema={"user": str, "cause": str}, orient="row")
        with replacing(self.output / _FAILURES) as scratch:
            defused(table.sort("user")).write_csv(scratch)


def _path(table: Table) -> Path:
    assert table.path is not None
    return table.path.resolve()
