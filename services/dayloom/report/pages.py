"""Renders the pages. Their data is JSON, and their scripts put it on the page only as text."""

from collections.abc import Mapping, Sequence
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader


def _render(script: str, title: str, **data: Any) -> str:
    templates = Environment(loader=PackageLoader(__package__), autoescape=True)
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    # Plotly goes into the page itself, so that it opens offline.
    plotly = files("plotly").joinpath("package_data", "plotly.min.js").read_text("utf-8")
    page = templates.get_template("page.html")
    return page.render(script=script, title=title, data=data, plotly=plotly)


def report_page(people: Sequence[Mapping[str, Any]], notes: Sequence[str]) -> str:
    return _render("report.js", "Dayloom report", people=people, notes=notes)


def evaluation_page(card: Mapping[str, Any]) -> str:
    return _render("evaluation.js", f"Evaluation of {card['plugin']}", card=card)
