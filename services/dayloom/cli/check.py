"""`check`."""

import shutil
import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import fields, replace
from typing import Any

import polars as pl
import typer

from dayloom.cli import options
from dayloom.cli.compiling import working
from dayloom.cli.options import Paths, with_groups
from dayloom.cli.output import Output
from dayloom.cli.summary import spell_duration
from dayloom.cli.terminal import printable
from dayloom.events.data import DEFAULT_USER, Data, ReadOptions
from dayloom.events.events import DAY, SECOND
from dayloom.report.log_check import ALL_FILES, CAN_SHOW, Reading, check_log

_MOST_IN_FULL = 5  # With more people, each gets a line.
_MOST_FILES = 20
_MOST_GAPS = 3
_MOST_APPS = 8
_DAYS_TO_AVERAGE = 7  # With fewer, the first and last days, which are partial, weigh too much.
_LABEL_WIDTH = 14
_WIDEST = 100
_NUMBERS = {
    **dict.fromkeys(("events", "days", "gaps", "apps"), pl.Int64),
    **dict.fromkeys(("app_seconds", "screen_seconds", "gap_seconds", "unknown_share"), pl.Float64),
}

Line = tuple[str, str]  # A label, and its text.


@with_groups(options.reading, options.output)
def check(paths: Paths, reading: ReadOptions, output: Output) -> None:
    """Say what was read from each file, and what looks wrong. The status is 1 if any is refused."""
    with working("check", plugins=()):
        readings = check_log(Data(paths, **reading))
    if output.path or output.format:
        output.write(_table(readings))
    else:
        print("\n\n".join(_paragraphs(readings)))
    if any(each.error for each in readings):
        raise typer.Exit(1)


def _table(readings: Sequence[Reading]) -> pl.DataFrame:
    rows = []
    for reading in readings:
        row: dict[str, Any] = {each.name: getattr(reading, each.name) for each in fields(reading)}
        has_timeline = reading.days is not None
        row["gaps"] = len(reading.gaps) if has_timeline else None
        row["gap_seconds"] = sum(gap.seconds for gap in reading.gaps) if has_timeline else None
        row["shows"] = _shown(reading)
        row["repairs"] = _repairs(reading)
        rows.append({name: _cell(value) for name, value in row.items()})
    names = [each.name for each in fields(Reading)]
    names.insert(names.index("gaps") + 1, "gap_seconds")
    return pl.DataFrame(rows, schema={name: _NUMBERS.get(name, pl.String) for name in names})


def _cell(value: Any) -> Any:
    if isinstance(value, list):
        return "; ".join(value) or None
    return value


def _paragraphs(readings: Sequence[Reading]) -> Iterator[str]:
    """A person who is in several files is described once, after a line for each file."""
    joined = {each.user for each in readings if each.file == ALL_FILES}
    times_noted = Counter(note for each in readings if each.format for note in each.notes)
    shared_notes = [note for note, times in times_noted.items() if times > 1]
    people: list[Reading] = []
    files: list[Reading] = []
    for reading in readings:
        each = replace(reading, notes=[note for note in reading.notes if times_noted[note] <= 1])
        is_whole = each.user is not None and (each.file == ALL_FILES or each.user not in joined)
        (people if is_whole else files).append(each)

    refused = [each for each in files if each.error]
    files = sorted((each for each in files if not each.error), key=lambda each: not each.format)
    if files:
        lines = [_paragraph(_title(each), _in_brief(each)) for each in files[:_MOST_FILES]]
        if len(files) > _MOST_FILES:
            lines.append(f"and {len(files) - _MOST_FILES:,} more: pass --format csv for all")
        yield "\n".join(lines)
    if len(people) <= _MOST_IN_FULL:
        yield from (_paragraph(_title(each), _in_full(each)) for each in people)
    else:
        yield "\n".join(_paragraph(_title(each), _in_brief(each)) for each in people)
        yield "For each person's gaps, repairs and unknown apps, pass --format csv."
    yield from (_paragraph(_title(each), _in_full(each)) for each in refused)
    if shared_notes:
        yield _paragraph("Of several of these", (("Note", note) for note in shared_notes))


def _title(reading: Reading) -> str:
    title = f"{reading.file} ({reading.format})" if reading.format else reading.file
    return title if reading.user in (None, DEFAULT_USER) else f"{reading.user} in {title}"


def _paragraph(title: str, lines: Iterator[Line]) -> str:
    width = min(max(shutil.get_terminal_size().columns, 3 * _LABEL_WIDTH), _WIDEST)
    wrapped = [
        textwrap.fill(
            printable(text),
            width,
            initial_indent=f"  {label}".ljust(_LABEL_WIDTH),
            subsequent_indent=" " * _LABEL_WIDTH,
            break_on_hyphens=False,
            break_long_words=False,
        )
        for label, text in lines
    ]
    return "\n".join([printable(title), *wrapped])


def _in_brief(reading: Reading) -> Iterator[Line]:
    if reading.first and reading.last:
        span = f"{reading.events:,}, {reading.first[:10]} to {reading.last[:10]}"
        yield "Events", f"{span}, showing {', '.join(_shown(reading)) or 'nothing'}"
    yield from _remarks(reading)


def _in_full(reading: Reading) -> Iterator[Line]:
    if reading.first and reading.last:
        if reading.user == DEFAULT_USER:
            yield "Person", "one, unnamed"
        if reading.devices:
            yield "Devices", ", ".join(reading.devices)
        days = f" on {_count(reading.days, 'day')}" if reading.days else ""
        yield "Events", f"{reading.events:,}{days}, {_at(reading.first)} to {_at(reading.last)}"
        yield "Time zone", reading.time_zone or "not given, so times are taken as written"
    if reading.days:
        yield "Shows", ", ".join(_shown(reading)) or "nothing that analyses use"
        if lacking := [name for name in CAN_SHOW if name not in reading.shows]:
            yield "Lacks", ", ".join(lacking)
        yield from _totals(reading, days=reading.days)
        yield "Gaps", _gaps(reading)
    if reading.apps:
        yield "Apps", _apps(reading)
    for index, repair in enumerate(_repairs(reading)):
        yield "" if index else "Repairs", repair
    yield from _remarks(reading)
    if reading.days and not reading.doubts:
        yield "Doubts", "none"


def _totals(reading: Reading, *, days: int) -> Iterator[Line]:
    for label, seconds in (("Screen on", reading.screen_seconds), ("In apps", reading.app_seconds)):
        if seconds and days >= _DAYS_TO_AVERAGE:
            yield label, f"{spell_duration(seconds)}, or {spell_duration(seconds / days)} a day"
        elif seconds:
            yield label, spell_duration(seconds)


def _remarks(reading: Reading) -> Iterator[Line]:
    yield from (("Note", note.removeprefix(f"{reading.file}: ")) for note in reading.notes)
    yield from (("Doubt", doubt) for doubt in reading.doubts)
    if reading.error:
        yield "Refused", reading.error


def _shown(reading: Reading) -> list[str]:
    return [
        name if round(share, 2) >= 1 else f"{name} ({share:.0%} of the time)"
        for name, share in reading.shows.items()
    ]


def _repairs(reading: Reading) -> list[str]:
    return [f"{repair}: {count:,}" for repair, count in reading.repairs.items()]


def _gaps(reading: Reading) -> str:
    if not reading.gaps:
        return "none"
    longest = [f"{_length(gap.seconds)} from {_at(gap.start)}" for gap in reading.gaps[:_MOST_GAPS]]
    if len(reading.gaps) <= _MOST_GAPS:
        return "; ".join(longest)
    total = _length(sum(gap.seconds for gap in reading.gaps))
    return f"{len(reading.gaps):,}, of {total} in all. The longest: {'; '.join(longest)}"


def _length(seconds: float) -> str:
    days = seconds * SECOND / DAY
    return f"{days:,.0f} days" if days >= 3 else spell_duration(seconds)


def _apps(reading: Reading) -> str:
    unknown = reading.unknown_apps
    if not unknown:
        return f"{reading.apps:,}, all in the catalogue"
    names = ", ".join(unknown[:_MOST_APPS]) + (" and others" if len(unknown) > _MOST_APPS else "")
    of_what = "time" if reading.app_seconds else "opens"
    return (
        f"{reading.apps:,}. The catalogue lacks {len(unknown):,}, with {reading.unknown_share:.0%} "
        f"of the {of_what}: {names}"
    )


def _count(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"


def _at(time: str) -> str:
    return time[:16].replace("T", " ")
