"""Reads tables as one log."""

from collections.abc import Mapping
from pathlib import Path

from dayloom.events.data.assembly import Assembler
from dayloom.events.data.formats import Reader, read_frames
from dayloom.events.data.log import DEFAULT_USER, Log
from dayloom.events.data.one_person import check_one_person
from dayloom.events.data.options import ReadOptions
from dayloom.events.data.portions import Portion
from dayloom.events.data.silent_returns import SilentReturns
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
    returns = SilentReturns()
    notes: list[str] = []
    for table, reader in readers.items():
        user = user_of(table, options)
        if isinstance(table, Portion):
            frames, whole = table.as_read(), table.whole
        else:
            frames, whole = read_frames(reader, table, options), None
        assembler.add(table, returns.watch(frames, user), user, whole=whole)
        notes += table.notes

    people = {events.user: events for events in assembler.people()}
    unnamed = assembler.unnamed_files
    if passed_over:
        more = f" and {len(passed_over) - 1} more" if len(passed_over) > 1 else ""
        notes.append(f"passed over, as not logs: {passed_over[0]}{more}")
    if len(unnamed) > 1:
        notes.append(
            f"{len(unnamed)} files name no user and were read as one person; "
            "if they are several people, pass --user-from file"
        )
    if assembler.has_times_without_zone:
        notes.append("the times are UTC, so days are UTC days; pass --time-zone for local days")
    if len(unnamed) > 1 and DEFAULT_USER in people:
        check_one_person(people[DEFAULT_USER], unnamed)
    people = {name: returns.added_to(events) for name, events in people.items()}
    if len({name.casefold() for name in people}) < len(people):
        notes.append("some users differ only in letter case, and were read as different people")
    return Log(people=people, notes=tuple(notes)).without(assembler.failures)
