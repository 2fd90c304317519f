"""Samples, screenshots and labels from Dayloom's own table."""

from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from dayloom.arrays import Floats, Ints
from dayloom.errors import InputError
from dayloom.events.data import Data, Log, match_people, real_times
from dayloom.events.events import Events, Kind
from dayloom.events.timeline import Timeline, clean
from dayloom.limits import check_limit
from dayloom.tables import TIME, USER, Column, DateOrder, Rows, Table, plain_name, read_number
from dayloom_time_killing.features import study
from dayloom_time_killing.features.samples import (
    CHOICES,
    COLUMNS,
    FLAGS,
    LEVELS,
    MAX_SCREENSHOT_BYTES,
    RANGES,
    STEP,
    Samples,
)
from dayloom_time_killing.features.sessions import times_in_use

KILLING_TIME = "killing_time"
LABEL = (KILLING_TIME, "kill_time", "time_killing")
_IMAGES = (".jpg", ".jpeg", ".png", ".webp")
_MISSING = -9999  # In the study's own tables.
_YES_NO = {"true": 1, "yes": 1, "y": 1, "false": 0, "no": 0, "n": 0}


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
    check_limit(f"screenshot {path}", len(content), most=MAX_SCREENSHOT_BYTES, unit="bytes")
    if not content:
        raise InputError(f"screenshot {path} is empty")
    return content


def read_recordings(data: Data) -> tuple[Log, dict[str, Recording]]:
    """The log and each person's recording. A bad cell fails its own person, and no one else."""
    tables = [
        study.as_own_table(table) if table.looks_like(*study.COLUMNS) else table
        for table in data.tables
        if not _is_image(table)
    ]
    label_tables = [table for table in tables if _holds_only_labels(table)]
    log_tables = [table for table in tables if table not in label_tables]
    if log_tables != list(data.tables):
        data = data.with_tables(log_tables)
    log = data.log
    samples = _sample_rows(data, log)
    labels = match_people(map(_label_rows, label_tables), log, what="labels")

    recordings, failures = {}, {}
    for name, person in log.people.items():
        try:
            recording = _recording(person, samples[name])
            for rows in labels.people[name]:
                _write_labels(recording, rows, person, data.options.get("date_order"))
            recordings[name] = recording
        except InputError as error:
            failures[name] = str(error)
    return log.with_notes(labels.notes).without(failures), recordings


def _is_image(table: Table) -> bool:
    return bool(table.suffixes) and table.suffixes[-1].lower() in _IMAGES


def _holds_only_labels(table: Table) -> bool:
    return table.looks_like(LABEL) and not table.looks_like(TIME, "app")


def _sample_rows(data: Data, log: Log) -> dict[str, list[Rows]]:
    by_person: dict[str, list[Rows]] = defaultdict(list)
    if not any((person.kind == Kind.SAMPLE).any() for person in log):
        return by_person
    event = pl.col("event").cast(pl.String).str.to_lowercase().str.replace_all(r"[\W_]", "")
    for table in data.tables:
        if table.looks_like(TIME, "app", "event"):
            frame = table.read([TIME, "app", "event"], [USER, "screenshot", LABEL, *COLUMNS])
            for user, rows in Rows(table, frame).where(event == "sample").by_user().items():
                by_person[user or data.user_of(table)].append(rows)
    return by_person


def _label_rows(table: Table) -> Rows:
    when: list[Column] = ["start", "end"]
    if table.has(LABEL, TIME) and not table.has(LABEL, "start"):
        when = [TIME]
    rows = Rows(table, table.read([LABEL, *when], [USER]))
    for column in rows.frame.drop(KILLING_TIME):
        rows.refuse(column.is_null(), f"the {column.name} is empty")
    return rows


def _recording(person: Events, rows: list[Rows]) -> Recording:
    # The log keeps the order of its files' rows, so its samples are these rows.
    sampled = person.take(person.kind == Kind.SAMPLE)
    if not rows:
        time = _possible_times(sampled) if len(sampled) else times_in_use(Timeline(person))
        return Recording(
            samples=Samples.blank(time),
            screenshots=[None] * len(time),
            labels=np.full(len(time), np.nan),
        )

    state = np.vstack(
        [np.column_stack([_numbers(part, name) for name in COLUMNS]) for part in rows]
    )
    labels = np.concatenate([_numbers(part, KILLING_TIME) for part in rows])
    paths = [path for part in rows for path in _paths(part)]
    if len(state) != len(sampled):
        raise InputError(
            f"the sample rows of {rows[0].table} can only be read as Dayloom's own table"
        )
    # Of several rows with one time, the first counts.
    time, first_row = np.unique(sampled.time, return_index=True)
    possible = np.isin(time, _possible_times(sampled))
    kept = first_row[possible]
    return Recording(
        samples=Samples(time=time[possible], state=state[kept]),
        screenshots=[paths[row] for row in kept],
        labels=labels[kept],
    )


def _possible_times(events: Events) -> Ints:
    cleaned, _ = clean(events)
    return np.unique(cleaned.time)


def _paths(rows: Rows) -> list[str | None]:
    if "screenshot" not in rows.frame:
        return [None] * len(rows)
    folder = rows.table.path.parent if rows.table.path else Path()
    cells = rows.frame["screenshot"].cast(pl.String).str.replace_all("\\", "/", literal=True)
    return [str(folder / cell) if cell else None for cell in cells]


def _numbers(rows: Rows, column: str) -> Floats:
    if column not in rows.frame:
        return np.full(len(rows), np.nan, np.float32)
    cells = rows.frame[column].cast(pl.String).fill_null("")
    meanings = {cell: _meaning(cell, column) for cell in cells.unique()}
    numbers = cells.replace_strict(meanings, return_dtype=pl.Float64)
    allowed = "1 or 0"
    if column in CHOICES:
        allowed = f"one of {', '.join(CHOICES[column])}"
    elif column in RANGES and column not in FLAGS:
        low, high = RANGES[column]
        allowed = f"a number from {low} to {high}"
    rows.refuse(numbers.is_null(), lambda index: f"{column} {cells[index]!r:.40} is not {allowed}")
    return numbers.to_numpy().astype(np.float32)


def _meaning(cell: str, column: str) -> float | None:
    """The number that a cell stands for, NaN if it is missing, or None if it makes no sense."""
    word = plain_name(cell)
    for number, value in enumerate(CHOICES.get(column, ()), 1):
        if word.replace("_", "") == value.replace("_", ""):
            return float(number)
    yes_or_no = column not in RANGES or column in FLAGS
    if yes_or_no and word in _YES_NO:
        return float(_YES_NO[word])
    low, high = RANGES.get(column, (0, 1))
    is_percent = cell.endswith("%")
    amount = read_number(cell.removesuffix("%"), at_most=100 if is_percent else high)
    if word == "unknown" or (amount is not None and (np.isnan(amount) or amount == _MISSING)):
        return np.nan
    if amount is None or column in CHOICES:
        return None
    if is_percent:
        amount *= high / 100
    if column not in LEVELS and not amount.is_integer():
        return None
    return amount if low <= amount <= high else None


def _write_labels(
    recording: Recording, rows: Rows, person: Events, order: DateOrder | None
) -> None:
    """Label the samples within each row's span, or within 2.5 s of its time."""
    start: Ints
    if "start" in rows.frame:
        start = real_times(rows.times("start", order), person)
        end = real_times(rows.times("end", order), person)
        rows.refuse(end < start, "the end is before the start")
    else:
        start = real_times(rows.times("time", order), person) - STEP // 2
        end = start + STEP - 1
    time = recording.samples.time
    spans = zip(time.searchsorted(start), time.searchsorted(end, "right"), strict=True)
    for (first, stop), label in zip(spans, _numbers(rows, KILLING_TIME), strict=True):
        if not np.isnan(label):
            recording.labels[first:stop] = label
