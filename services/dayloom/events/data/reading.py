"""Reads tables as one log."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from dayloom.events.data.assembly import Assembler
from dayloom.events.data.formats import Reader, read_frames
from dayloom.events.data.log import DEFAULT_USER, Log
from dayloom.events.data.options import ReadOptions
from dayloom.tables import Table


def user_of(table: Table, options: ReadOptions) -> str:
    """Whose a table is, if its rows do not say."""
    if table.path is None or not options.get("user_from"):
        return DEFAULT_USER
    path = table.path.resolve()
    if options.get("user_from") == "folder":
        return path.parent.name
    return Path(path.name.removesuffix(".gz")).stem


def read_tables(
    readers: Mapping[Table, Reader], passed_over: list[Table], options: ReadOptions
) -> Log:
    assembler = Assembler(
        time_zone=options.get("time_zone") or "", date_order=options.get("date_order")
    )
    notes: list[str] = []
    unnamed_files: Counter[str] = Counter()
    for table, reader in readers.items():
        user = user_of(table, options)
        names_its_people = assembler.add(table, read_frames(reader, table, options), user)
        if not names_its_people:
            unnamed_files[user] += 1
        notes += table.notes

    if passed_over:
        more = f" and {len(passed_over) - 1} more" if len(passed_over) > 1 else ""
        notes.append(f"passed over, as not logs: {passed_over[0]}{more}")
    if unnamed_files[DEFAULT_USER] > 1:
        notes.append(
            f"{unnamed_files[DEFAULT_USER]} files name no user and were read as one person; "
            "if they are several people, pass --user-from file"
        )
    if assembler.has_times_without_zone:
        notes.append("the times are UTC, so days are UTC days; pass --time-zone for local days")
    people = {events.user: events for events in assembler.people()}
    if len({name.casefold() for name in people}) < len(people):
        notes.append("some users differ only in letter case, and were read as different people")
    return Log(people=people, notes=tuple(notes)).without(assembler.failures)
