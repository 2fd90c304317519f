"""Where the model and its baselines ranked each task that came, and the scores from that."""

import numpy as np
import polars as pl

from dayloom.arrays import Floats
from dayloom.errors import InputError
from dayloom.learning.metrics import MODEL, Evaluation, calibration, mean
from dayloom_next_task.forecaster import TOP, Forecaster
from dayloom_next_task.history import History
from dayloom_next_task.ranker import untrained_probabilities

MOST_FREQUENT = "most frequent"
BASELINES = (MOST_FREQUENT, "most frequent, ties to the latest", "most recent", "untrained")
_SYSTEMS = (MODEL, *BASELINES)
_BLOCK = 25  # One person's tasks are resampled in runs of this many.


def replayed(forecaster: Forecaster, history: History) -> list[tuple[float, ...]]:
    """For each task that follows another: its position, the top probability, and each rank.

    A rank counts from 0. Baselines put the types that a person has not done in the model's order.
    """
    rows = []
    for position in range(history.count):
        moment, came = history.before(position)
        if not len(moment.earlier):
            continue
        ranking, probabilities, _ = forecaster.forecast(moment)
        best = ranking[:TOP].tolist()
        counts = np.bincount(moment.earlier, minlength=moment.candidates)
        # Both are below 1, so beside a count they only break ties.
        recency = np.arange(1, len(moment.earlier) + 1) / (len(moment.earlier) + 1)
        latest, earliest = np.zeros((2, moment.candidates))
        np.maximum.at(latest, moment.earlier, recency)
        np.maximum.at(earliest, moment.earlier, 1 - recency)
        scores = counts + earliest, counts + latest, latest, untrained_probabilities(moment)
        ranks = [best.index(came) if came in best else TOP, *(_rank(s, came) for s in scores)]
        rows.append((position, float(probabilities[0]), *ranks))
    return rows


def _rank(scores: Floats, came: int) -> int:
    ranking = (-scores).argsort(kind="stable").tolist()
    return ranking.index(came) if came < len(scores) else TOP


def outcome_table(by_person: dict[str, list[tuple[float, ...]]]) -> pl.DataFrame:
    rows = [(user, *row) for user, own in by_person.items() for row in own]
    schema = {"user": str, "position": int, "probability": float, **dict.fromkeys(_SYSTEMS, int)}
    return pl.DataFrame(rows, schema, orient="row")


def score(outcomes: pl.DataFrame) -> Evaluation:
    if outcomes.is_empty():
        raise InputError("there is nothing to predict: no one has a complex task after another")
    people = outcomes["user"].n_unique()
    groups = outcomes["user"].rank("dense") if people > 1 else outcomes["position"] // _BLOCK
    metrics = [
        mean(f"top-{top} accuracy", system, outcomes[system] < top, groups)
        for top in (1, 3, TOP)
        for system in _SYSTEMS
    ]
    right = (outcomes[MODEL] == 0).cast(int)
    for baseline in BASELINES[:2]:
        gain = right - (outcomes[baseline] == 0).cast(int)
        metrics.append(mean(f"top-1 gain over {baseline}", MODEL, gain, groups))

    by_history = (
        outcomes.group_by(earlier_tasks=pl.lit(4) ** pl.col("position").log(4).add(1e-9).floor())
        .agg(pl.len().alias("tasks"), (pl.col(MODEL, MOST_FREQUENT) == 0).mean())
        .sort("earlier_tasks")
        .with_columns(pl.format("{} or more", pl.col("earlier_tasks").cast(int)))
    )
    notes = [f"scored on the {outcomes.height:,} complex tasks that follow another"]
    if right.sum() < (outcomes["untrained"] == 0).sum():
        notes.append("the untrained answer was right more often; train on more people")
    return Evaluation(
        metrics,
        calibration(outcomes["probability"], right),
        {"Top-1 accuracy by history": by_history.to_dicts()},
        notes,
    )
