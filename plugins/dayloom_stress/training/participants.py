"""A study's people as training examples, and their folds forward in time."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from dayloom.errors import InputError
from dayloom_stress.features.days import Day
from dayloom_stress.model.history import History

_BLOCKS = 4
_AFTER_EVERY_DATE = "9999"


@dataclass(frozen=True, kw_only=True)
class Participant:
    """Someone's reported days from position `start` to `stop`, with all that came before them."""

    periods: dict[str, list[Day]]  # By first date; see `Period`.
    stressed: dict[str, bool]  # In date order.
    start: int
    stop: int
    searching: bool = False  # If so, this is a fold of a fold, where only the model is scored.

    def date(self, position: int) -> str:
        """The date of a reported day."""
        if position >= len(self.stressed):
            return _AFTER_EVERY_DATE
        return list(self.stressed)[position]

    def histories(self) -> Iterator[tuple[str, History]]:
        """For each period with days to test: the first of those, and the days up to the last."""
        first, stop = self.date(self.start), self.date(self.stop)
        for since, days in self.periods.items():
            if since < stop and days[-1].date >= first:
                yield max(since, first), History(days=days, stressed=self.stressed).before(stop)

    def before(self, position: int) -> History:
        """The days before a reported one, with the routines known by then."""
        stop = self.date(position)
        latest_period = max(since for since in self.periods if since <= stop)
        return History(days=self.periods[latest_period], stressed=self.stressed).before(stop)


People = dict[str, Participant]


def forward_folds(people: People) -> Iterator[tuple[People, People]]:
    """Each block of a person's reported days is tested after training on those before it.

    The latest block comes first, since a search holds out the first test side.
    """
    if max(person.stop for person in people.values()) < _BLOCKS:
        raise InputError(f"testing forward in time needs {_BLOCKS} reported days of a person")
    searching = any(person.stop < len(person.stressed) for person in people.values())
    for block in reversed(range(1, _BLOCKS)):
        training, tested = {}, {}
        for name, person in people.items():
            start = person.stop * block // _BLOCKS
            stop = person.stop * (block + 1) // _BLOCKS
            if start > 0:
                training[name] = replace(person, stop=start)
            if stop > start:
                tested[name] = replace(person, start=start, stop=stop, searching=searching)
        yield training, tested
