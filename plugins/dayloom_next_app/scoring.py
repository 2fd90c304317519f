"""Replays logs beside the baselines, and scores them."""

from dataclasses import asdict, replace
from itertools import pairwise

import numpy as np
import polars as pl

from dayloom.arrays import Ints
from dayloom.events.events import Events
from dayloom.learning.metrics import MODEL, Evaluation, Metric, calibration, mean
from dayloom_next_app import baselines
from dayloom_next_app.cohorts import FEW_SWITCHES, SETTLED
from dayloom_next_app.person import Member, Person
from dayloom_next_app.predictor import Predictor

_PLACES = 5
_MAX_FRESH_STARTS = 400
_UNFORESEEN = "model, moment unknown"
_SYSTEMS = (MODEL, baselines.MOST_RECENT, baselines.MOST_FREQUENT, baselines.MARKOV)


def outcomes(predictor: Predictor, events: Events, first_row: int) -> pl.DataFrame:
    """A row for each switch from `first_row` on, and more for the log cut into newcomers."""
    person = Person(events)
    timeline, rows = person.timeline, np.arange(first_row, person.last_row)
    tables = [_replay(predictor, person, rows, newcomer=False)]

    # Every 51 uses are a newcomer's whole log. Their switches after 5 to 50 uses are scored.
    first_use = person.history.switches["use"][first_row] if first_row > 1 else 0
    edges = [*timeline.uses.row[first_use :: SETTLED + 1].tolist(), len(timeline.events)]
    spans = list(pairwise(edges))
    for span in spans[:: len(spans) // _MAX_FRESH_STARTS + 1]:
        newcomer = Person(replace(timeline.events.take(slice(*span)), as_of=None))
        use = newcomer.history.switches["use"][:-1]
        rows = np.flatnonzero((use >= FEW_SWITCHES) & (use <= SETTLED))
        tables.append(_replay(predictor, newcomer, rows, newcomer=True))
    return pl.concat(tables, how="diagonal")


def _replay(predictor: Predictor, person: Person, rows: Ints, *, newcomer: bool) -> pl.DataFrame:
    member, strangers = Member(person, predictor.population), predictor.strangers(person)
    switches = person.history.switches[:-1]
    apps, levels = switches["app"], member.levels[switches["use"]]

    def place(ranked: Ints) -> Ints:
        hit = ranked == apps[rows, None]
        return np.where(hit.any(axis=1), hit.argmax(axis=1), baselines.UNRANKED)

    ranking = predictor.rank(member, rows, strangers, _PLACES)
    columns = {
        "newcomer": np.full(len(rows), newcomer),
        "late": rows >= 0.8 * person.last_row,
        "day": person.timeline.day_of(switches["time"][rows]),
        "probability": ranking.probability[:, 0],
        MODEL: place(ranking.app),
        **{rule: found[rows] for rule, found in baselines.places(apps).items()},
    }
    if newcomer:
        return pl.DataFrame(columns)
    columns[_UNFORESEEN] = place(
        predictor.rank(member, rows, strangers, _PLACES, foreseen=False).app
    )
    right = {rule: found[rows] for rule, found in baselines.pairs_right(apps, levels).items()}
    right[MODEL] = (columns[MODEL] == 0) & (ranking.levels[:, 0].argmax(axis=1) == levels[rows])
    pairs = {f"pair {system}": pl.lit(pl.Series(each)) for system, each in right.items()}
    return pl.DataFrame(columns).with_columns(timed=predictor.gives_levels(person), **pairs)


def score(table: pl.DataFrame) -> Evaluation:
    alone = table["user"].n_unique() == 1
    table = table.with_columns(group=pl.col("day") if alone else pl.col("user").rank("dense"))
    whole, newcomers = table.filter(~pl.col("newcomer")), table.filter("newcomer")
    timed, late = whole.filter("timed"), whole.filter("late")

    metrics = _accuracy(whole, (*_SYSTEMS, _UNFORESEEN), (1, 3, 5))
    metrics += _accuracy(newcomers, _SYSTEMS, (1, 5), " after 5 to 50 uses")
    notes = [f"{len(whole):,} switches; intervals resample {'days' if alone else 'people'}"]
    if len(timed):
        metrics += [mean("app and level", s, timed[f"pair {s}"], timed["group"]) for s in _SYSTEMS]
    else:
        notes.append("engagement levels are not scored: they need logs with more than opens")
    tables = {}
    if len(late) < len(whole):
        tables["The last fifth of each log"] = list(
            map(asdict, _accuracy(late, _SYSTEMS, (1, 3, 5)))
        )
    said = whole.filter(pl.col("probability") > 0)
    return Evaluation(metrics, calibration(said["probability"], said[MODEL] == 0), tables, notes)


def _accuracy(
    table: pl.DataFrame, systems: tuple[str, ...], tops: tuple[int, ...], when: str = ""
) -> list[Metric]:
    return [
        mean(f"top-{top}{when}", system, table[system] < top, table["group"])
        for top in (tops if len(table) else ())
        for system in systems
    ]
