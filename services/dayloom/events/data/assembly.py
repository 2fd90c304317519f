"""Collects the rows of several files, and turns them into each person's events."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import polars as pl

from dayloom.arrays import Ints
from dayloom.events.data.blocks import TEXT, BadRow, Block
from dayloom.events.data.localising import localise
from dayloom.events.data.log import DEFAULT_USER
from dayloom.events.data.merging import reading_order, with_sources
from dayloom.events.data.numbering import Names, rows_by_code
from dayloom.events.data.portions import WholeFile
from dayloom.events.events import MINUTE, Events, compact
from dayloom.tables import Table
from dayloom.tables.dates import DateOrder
from dayloom.tables.times import TimeParser
from dayloom.tables.written_times import INSTANT, Times

Columns = dict[str, Ints]

_BLOCKS_AHEAD = 3


class Assembler:
    """Takes the frames that readers yield.

    A bad row of an export is dropped and counted, unless most of its file's or its person's rows
    are bad. In frames with a `strict` column, any bad row fails its person, and no one else.
    """

    def __init__(self, time_zone: str, date_order: DateOrder | None) -> None:
        self._default_zone = time_zone
        self._date_order = date_order
        self._names = {column: Names() for column in TEXT}
        self._blocks: list[Columns] = []
        self._tables: list[Table] = []
        self._layouts: list[frozenset[str]] = []  # Each file's columns.
        self._failed: dict[int, str] = {}
        self.has_times_without_zone = False
        # Set by `people`, if DEFAULT_USER has several files: each one's rows among their events.
        self.unnamed_files: dict[Table, Ints | slice] = {}

    def add(
        self,
        table: Table,
        frames: Iterable[pl.DataFrame],
        user: str,
        whole: WholeFile | None = None,
    ) -> None:
        """Take one file's frames. Give `whole` if they are only some people's."""
        parser = whole.parser(self._date_order) if whole else TimeParser(self._date_order)
        blocks = []
        layout: set[str] = set()
        for frame in _read_ahead(iter(frames)):
            layout.update(frame.columns)
            blocks.append(Block(frame, names=self._names, parser=parser, user=user))
        if doubt := parser.finish():
            raise table.error(doubt.row, doubt.cause)
        for block in blocks:
            block.finish(self._default_zone)
        if any(block.first_bad for block in blocks):
            self._judge_bad_rows(table, blocks, strict="strict" in layout, whole=whole)
        for block in blocks:
            self._keep(block)
        self._tables.append(table)
        self._layouts.append(frozenset(layout))

    def _judge_bad_rows(
        self, table: Table, blocks: list[Block], *, strict: bool, whole: WholeFile | None
    ) -> None:
        first_bad: dict[int, BadRow] = {}
        for block in reversed(blocks):
            first_bad |= block.first_bad
        user = np.concatenate([block.columns["user"] for block in blocks])
        bad = np.concatenate([block.bad for block in blocks])
        rows = np.bincount(user)
        bad_rows = np.bincount(user[bad], minlength=len(rows))
        mostly_bad = 2 * bad_rows > rows
        if 2 * bad_rows.sum() <= (whole.rows if whole else len(bad)):
            mostly_bad[0] = False  # A few rows that name no one are not a person.

        dropped = {}
        for person, fault in first_bad.items():
            if strict or mostly_bad[person]:
                self._failed.setdefault(person, str(table.error(fault.row, fault.cause)))
            else:
                dropped[person] = fault
        if dropped:
            count = int(bad_rows[list(dropped)].sum())
            first = min(dropped.values())
            events = "1 bad event" if count == 1 else f"{count:,} bad events, the first"
            table.note(f"{table}: dropped {events} in row {first.row}: {first.cause}")

    def _keep(self, block: Block) -> None:
        columns = block.columns
        if block.first_bad:
            columns = {name: column[~block.bad] for name, column in columns.items()}
        if not self._default_zone and not self.has_times_without_zone:
            unplaced = (columns["offset"] == INSTANT) & (columns["stamp"] > 0)
            unplaced &= columns.get("time_zone", 0) == 0
            self.has_times_without_zone = bool(unplaced.any())
        self._blocks.append(columns)
        if file := len(self._layouts):
            columns["file"] = np.full(len(columns["kind"]), file, np.min_scalar_type(file))

    @property
    def failures(self) -> dict[str, str]:
        users = self._names["user"].table()
        return {users[person] or "(no name)": cause for person, cause in self._failed.items()}

    def people(self) -> Iterator[Events]:
        """Everyone whose rows could be read, by name."""
        if not self._blocks:
            return
        columns = self._join_blocks()
        tables = {column: names.table() for column, names in self._names.items()}
        tables["time_zone"] = tuple(zone or self._default_zone for zone in tables["time_zone"])
        users = tables["user"]
        rows_of = rows_by_code(columns.pop("user"))
        for person in sorted(rows_of, key=lambda code: users[code]):
            if person not in self._failed:
                own = {name: column[rows_of[person]] for name, column in columns.items()}
                yield self._merged(own, tables, user=users[person])

    def _merged(self, own: Columns, tables: dict[str, tuple[str, ...]], *, user: str) -> Events:
        first_file = own["file"][0] if "file" in own else 0
        several = "file" in own and first_file != own["file"][-1]
        rough_time = own["stamp"]
        if own["offset"].min() != own["offset"].max():
            minutes = np.where(own["offset"] > INSTANT, own["offset"], 0).astype(np.int64)
            rough_time = rough_time - minutes * MINUTE
        order = reading_order(rough_time, own["file"] if several else None)
        own = {name: np.ascontiguousarray(column[order]) for name, column in own.items()}

        events = _events(own, tables, user=user)
        if several:
            events = with_sources(events, own["file"], self._layouts)
        if several and user == DEFAULT_USER:
            files = sorted(rows_by_code(own["file"]).items())
            self.unnamed_files = {self._tables[file]: rows for file, rows in files}
        return events

    def _join_blocks(self) -> Columns:
        """Each column is dropped from the blocks as it is joined, so no log is held twice."""
        blocks, self._blocks = self._blocks, []
        absent = [np.zeros(len(block["kind"]), np.uint8) for block in blocks]
        return {
            name: np.concatenate(
                [block.pop(name, zeros) for block, zeros in zip(blocks, absent, strict=True)]
            )
            for name in {"screen", "time_zone"}.union(*blocks)
        }


def _events(own: Columns, tables: dict[str, tuple[str, ...]], *, user: str) -> Events:
    """One person's rows. `tables` holds the names that the text columns' numbers stand for."""
    written = Times(stamp=own["stamp"], offset=own["offset"])
    local = localise(written, zone_codes=own["time_zone"], zones=tables["time_zone"])
    app, apps = compact(own["app"], tables["app"])
    screen, screens = compact(own["screen"], tables["screen"])
    device = None
    devices: tuple[str, ...] = ("",)
    if "device" in own and own["device"].any():
        device, devices = compact(own["device"], tables["device"])
    has_sources = "source" in own and own["source"].any()
    return Events(
        time=local.time,
        kind=own["kind"],
        app=app,
        screen=screen,
        duration=own["duration"],
        apps=apps,
        screens=screens,
        categories=_categories(own, tables),
        time_zone=local.time_zone,
        utc_offsets=local.utc_offsets,
        device=device,
        devices=devices,
        source=own["source"].astype(np.int32) if has_sources else None,
        user=user,
        task=own["task"].astype(np.int32) if len(tables["task"]) > 1 else None,
    )


def _categories(own: Columns, tables: dict[str, tuple[str, ...]]) -> dict[str, str]:
    """The last category that this person's own rows give each app."""
    if "category" not in own:
        return {}
    given = (own["category"] > 0) & (own["app"] > 0)
    by_app = np.zeros(len(tables["app"]), np.int32)
    by_app[own["app"][given]] = own["category"][given]
    apps = np.flatnonzero(by_app).tolist()
    return {tables["app"][app]: tables["category"][by_app[app]] for app in apps}


def _read_ahead(frames: Iterator[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """Parses the next blocks on another core while this one is being checked."""
    with ThreadPoolExecutor(1) as reader:
        coming = deque(reader.submit(next, frames, None) for _ in range(_BLOCKS_AHEAD))
        try:
            while (frame := coming.popleft().result()) is not None:
                coming.append(reader.submit(next, frames, None))
                yield frame
        finally:
            reader.shutdown(cancel_futures=True)
