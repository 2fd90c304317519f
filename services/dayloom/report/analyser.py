"""Asks a client about one person, and goes on where a plugin cannot answer."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Protocol

import polars as pl
from google.protobuf.message import Message

from dayloom.errors import AccessError, DayloomError, InputError, LimitError, NotReadyError
from dayloom.events.events import Events
from dayloom.plugin import Answer, Response

Content = dict[str, Any]  # As JSON can hold it. Its keys are those that the page's scripts read.


class Analyser(Protocol):
    """What the report needs of `Local` or `Client`."""

    def run(self, command: str, data: Any, **options: Any) -> Answer: ...

    def call(self, request: Message, response: type[Response], /) -> Response: ...


@dataclass
class Inquiry:
    """The commands that were run on one person, and those that were not on offer."""

    client: Analyser
    person: Events
    progress: Callable[[str], None]
    answered: set[str] = field(default_factory=set)
    refused: dict[str, DayloomError] = field(default_factory=dict)

    def answer(self, command: str, **options: Any) -> Answer | None:
        """None where the plugin is off, has no model, or cannot use this log."""
        if command not in self.answered:
            self.progress(command)
        try:
            answer = self.client.run(command, self.person, **options)
        except (NotReadyError, AccessError) as error:
            self.refused[command] = error
            return None
        except (InputError, LimitError):
            return None
        self.answered.add(command)
        return answer

    def table(self, command: str, **options: Any) -> pl.DataFrame | None:
        """None also where the answer has no rows."""
        answer = self.answer(command, **options)
        if answer is None or answer.table.is_empty():
            return None
        return answer.table

    def timed_table(self, command: str) -> pl.DataFrame | None:
        """With each `time` as the clock showed it, its `date`, and its `second` of that day."""
        table = self.table(command)
        return None if table is None else with_days(table, self.person.day_start_hour)


def with_days(table: pl.DataFrame, day_start_hour: int) -> pl.DataFrame:
    wall = pl.col("time").str.head(len("YYYY-MM-DDTHH:MM:SS")).str.to_datetime("%FT%T")
    shifted = pl.col("time") - pl.duration(hours=day_start_hour)
    return table.with_columns(wall).with_columns(
        date=shifted.dt.date(), second=(shifted - shifted.dt.truncate("1d")).dt.total_seconds()
    )
