"""`dayloom routine-counts`: the same routines, counted for everyone in a study."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import polars as pl

from dayloom.errors import InputError
from dayloom.events.data import Data, Log
from dayloom.events.events import Events
from dayloom.events.wire import encode
from dayloom.limits import check_limit
from dayloom.plugin import Answer, Caller, each_person
from dayloom.plugin.study import StudyTable, record_of
from dayloom.tables import ROW, Table
from dayloom.v1 import routines_pb2 as v1
from dayloom_labeler.api import LabelerClient, Pattern
from dayloom_routines import defaults
from dayloom_routines.commands import mining_request

MAX_ROWS = 20_000_000
_PATTERNS_PER_CALL = 10_000

_DICTIONARY = (
    ("user", "text", "The person."),
    ("pattern", "text", 'Screens or apps, in order and joined by " > ".'),
    ("label", "text", "The task that the pattern carries out."),
    ("count", "count", "How many times it occurred, with nothing between, within one session."),
    ("days", "days", "On how many local days it occurred."),
    ("observed_days", "days", "The person's local days with any event."),
    ("support", "0 to 1", "`days` as a share of `observed_days`."),
    ("frequent", "true or false", "Whether `support` reaches the setting `min_support`."),
)


def routine_counts(
    call: Caller,
    data: Data,
    *,
    patterns: Annotated[
        Path | None, "A table with the `pattern`s to count. Default: everyone's routines."
    ] = None,
    min_support: Annotated[
        float, "The share of someone's observed days that a routine must occur on."
    ] = defaults.MIN_SUPPORT,
    max_length: Annotated[int, "The most screens in a routine."] = defaults.MAX_LENGTH,
    min_days: Annotated[int, "The fewest observed days to mine."] = defaults.MIN_DAYS,
    dictionary: Annotated[
        Path | None, "Write what each column means, and the version and settings, to this JSON."
    ] = None,
) -> Answer:
    """A row for each person and each routine of anyone, with counts below the threshold too."""
    mining = mining_request(min_support=min_support, max_length=max_length, min_days=min_days)
    if patterns is None:
        if data.log.elsewhere:
            raise InputError(
                "a batch job sees only some people at a time, so it needs --patterns; "
                "give it the output of `dayloom batch routines --no-fold`"
            )
        wanted, failures = _routines_of_anyone(call, data.log, mining)
    else:
        wanted, failures = _read_patterns(patterns), {}
    advice = "raise min_support, or choose the patterns"
    check_limit("the table", len(wanted) * len(data.log), most=MAX_ROWS, unit="rows", advice=advice)

    labeler = LabelerClient(call, if_unavailable="empty")
    names = pl.Series([" > ".join(pattern) for pattern in wanted], dtype=pl.String)
    models: dict[str, str] = {}

    def count(person: Events) -> Answer:
        response = _count(call, person, wanted)
        models["routines"] = response.model.version
        labels = [each.label or None for each in labeler.label(wanted, person.categories)]
        table = pl.DataFrame(
            {
                "pattern": names,
                "label": pl.Series(labels, dtype=pl.String),
                "count": pl.Series(response.counts[:], dtype=pl.Int64),
                "days": pl.Series(response.days[:], dtype=pl.Int64),
            }
        )
        observed_days = pl.lit(response.observed_days, pl.Int64)
        support = (pl.col("days") / observed_days).fill_nan(None)
        table = table.with_columns(
            observed_days=observed_days, support=support, frequent=support >= min_support - 1e-9
        )
        return Answer(table=table, response=response)

    answer = each_person(data.log.without(failures), count).with_notes(labeler.notes())
    if not wanted and patterns is None:
        answer = answer.with_notes(["nobody has a routine; `dayloom routines` says why"])
    settings = {
        "patterns": patterns if isinstance(patterns, str | os.PathLike | None) else "in memory",
        "min_support": min_support,
        "max_length": max_length,
        "min_days": min_days,
    }
    study = StudyTable(
        table=answer.table,
        notes=answer.notes,
        response=answer.response,
        failures=answer.failures,
        dictionary=pl.DataFrame(_DICTIONARY, schema=["column", "unit", "meaning"], orient="row"),
        record=record_of("routine-counts", data, settings, models),
    )
    if dictionary is not None:
        study.write_dictionary(Path(dictionary))
    return study


def _routines_of_anyone(
    call: Caller, log: Log, mining: v1.MineRoutinesRequest
) -> tuple[list[Pattern], dict[str, str]]:
    """The patterns, and why anyone could not be mined."""
    found: set[Pattern] = set()

    def mine(person: Events) -> Answer:
        request = v1.MineRoutinesRequest(events=encode(person))
        request.MergeFrom(mining)
        response = call(request, v1.MineRoutinesResponse)
        found.update(tuple(routine.screens[:]) for routine in response.routines)
        return Answer(table=pl.DataFrame())

    failures = each_person(log, mine).failures
    return sorted(found), failures


def _read_patterns(given: Any) -> list[Pattern]:
    patterns = []
    data = Data(given)
    # A batch job's folder holds other tables too.
    with_patterns, _ = data.split("pattern")
    for source in with_patterns or data.tables:
        table = Table(source.origin, never_a_note=">")
        rows = table.read(["pattern"]).select(ROW, pl.col("pattern").cast(pl.String).fill_null(""))
        for number, text in rows.rows():
            screens = tuple(screen.strip() for screen in text.split(">"))
            if len(screens) < 2 or not all(screens):
                raise table.error(number, "write two screens or more, joined by ' > '")
            patterns.append(screens)
    return list(dict.fromkeys(patterns))


def _count(call: Caller, person: Events, patterns: Sequence[Pattern]) -> v1.CountRoutinesResponse:
    """One response for any number of patterns."""
    events = encode(person)

    def ask(first: int) -> v1.CountRoutinesResponse:
        part = patterns[first : first + _PATTERNS_PER_CALL]
        request = v1.CountRoutinesRequest(
            events=events, patterns=[v1.RoutinePattern(screens=pattern) for pattern in part]
        )
        return call(request, v1.CountRoutinesResponse)

    response = ask(0)
    for first in range(_PATTERNS_PER_CALL, len(patterns), _PATTERNS_PER_CALL):
        more = ask(first)
        response.days.extend(more.days)
        response.counts.extend(more.counts)
    return response
