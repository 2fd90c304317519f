"""A model's card, or an evaluation, for the terminal."""

import json
import sys
from collections.abc import Mapping
from typing import Any

import polars as pl

from dayloom.cli.output import Output, note, printable, render
from dayloom.files import replacing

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
    metrics = pl.DataFrame(card.get("metrics", []), infer_schema_length=None)
    facts = [
        f"{name.replace('_', ' ')}: {value if isinstance(value, str) else json.dumps(value)}"
        for name in _FACTS
        if (value := card.get(name))
    ]
    if output.path and output.path.suffix.lower() in (".html", ".htm"):
        from dayloom.report.pages import evaluation_page

        with replacing(output.path) as scratch:
            scratch.write_text(evaluation_page(card), "utf-8")
    elif output.path or output.format not in (None, "table"):
        output.write(
            metrics.with_columns(data=pl.lit(card.get("data")), split=pl.lit(card.get("split")))
        )
    else:
        print("\n".join(map(printable, facts)))
        tables = {
            "Metrics, with 95% intervals": card.get("metrics"),
            "Calibration": card.get("calibration"),
            **card.get("tables", {}),
        }
        for title, rows in tables.items():
            if rows:
                table = pl.DataFrame(rows, infer_schema_length=None)
                print(f"\n{printable(title)}\n{render(table, colour=sys.stdout.isatty())}", end="")
    for line in card.get("notes", ()):
        note(f"note: {line}")
