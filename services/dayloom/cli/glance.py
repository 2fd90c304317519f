"""The main points of a person's report, for the terminal."""

from collections.abc import Iterator, Sequence

from dayloom.report.analyser import Content

_LINES = 5  # Of each list.


def at_a_glance(person: Content) -> Iterator[str]:
    yield f"{person['title']}, {person['period']}"
    quality = person["quality"]
    yield from _block("Before you read on", [*quality["gaps"], *quality["doubts"]])
    if person["headline"]:
        figures = [f"{each['text']} {each['caption']}" for each in person["headline"]["figures"]]
        trend = f"{person['trend']['verdict']}. {person['trend']['text']}"
        yield from _block("How much", [*figures[:3], trend])
    if used := person.get("most_used"):
        yield from _block("Most used apps", _columns(used["apps"][:_LINES], "name"))
    if habits := person.get("habits"):
        sentences = [each["sentence"] for each in habits["items"]]
        yield from _block("Habits", sentences or [habits["summary"]])
    routines = [f"{each['steps']}. {each['detail']}" for each in person.get("routines") or ()]
    yield from _block("Routines", routines)
    tasks = _columns(person["latest_tasks"], "day")
    yield from _block("The latest tasks with several apps", tasks)
    if likely := person.get("next"):
        yield from _block("Likely at the next unlock", _columns(likely["apps"][:3], "name"))


def _block(title: str, lines: Sequence[str]) -> Iterator[str]:
    if lines:
        yield ""
        yield title
        yield from (f"  {line}" for line in lines[:_LINES])


def _columns(rows: Sequence[Content], first: str) -> list[str]:
    width = max((len(row[first]) for row in rows), default=0)
    return [f"{row[first]:{width}}  {row['text']}" for row in rows]
