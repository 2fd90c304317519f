"""Renders the pages. Their data is JSON, and their scripts put it on the page only as text."""

from collections.abc import Mapping, Sequence
from typing import Any

from jinja2 import Environment, PackageLoader

from dayloom.report.conclusion import conclusion

_SHARED_SCRIPTS = ("elements.js", "tooltip.js", "charts.js")
_REPORT_SCRIPTS = ("address.js", "calendars.js", "day_chart.js", "person.js", "group.js")


def _render(
    title: str, scripts: Sequence[str], data: Mapping[str, Any], people: Sequence[Any] = ()
) -> str:
    templates = Environment(loader=PackageLoader(__package__), autoescape=True)
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    page = templates.get_template("page.html")
    return page.render(title=title, scripts=[*_SHARED_SCRIPTS, *scripts], data=data, people=people)


def report_page(
    people: Sequence[Mapping[str, Any]], *, group: Mapping[str, Any] | None, notes: Sequence[str]
) -> str:
    first = group or people[0]
    data = {"names": [person["name"] for person in people], "group": group, "notes": notes}
    title = f"{first['title']}, {first['period']}"
    return _render(title, [*_REPORT_SCRIPTS, "report.js"], data, people)


def evaluation_page(card: Mapping[str, Any]) -> str:
    data = {"card": card, "conclusion": conclusion(card)}
    return _render(f"Evaluation of {card['plugin']}", ["evaluation.js"], data)
