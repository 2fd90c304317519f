"""A model's card, or an evaluation, for the terminal."""

import json
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import polars as pl

from dayloom.cli.output import Output, note
from dayloom.cli.terminal import printable, render
from dayloom.files import replacing
from dayloom.report.conclusion import conclusion
from dayloom.training.evaluation import metric_rows

_FACTS = (
    "plugin",
    "version",
    "trained_on",
    "data",
    "split",
    "credit",
    "upstream",
    "params",
    "tuning",
)


def show_card(card: Mapping[str, Any], output: Output) -> None:
    """In full on a terminal or a page; in any other format, the metrics as rows."""
    if output.path and output.path.suffix.lower() in (".html", ".htm"):
        _write_page(card, output.path)
    elif output.path or output.format not in (None, "table"):
        output.write(metric_rows(card))
    else:
        _print_facts(card)
        _print_tables(card)
        if card.get("metrics"):
            print("", *map(printable, conclusion(card)), sep="\n")
    for line in card.get("notes", ()):
        note(f"note: {line}")


def _write_page(card: Mapping[str, Any], path: Path) -> None:
    from dayloom.report.pages import evaluation_page

    with replacing(path) as scratch:
        scratch.write_text(evaluation_page(card), encoding="utf-8")


def _print_facts(card: Mapping[str, Any]) -> None:
    for name in _FACTS:
        if value := card.get(name):
            text = value if isinstance(value, str) else json.dumps(value)
            print(printable(f"{name.replace('_', ' ')}: {text}"))


def _print_tables(card: Mapping[str, Any]) -> None:
    tables = {
        "Metrics, with 95% intervals": card.get("metrics"),
        "Calibration": card.get("calibration"),
        **card.get("tables", {}),
    }
    for title, rows in tables.items():
        if rows:
            table = pl.DataFrame(rows, infer_schema_length=None)
            print(f"\n{printable(title)}")
            print(render(table, for_terminal=sys.stdout.isatty()), end="")
