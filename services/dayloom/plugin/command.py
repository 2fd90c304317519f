"""The part of a plugin that turns a user's data into requests, and responses into a table."""

from __future__ import annotations

import html
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from dayloom.errors import DayloomError, InputError, LimitError

if TYPE_CHECKING:
    import polars as pl
    from google.protobuf.message import Message

    from dayloom.events.data import Log
    from dayloom.events.events import Events

Response = TypeVar("Response", bound="Message")

_REMARKS_SHOWN = 12


class Caller(Protocol):
    """Sends a request to whichever plugin takes it, in process or over gRPC."""

    def __call__(self, request: Message, response: type[Response], /) -> Response: ...


@dataclass(repr=False)
class Answer:
    """What a command found."""

    table: pl.DataFrame
    notes: list[str] = field(default_factory=list)
    response: Any = None  # The message behind the table, where that is one person's.
    failures: dict[str, str] = field(default_factory=dict)  # Why people are missing from it.

    def with_notes(self, notes: Iterable[str]) -> Answer:
        return replace(self, notes=[*self.notes, *notes])

    def with_datetimes(self, time_zone: str | None = None) -> Answer:
        """The same answer with its times as datetimes, not text.

        They are what each person's clock showed or, given a `time_zone`, instants in that zone.
        """
        from dayloom.events.frames import as_datetimes

        return replace(self, table=as_datetimes(self.table, time_zone))

    def __repr__(self) -> str:
        return "\n".join([repr(self.table), *self._remarks()])

    def _repr_html_(self) -> str:
        """What a notebook shows."""
        remarks = "".join(f"<li>{html.escape(remark)}</li>" for remark in self._remarks())
        return f"{self.table._repr_html_()}<ul>{remarks}</ul>"

    def _remarks(self) -> list[str]:
        left_out = [f"left out {person}: {cause}" for person, cause in self.failures.items()]
        remarks = list(dict.fromkeys([*left_out, *self.notes]))
        if len(remarks) > _REMARKS_SHOWN:
            more = f"and {len(remarks) - _REMARKS_SHOWN:,} more, in `failures` and `notes`"
            return [*remarks[:_REMARKS_SHOWN], more]
        return remarks


def each_person(log: Log, analyse: Callable[[Events], Answer]) -> Answer:
    """Everyone's answers as one, with a `user` column. One person's bad data stops no one else."""
    answers: dict[str, Answer] = {}
    errors: dict[str, DayloomError] = {}
    notes = list(log.notes)
    for name, events in log.people.items():
        try:
            answer = analyse(events)
        except (InputError, LimitError) as error:
            errors[name] = _explained(error, events)
            continue
        if len(log) == 1 and not log.elsewhere:
            notes += _remarks(answer)
            answers[name] = answer
        else:
            notes += [f"{name}: {remark}" for remark in _remarks(answer)]
            answers[name] = Answer(answer.table)  # Many people's responses would fill the memory.

    failures = {**log.failures, **{name: str(error) for name, error in errors.items()}}
    if not answers:
        unread = InputError(next(iter(failures.values()), "the log has no events"))
        first_error = next(iter(errors.values()), unread)
        first_error.failures = failures
        raise first_error
    return Answer(
        table=_with_users({name: answer.table for name, answer in answers.items()}),
        notes=notes,
        response=next(iter(answers.values())).response,
        failures=failures,
    )


def _explained(error: DayloomError, person: Events) -> DayloomError:
    from dayloom.events.frames import explain

    error.args = (explain(str(error), person),)
    return error


def _remarks(answer: Answer) -> list[str]:
    repairs = getattr(answer.response, "repairs", ())
    return [*(f"{repair.description}: {repair.count:,}" for repair in repairs), *answer.notes]


def _with_users(tables: dict[str, pl.DataFrame]) -> pl.DataFrame:
    # Imported here, since every command loads this module and `dayloom --help` needs neither.
    import numpy as np
    import polars as pl

    heights = [table.height for table in tables.values()]
    user = pl.Series("user", list(tables)).gather(np.repeat(np.arange(len(tables)), heights))
    everyone = pl.concat(tables.values(), how="diagonal_relaxed")
    return pl.DataFrame([user, *everyone])
