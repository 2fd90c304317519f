"""Samples, screenshots and labels from Dayloom's own table."""

import re
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from dayloom.arrays import Floats, Ints
from dayloom.errors import InputError, LimitError
from dayloom.events.data import Data, Log
from dayloom.events.events import Events, Kind
from dayloom.events.timeline import Timeline
from dayloom.events.timeline.cleaning import clean
from dayloom.tables.source import Source
from dayloom.tables.table import ROW, Column, Table, plain_name
from dayloom_time_killing import study
from dayloom_time_killing.samples import (
    CHOICES,
    COLUMNS,
    FLAGS,
    LEVELS,
    MAX_SCREENSHOT_BYTES,
    RANGES,
    STEP,
    Samples,
)
from dayloom_time_killing.sessions import times_in_use

LABEL = ("killing_time", "kill_time", "time_killing")
_USER = ("user", "user_id", "participant", "participant_id")
_TIME = ("time", "timestamp", "datetime")
_IMAGES = (".jpg", ".jpeg", ".png", ".webp")
_MISSING = ("", "na", "n_a", "nan", "null", "none", "unknown")
_YES_NO = {"true": 1, "yes": 1, "y": 1, "false": 0, "no": 0, "n": 0}

Rows = list[tuple[Table, pl.DataFrame]]  # One person's, from each table.


class Recording(NamedTuple):
    """One person's samples, each with its screenshot's path and its label where it has them."""

    samples: Samples
    screenshots: list[str | None]
    labels: Floats  # 1 for killing time; NaN where unlabelled.


def read_screenshot(path: str) -> bytes:
    try:
        with Path(path).open("rb") as file:
            content = file.read(MAX_SCREENSHOT_BYTES + 1)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", error)
        raise InputError(f"screenshot {path} cannot be read: {cause}") from None
    if len(content) > MAX_SCREENSHOT_BYTES:
        raise LimitError(f"screenshot {path} is over the limit of {MAX_SCREENSHOT_BYTES >> 20} MB")
    if not content:
        raise InputError(f"screenshot {path} is empty")
    return content


def read_recordings(data: Data) -> tuple[Log, dict[str, Recording]]:
    """The log and each person's recording. A bad cell fails its own person, and no one else."""
    tables = [t for t in data.tables if "".join(t.suffixes[-1:]).lower() not in _IMAGES]
    tables = [study.as_own_table(t) if _has(t, *study.COLUMNS) else t for t in tables]
    aside = [t for t in tables if _has(t, LABEL) and not _has(t, _TIME, "app")]
    data.tables = [table for table in tables if table not in aside]
    log = data.log
    samples, labels = _sample_rows(data, log), _label_rows(aside, log)

    recordings = {}
    for name, person in log.people.items():
        try:
            recording = _recording(person, samples[name])
            for table, frame in labels[name]:
                _label(recording, data, table, frame, person)
            recordings[name] = recording
        except InputError as error:
            log.failures[name] = str(error)
    if not recordings and log.failures:
        raise InputError(next(iter(log.failures.values())))
    return replace(log, people={name: log.people[name] for name in recordings}), recordings


def _sample_rows(data: Data, log: Log) -> dict[str, Rows]:
    rows: dict[str, Rows] = defaultdict(list)
    if not any((person.kind == Kind.SAMPLE).any() for person in log):
        return rows
    event = pl.col("event").cast(pl.String).str.to_lowercase().str.replace_all(r"[\W_]", "")
    for table in data.tables:
        if _has(table, _TIME, "app", "event"):
            frame = table.read([_TIME, "app", "event"], [_USER, "screenshot", LABEL, *COLUMNS])
            frame = frame.filter(event == "sample")
            for name, own in _by_person(frame, data.user_of(table)).items():
                rows[name].append((table, own))
    return rows


def _label_rows(tables: list[Table], log: Log) -> dict[str, Rows]:
    rows: dict[str, Rows] = defaultdict(list)
    for table in tables:
        when: list[Column] = (
            [_TIME]
            if table.has(LABEL, _TIME) and not table.has(LABEL, "start")
            else ["start", "end"]
        )
        frame = table.read([LABEL, *when], [_USER])
        if "user" not in frame and len(log) > 1:
            raise InputError(f"{table} has no column user, and the log has several people")
        for column in frame.drop(LABEL[0]):
            for row in frame[ROW].filter(column.is_null())[:1]:
                raise table.error(row, f"the {column.name} is empty")
        for name, own in _by_person(frame, next(iter(log.people), "")).items():
            rows[name].append((table, own))
            if name not in log.people:
                log.notes.append(f"{table}, row {own[ROW][0]}: this user is not in the log")
    return rows


def _has(table: Table, *columns: Column) -> bool:
    try:
        return table.has(*columns)
    except InputError:
        return False  # Reading the log will report it, if it is meant to be one.


def _by_person(frame: pl.DataFrame, otherwise: str) -> dict[str, pl.DataFrame]:
    if "user" not in frame:
        return {otherwise: frame}
    named = frame.with_columns(pl.col("user").cast(pl.String))
    return {name: rows for (name,), rows in named.partition_by("user", as_dict=True).items()}


def _recording(person: Events, rows: Rows) -> Recording:
    # The log keeps the order of its files' rows, so its samples are these rows.
    sampled = person.take(person.kind == Kind.SAMPLE)
    if not rows:
        time = np.unique(clean(sampled)[0].time) if len(sampled) else times_in_use(Timeline(person))
        return Recording(Samples.blank(time), [None] * len(time), np.full(len(time), np.nan))
    cells = np.vstack(
        [
            np.column_stack([_numbers(table, frame, name) for name in (*COLUMNS, LABEL[0])])
            for table, frame in rows
        ]
    )
    if len(cells) != len(sampled):
        raise InputError(f"the sample rows of {rows[0][0]} can only be read as Dayloom's own table")
    paths = [path for table, frame in rows for path in _paths(table, frame)]
    time, first = np.unique(sampled.time, return_index=True)
    possible = np.isin(time, clean(sampled)[0].time)
    time, first = time[possible], first[possible]
    return Recording(
        Samples(time, cells[first, :-1]), [paths[at] for at in first], cells[first, -1]
    )


def _paths(table: Table, frame: pl.DataFrame) -> list[str | None]:
    if "screenshot" not in frame:
        return [None] * frame.height
    folder = table.origin.path.parent if isinstance(table.origin, Source) else Path()
    cells = frame["screenshot"].cast(pl.String).str.replace_all("\\", "/", literal=True)
    return [str(folder / cell) if cell else None for cell in cells]


def _numbers(table: Table, frame: pl.DataFrame, column: str) -> Floats:
    if column not in frame:
        return np.full(frame.height, np.nan, np.float32)
    cells = frame[column].cast(pl.String).fill_null("")
    meanings = {cell: _meaning(cell, column) for cell in cells.unique(maintain_order=True)}
    for cell in [cell for cell, meaning in meanings.items() if meaning is None][:1]:
        allowed = "1 or 0"
        if column in CHOICES:
            allowed = f"one of {', '.join(CHOICES[column])}"
        elif column in RANGES and column not in FLAGS:
            allowed = "a number from {} to {}".format(*RANGES[column])
        row = frame[ROW].filter(cells == cell)[0]
        raise table.error(row, f"{column} {cell!r:.40} is not {allowed}")
    return cells.replace_strict(meanings, return_dtype=pl.Float64).to_numpy().astype(np.float32)


def _meaning(cell: str, column: str) -> float | None:
    """The number that a cell stands for, NaN if it is missing, or None if it makes no sense."""
    word = plain_name(cell)
    for number, value in enumerate(CHOICES.get(column, ()), 1):
        if word.replace("_", "") == value.replace("_", ""):
            return float(number)
    if word in _MISSING or re.fullmatch(r"-9999(\.0*)?", cell):
        return np.nan
    yes_or_no = column not in RANGES or column in FLAGS
    if yes_or_no and word in _YES_NO:
        return float(_YES_NO[word])
    written = re.fullmatch(r"(\d*[.,]?\d+(?:[eE][-+]?\d+)?) ?(%?)", cell)
    if not written or column in CHOICES:
        return None
    amount = float(written[1].replace(",", "."))
    low, high = RANGES.get(column, (0, 1))
    amount *= high / 100 if written[2] else 1
    return amount if low <= amount <= high and (column in LEVELS or amount.is_integer()) else None


def _label(
    recording: Recording, data: Data, table: Table, frame: pl.DataFrame, person: Events
) -> None:
    """Label the samples within each row's span, or within 2.5 s of its time."""
    start: Ints
    if "start" in frame:
        start, end = (data.times(table, frame, column, person) for column in ("start", "end"))
        for at in np.flatnonzero(end < start)[:1].tolist():
            raise table.error(frame[ROW][at], "the end is before the start")
    else:
        start = data.times(table, frame, "time", person) - STEP // 2
        end = start + STEP - 1
    time = recording.samples.time
    spans = zip(time.searchsorted(start), time.searchsorted(end, "right"), strict=True)
    for (first, stop), label in zip(spans, _numbers(table, frame, LABEL[0]), strict=True):
        if not np.isnan(label):
            recording.labels[first:stop] = label
