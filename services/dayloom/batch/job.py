"""A batch job: deal the logs into buckets of people, then run the command on each bucket.

Tables that are not logs, such as self-reports, are not dealt. Each bucket reads them whole.
"""

import hashlib
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from dayloom.batch import buckets
from dayloom.batch.buckets import DealtFile
from dayloom.batch.folder import Folder, Identity, Outcome
from dayloom.client import Local
from dayloom.errors import DayloomError, InputError
from dayloom.events.data import Data, ReadOptions
from dayloom.events.data.files import files_in
from dayloom.files import WRITTEN_PATHS
from dayloom.plugin import Model
from dayloom.tables import Table

# Runs a step on each number, and gives the results in any order. The built-in `map` is one.
Map = Callable[[Callable[[int], int], Sequence[int]], Iterable[int]]
Progress = Callable[[str], None]

_DEALING_TASKS_A_BUCKET = 4  # A task for each of many small files would be mostly overhead.


@dataclass(frozen=True, kw_only=True)
class Job:
    command: str
    options: Mapping[str, Any]
    reading: ReadOptions
    models: Mapping[str, Model]  # They travel with the job: other nodes do not see this store.
    paths: Sequence[Path]
    logs: Sequence[Path]
    buckets: int
    folder: Folder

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
        # Workers have another working directory.
        data = Data([path.absolute() for path in data.paths], **data.options)
        logs: list[Table] = []
        with suppress(InputError):  # The command may take another kind of table, or will say so.
            logs = list(data.log_tables())
        return cls(
            command=command,
            options=options,
            reading=ReadOptions(**data.options),
            models=models,
            paths=data.paths,
            logs=[table.source.path for table in logs],
            buckets=buckets.count_buckets(table.source for table in logs),
            folder=Folder(output),
        )

    def run(self, workers: AbstractContextManager[Map], progress: Progress) -> Outcome:
        """Do whatever is left of the job. `workers` is entered only if there is work for them."""
        with self.folder.claimed(self._identity()):
            if outcome := self.folder.outcome():
                return outcome
            if self.logs:
                with workers as run_steps:
                    files = self._deal_files(run_steps, progress)
                    parts = self._analyse_buckets(files, run_steps, progress)
            else:
                files = []
                parts = [self._everyone]
                self._analyse(files, self._everyone)
            from_readers = Outcome(reading_notes=[note for file in files for note in file.notes])
            outcome = Outcome.join([from_readers, *self._outcomes(parts)])
            self.folder.publish(parts, outcome)
            return outcome

    @property
    def _everyone(self) -> int:
        """The number of the one part that holds every bucket's people."""
        return self.buckets

    def _identity(self) -> Identity:
        work = (
            (self.command, self.buckets, _stamps(self.paths)),
            {name: model.version for name, model in self.models.items()},
            [each.version for model in self.models.values() for each in model.upstream.values()],
        )
        options = {}
        for name, value in {**self.options, **self.reading}.items():
            is_input = isinstance(value, Path) and value.exists() and name not in WRITTEN_PATHS
            options[name] = _digest((value, _stamps([value]) if is_input else None))
        return Identity(work=_digest(work), options=options)

    def _deal_files(self, run_steps: Map, progress: Progress) -> list[DealtFile]:
        numbers = range(len(self.logs))
        left = [number for number in numbers if not self.folder.dealt(number).exists()]
        tasks = min(len(left), self.buckets * _DEALING_TASKS_A_BUCKET)
        groups = [left[task::tasks] for task in range(tasks)]
        done = 0
        for dealt in run_steps(partial(self._deal, groups), range(tasks)):
            done += dealt
            progress(f"sorted {done} of {len(left)} files by person")
        return [DealtFile.load(self.logs[number], self.folder.dealt(number)) for number in numbers]

    def _deal(self, groups: Sequence[Sequence[int]], task: int) -> int:
        for number in groups[task]:
            file = Data(self.logs[number], **self.reading)
            buckets.deal(file, self.folder.dealt(number), self.buckets)
        return len(groups[task])

    def _analyse_buckets(
        self, files: Sequence[DealtFile], run_steps: Map, progress: Progress
    ) -> list[int]:
        """Returns the parts that make up the result."""
        analyse = partial(self._analyse, files)
        parts = _filled_buckets(files)
        left = [bucket for bucket in parts if not self._is_finished(bucket)]
        rows = 0
        for done, part_rows in enumerate(run_steps(analyse, left), len(parts) - len(left) + 1):
            rows += part_rows
            progress(f"{done} of {len(parts)} parts, {rows:,} rows")

        outcomes = self._outcomes(parts)
        if not any(each.columns or each.failures for each in outcomes):
            errors = (each.error for each in outcomes if each.error)
            raise InputError(next(errors, "the log has no events"))
        if _fit_together(outcomes):
            return parts
        progress("the table depends on everyone at once, so one worker makes it")
        if not self._is_finished(self._everyone):
            list(run_steps(analyse, [self._everyone]))
        return [self._everyone]

    def _is_finished(self, part: int) -> bool:
        outcome = self.folder.outcome_of(part)
        return outcome is not None and not outcome.error

    def _outcomes(self, parts: Iterable[int]) -> list[Outcome]:
        return [outcome for part in parts if (outcome := self.folder.outcome_of(part))]

    def _analyse(self, files: Sequence[DealtFile], part: int) -> int:
        """Run the command on a part's people, and commit it. Returns its number of rows."""
        chosen = range(self.buckets) if part == self._everyone else [part]
        data, elsewhere = self._data_of(files, chosen)
        table = None
        was_read = False
        reading_notes: list[str] = []
        try:
            reading_notes += data.log.notes if files else ()
            was_read = True
            answer = Local(self.models).run(self.command, data, **self.options)
        except DayloomError as error:
            if error.failures or (error.failures is not None and elsewhere):
                outcome = Outcome(failures=error.failures)  # Its people failed; the job has not.
            elif isinstance(error, InputError) and elsewhere and was_read:
                outcome = Outcome(error=str(error))  # The whole log may have what this part lacks.
            else:
                raise
        else:
            table = answer.table
            if elsewhere and "user" in table:
                table = table.filter(_belongs(files, part))
            outcome = Outcome(notes=answer.notes, failures=answer.failures, columns=table.columns)
        self.folder.commit(part, table, replace(outcome, reading_notes=reading_notes))
        return 0 if table is None else table.height

    def _data_of(
        self, files: Sequence[DealtFile], chosen: Collection[int]
    ) -> tuple[Data, frozenset[str]]:
        """The input with only these buckets' rows of its logs, and the people who are left out."""
        data = Data(list(self.paths), **self.reading)
        if not _filled_buckets(files):
            return data, frozenset()
        portions: dict[Path | None, Table | None] = {f.path: f.portion(chosen) for f in files}
        tables = [portions.get(table.path, table) for table in data.tables]
        elsewhere = frozenset(
            name
            for file in files
            for name, bucket in file.bucket_by_person.items()
            if name and bucket not in chosen
        )
        data = data.with_tables(table for table in tables if table is not None)
        return data.with_people_elsewhere(elsewhere), elsewhere


def _filled_buckets(files: Iterable[DealtFile]) -> list[int]:
    return sorted({bucket for file in files for bucket in file.bucket_by_person.values()})


def _fit_together(outcomes: Sequence[Outcome]) -> bool:
    """Whether the parts are one table. Only the command can fill a column that some lack."""
    if len(outcomes) == 1:
        return True
    layouts = {tuple(each.columns) for each in outcomes if each.columns}
    is_by_person = all("user" in columns for columns in layouts)
    return len(layouts) <= 1 and is_by_person and not any(each.error for each in outcomes)


def _belongs(files: Sequence[DealtFile], bucket: int) -> pl.Expr:
    """Whether an answer's row is this bucket's. The first has those of people with no log."""
    bucket_by_person = {name: own for file in files for name, own in file.bucket_by_person.items()}
    first = min(bucket_by_person.values())
    return pl.col("user").replace_strict(bucket_by_person, default=first) == bucket


def _stamps(paths: Iterable[Path]) -> list[tuple[str, int, int]]:
    files = [file.resolve() for file in files_in(paths)]
    return [(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in files]


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()
