"""A log's report, as a page that can be saved or shown in a notebook."""

import html
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import polars as pl

from dayloom.errors import AccessError, InputError, NotReadyError
from dayloom.events.data import Data
from dayloom.files import replacing
from dayloom.plugin import Params
from dayloom.report import wording
from dayloom.report.analyser import Analyser, Content
from dayloom.report.content import gather
from dayloom.report.pages import report_page
from dayloom.report.sections.group import group


@dataclass(frozen=True)
class Report:
    """One page that opens offline. It holds the log's app uses, so share it with care."""

    html: str = field(repr=False)
    notes: list[str]
    failures: dict[str, str]  # Why people are missing from it.
    people: list[Content] = field(default_factory=list, repr=False)  # What each one's page says.

    def save(self, path: str | Path) -> None:
        with replacing(Path(path)) as scratch:
            scratch.write_text(self.html, encoding="utf-8")

    def _repr_html_(self) -> str:
        """In a frame of its own, so that its styles and scripts leave the notebook alone."""
        size = 'width="100%" height="800" style="border: 0"'
        return f'<iframe sandbox="allow-scripts" {size} srcdoc="{html.escape(self.html)}"></iframe>'


def build_report(
    client: Analyser,
    data: Data,
    *,
    reports: Any = None,
    stored_reports: pl.DataFrame | None = None,
    scale: Params | None = None,
    time_killing: bool = True,
    progress: Callable[[str], None] = lambda status: None,
) -> Report:
    """`scale` holds the options of `stress` that say how self-reports are to be read.

    `stored_reports` come from a journal. Nobody asked for them, so they cannot fail the report.
    """
    progress("reading the log")
    stress, notes = None, []
    if reports is not None:
        progress("stress")
        stress = client.run("stress", data, reports=reports, **(scale or {}))
    elif stored_reports is not None and "stress" in stored_reports:
        progress("stress")
        try:
            stress = client.run("stress", data, reports=stored_reports, **(scale or {}))
        except (NotReadyError, AccessError, InputError) as error:
            notes.append(f"the stored self-reports are not shown: {error}")
    found = gather(client, data, stress=stress, time_killing=time_killing, progress=progress)
    notes += found.notes
    paths = [*data.paths, reports] if isinstance(reports, str | Path) else data.paths

    def shareable(note: str) -> str:
        return wording.sentence(_without_folders(note, paths))

    everyone = None
    if len(found.people) + len(found.failures) > 1:
        failures = {name: shareable(cause) for name, cause in found.failures.items()}
        everyone = group(found.people, failures)
    page = report_page(found.people, group=everyone, notes=list(map(shareable, notes)))
    return Report(html=page, notes=notes, failures=found.failures, people=found.people)


def _without_folders(note: str, paths: Iterable[str | Path]) -> str:
    """A page is passed on, so it must not say where on this machine its files lie."""
    for path in map(Path, paths):
        if path.name:
            note = note.replace(f"{path}: ", "").replace(str(path), path.name)
    return note
