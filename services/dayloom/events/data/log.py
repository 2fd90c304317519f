"""Everyone's events, as read."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Protocol

from dayloom.errors import InputError
from dayloom.events.data.options import ReadOptions
from dayloom.events.events import Events

DEFAULT_USER = "me"  # Whose a log is, if it does not say.


class LogSource(Protocol):
    """What a log was read from."""

    def read_again(self, options: ReadOptions) -> "Log | None":
        """The log under these options; None if they change nothing about how rows are read."""


@dataclass(frozen=True)
class Log:
    """Everyone's events by name, and why anyone's could not be read."""

    people: dict[str, Events]
    failures: Mapping[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    # Where this is a part of a larger log, as in a batch job: the people of the other parts.
    elsewhere: frozenset[str] = field(default=frozenset(), repr=False)
    source: LogSource | None = field(default=None, repr=False, compare=False)

    def __iter__(self) -> Iterator[Events]:
        return iter(self.people.values())

    def __len__(self) -> int:
        return len(self.people)

    @property
    def remarks(self) -> list[str]:
        """The notes, and a line for each person who was left out."""
        left_out = [f"left out {person}: {cause}" for person, cause in self.failures.items()]
        return [*self.notes, *left_out]

    def with_notes(self, notes: Iterable[str]) -> "Log":
        return replace(self, notes=(*self.notes, *notes), source=None)

    def without(self, failures: Mapping[str, str]) -> "Log":
        """The log with these people left out, each for a cause. It fails if nobody is left."""
        people = {name: events for name, events in self.people.items() if name not in failures}
        failures = {**self.failures, **failures}
        if failures and not people:
            error = InputError(next(iter(failures.values())))
            error.failures = failures
            raise error
        return replace(self, people=people, failures=failures, source=None)
