"""Replays logs beside the baselines, and scores them."""

from dataclasses import asdict, replace
from itertools import pairwise

import numpy as np
import polars as pl

from dayloom.arrays import Ints
from dayloom.events.events import Events
from dayloom.learning.metrics import MODEL, Evaluation, Metric, calibration, mean
from dayloom_next_app.features.app_switches import AppSwitches
from dayloom_next_app.features.cohorts import FEW_SWITCHES, NEWCOMER_SWITCHES
from dayloom_next_app.model.placement import Placement
from dayloom_next_app.model.predictor import Predictor
from dayloom_next_app.training import baselines, session_scoring

_SWITCH = "switch"
_PLACES = 5
_MAX_NEWCOMERS = 400  # Cut from one log.
MOMENT_UNKNOWN = "model, moment unknown"
_SYSTEMS = (MODEL, *baselines.RULES)


def outcomes(predictor: Predictor, events: Events, *, first_row: int) -> pl.DataFrame:
    """A row for each switch from `first_row` on, and more for newcomers and for sessions.

    Each system's column holds the place, from 0, at which it ranked the true app.
    """
    person = AppSwitches(events)
    timeline = person.timeline
    tables = [_replay(predictor, person, np.arange(first_row, person.last_row), newcomer=False)]

    # Every 51 uses are a newcomer's whole log. Their switches after 5 to 50 uses are scored.
    first_use = person.history.switches["use"][first_row] if first_row > 1 else 0
    starts = timeline.uses.row[first_use :: NEWCOMER_SWITCHES + 1].tolist()
    pieces = list(pairwise([*starts, len(timeline.events)]))
    stride = len(pieces) // _MAX_NEWCOMERS + 1
    for start, end in pieces[::stride]:
        newcomer = AppSwitches(replace(timeline.events.take(slice(start, end)), as_of=None))
        use = newcomer.history.switches["use"][:-1]
        rows = np.flatnonzero((use >= FEW_SWITCHES) & (use <= NEWCOMER_SWITCHES))
        tables.append(_replay(predictor, newcomer, rows, newcomer=True))
    switches = pl.concat(tables, how="diagonal").with_columns(question=pl.lit(_SWITCH))
    placement = Placement(person, predictor.population)
    sessions = session_scoring.outcomes(predictor, placement, first_use=first_use)
    return pl.concat([switches, sessions], how="diagonal_relaxed")


def _replay(
    predictor: Predictor, person: AppSwitches, rows: Ints, *, newcomer: bool
) -> pl.DataFrame:
    placement = Placement(person, predictor.population)
    candidates = predictor.candidates(person)
    switches = person.history.switches[:-1]
    apps = switches["app"]

    ranking = predictor.rank(placement, candidates, rows=rows, limit=_PLACES)
    columns = {
        "newcomer": np.full(len(rows), newcomer),
        "late": rows >= 0.8 * person.last_row,
        "day": person.timeline.day_of(switches["time"][rows]),
        "probability": ranking.probability[:, 0],
        MODEL: baselines.place_of(apps[rows], ranked=ranking.app),
    }
    for rule, places in baselines.places(apps).items():
        columns[rule] = places[rows]
    if newcomer:
        return pl.DataFrame(columns)

    blind = predictor.rank(placement, candidates, rows=rows, limit=_PLACES, moment_known=False)
    columns[MOMENT_UNKNOWN] = baselines.place_of(apps[rows], ranked=blind.app)
    uses = switches["use"][rows]
    columns["timed"] = predictor.gives_levels(person, uses) & person.timeline.is_timed[uses]
    levels = placement.levels.of_use[switches["use"]]
    for rule, right in baselines.pairs_right(apps, levels.clip(min=0)).items():
        columns[f"pair {rule}"] = right[rows]
    level_is_right = ranking.levels[:, 0].argmax(axis=1) == levels[rows]
    columns[f"pair {MODEL}"] = (columns[MODEL] == 0) & level_is_right
    return pl.DataFrame(columns)


def score(table: pl.DataFrame) -> Evaluation:
    if table["user"].n_unique() == 1:
        resampled, group = "days", pl.col("day")
    else:
        resampled, group = "people", pl.col("user").rank("dense")
    table = table.with_columns(group=group)
    sessions = session_scoring.score(table.filter(pl.col("question") != _SWITCH))
    table = table.filter(question=_SWITCH)
    whole = table.filter(~pl.col("newcomer"))
    newcomers = table.filter("newcomer")

    metrics = _accuracy(whole, systems=(*_SYSTEMS, MOMENT_UNKNOWN), tops=(1, 3, 5))
    metrics += _accuracy(newcomers, systems=_SYSTEMS, tops=(1, 5), when=" after 5 to 50 uses")
    notes = [f"{len(whole):,} switches; intervals resample {resampled}"]
    timed = whole.filter("timed")
    if len(timed):
        for system in _SYSTEMS:
            metrics.append(mean("app and level", system, timed[f"pair {system}"], timed["group"]))
    else:
        notes.append("engagement levels are not scored: they need logs with more than opens")

    tables = {}
    late = whole.filter("late")
    if len(late) < len(whole):
        late_metrics = _accuracy(late, systems=_SYSTEMS, tops=(1, 3, 5))
        tables["The last fifth of each log"] = [asdict(metric) for metric in late_metrics]
    answered = whole.filter(pl.col("probability") > 0)
    return Evaluation(
        metrics=metrics + sessions.metrics,
        calibration=calibration(answered["probability"], answered[MODEL] == 0),
        tables=tables | sessions.tables,
        notes=notes + sessions.notes,
    )


def _accuracy(
    table: pl.DataFrame, *, systems: tuple[str, ...], tops: tuple[int, ...], when: str = ""
) -> list[Metric]:
    if table.is_empty():
        return []
    return [
        mean(f"top-{top}{when}", system, table[system] < top, table["group"])
        for top in tops
        for system in systems
    ]
