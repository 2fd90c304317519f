"""A log's report, as a page that can be saved or shown in a notebook."""

import html
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from dayloom.events.data import Data
from dayloom.files import replacing
from dayloom.report.content import Analyser, gather
from dayloom.report.pages import report_page


@dataclass(frozen=True)
class Report:
    """One page that opens offline. It holds the log's app uses, so share it with care."""

    html: str = field(repr=False)
    notes: list[str]
    failures: dict[str, str]  # Why people are missing from it.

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
    progress: Callable[[str], None] = lambda status: None,
) -> Report:
    found = gather(client, data, reports=reports, progress=progress)
    left_out = [f"left out {person}: {cause}" for person, cause in found.failures.items()]
    page = report_page(found.people, notes=[*found.notes, *left_out])
    return Report(html=page, notes=found.notes, failures=found.failures)
