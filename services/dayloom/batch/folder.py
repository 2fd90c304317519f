"""A job's output folder. It holds the job's whole state, so a job that was killed can resume.

_job.json                   which job this is
_work/N/                    the rows of the Nth log file, by bucket
_work/done-B.json           bucket B is finished, with these notes and failures
_work/part-B.parquet        its answers, which move up once every bucket is finished
_failures.csv               the people who failed
_outcome.json               written last, so it also says that the job is finished
"""

import fcntl
import json
import os
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

import polars as pl

from dayloom.batch.buckets import write_parquet
from dayloom.errors import InputError
from dayloom.files import replacing
from dayloom.tables.spreadsheets import defused

_RECORD = "_job.json"
_WORK = "_work"
_FAILURES = "_failures.csv"
_OUTCOME = "_outcome.json"
_PART = re.compile(r"part-\d+\.parquet")


@dataclass(frozen=True)
class Identity:
    """What makes two runs the same job. Each value is a digest."""

    work: str  # Of the command, its models and its input.
    options: dict[str, str]


@dataclass(frozen=True)
class Outcome:
    """What a job, or some of its buckets, found beside the table."""

    reading_notes: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    failures: dict[str, str] = field(default_factory=dict)
    columns: list[str] = field(default_factory=list)  # Empty if there is no table.
    error: str = ""  # Why the command refused the bucket as a whole.

    @classmethod
    def join(cls, outcomes: Sequence[Self]) -> Self:
        failures = {user: cause for each in outcomes for user, cause in each.failures.items()}
        return cls(
            reading_notes=list(dict.fromkeys(n for each in outcomes for n in each.reading_notes)),
            notes=list(dict.fromkeys(note for each in outcomes for note in each.notes)),
            failures=dict(sorted(failures.items())),
        )


@dataclass(frozen=True)
class Folder:
    path: Path

    @contextmanager
    def claimed(self, job: Identity) -> Iterator[None]:
        """Hold the folder for this job, clearing what another left only if no result is lost."""
        if self.path.is_file():
            raise self._taken()
        self.path.mkdir(parents=True, exist_ok=True)
        with self._locked():
            if _read(self.path / _RECORD) != asdict(job):
                self._clear_for(job)
                _write(self.path / _RECORD, job)
            if self.outcome() is None:
                (self.path / _WORK).mkdir(exist_ok=True)
            yield
            shutil.rmtree(self.path / _WORK, ignore_errors=True)

    @contextmanager
    def _locked(self) -> Iterator[None]:
        descriptor = os.open(self.path, os.O_RDONLY)
        try:
            with suppress(OSError):  # Some network file systems cannot lock a folder.
                try:
                    fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                except BlockingIOError:
                    raise InputError(f"another job is writing to {self.path}") from None
            yield
        finally:
            os.close(descriptor)

    def _clear_for(self, job: Identity) -> None:
        names = {entry.name for entry in self.path.iterdir() if not entry.name.startswith(".")}
        if not names:
            return
        parts = set(filter(_PART.fullmatch, names))
        if _RECORD not in names or names - parts - {_RECORD, _WORK, _FAILURES, _OUTCOME}:
            raise self._taken()
        if parts and not self._follows_advice(job):
            raise self._taken()
        for name in (*parts, _OUTCOME, _FAILURES):
            (self.path / name).unlink(missing_ok=True)
        if _WORK in names:
            shutil.rmtree(self.path / _WORK)

    def _follows_advice(self, job: Identity) -> bool:
        """Whether `job` is the finished one again, but for options that its failures name."""
        earlier = _read(self.path / _RECORD)
        outcome = self.outcome()
        if outcome is None or not isinstance(earlier, dict) or earlier.get("work") != job.work:
            return False
        advice = " ".join(outcome.failures.values()).replace("-", "_")
        changed = [
            name for name in job.options if job.options[name] != earlier["options"].get(name)
        ]
        # An option is named as --date-order or scale_low. A plain word, such as "by", is not one.
        return all(f"__{name}" in advice or ("_" in name and name in advice) for name in changed)

    def _taken(self) -> InputError:
        return InputError(
            f"{self.path} holds something other than this job; choose an empty folder"
        )

    def dealt(self, file_number: int) -> Path:
        return self.path / _WORK / str(file_number)

    def commit(self, bucket: int, table: pl.DataFrame | None, outcome: Outcome) -> None:
        """Write the bucket's part, and then its mark."""
        if table is not None:
            write_parquet(table, self._staged(bucket))
        _write(self._mark(bucket), outcome)

    def outcome_of(self, bucket: int) -> Outcome | None:
        """None until the bucket is committed."""
        return _outcome(self._mark(bucket))

    def outcome(self) -> Outcome | None:
        """None until the job is finished."""
        return _outcome(self.path / _OUTCOME)

    def publish(self, buckets: Sequence[int], outcome: Outcome) -> None:
        """Move these buckets' parts up, all of one schema, and mark the job as finished."""
        staged = [self._staged(bucket) for bucket in buckets if self._staged(bucket).exists()]
        # A column that is empty throughout a part may have no type there.
        empty = [pl.read_parquet(part, n_rows=0, glob=False) for part in staged]
        schema = pl.concat(empty, how="vertical_relaxed").schema if staged else pl.Schema()
        for part, own in zip(staged, empty, strict=True):
            if own.schema != schema:
                write_parquet(pl.read_parquet(part, glob=False).cast(schema), part)
        for part in staged:
            part.replace(self.path / part.name)

        rows = list(outcome.failures.items())
        failures = pl.DataFrame(rows, schema={"user": str, "cause": str}, orient="row")
        with replacing(self.path / _FAILURES) as scratch:
            defused(failures).write_csv(scratch)
        _write(self.path / _OUTCOME, outcome)

    def _staged(self, bucket: int) -> Path:
        return self.path / _WORK / f"part-{bucket:05}.parquet"

    def _mark(self, bucket: int) -> Path:
        return self.path / _WORK / f"done-{bucket}.json"


def _outcome(file: Path) -> Outcome | None:
    stored = _read(file)
    return None if stored is None else Outcome(**stored)


def _read(file: Path) -> Any:
    try:
        return json.loads(file.read_bytes())
    except (FileNotFoundError, ValueError):
        return None


def _write(file: Path, value: Identity | Outcome) -> None:
    with replacing(file) as scratch:
        scratch.write_text(json.dumps(asdict(value)))
