"""Where the model and its baselines ranked each task's actual type, and the scores from that."""

from typing import NamedTuple

import numpy as np
import polars as pl

from dayloom.arrays import Floats, Ints
from dayloom.errors import InputError
from dayloom.learning.metrics import MODEL, Evaluation, calibration, mean
from dayloom_next_task.forecaster import TOP, Forecaster
from dayloom_next_task.history import History, Moment
from dayloom_next_task.ranker import untrained_probabilities

MOST_FREQUENT = "most frequent"
MOST_FREQUENT_LATEST = "most frequent, ties to the latest"
MOST_RECENT = "most recent"
UNTRAINED = "untrained"
BASELINES = (MOST_FREQUENT, MOST_FREQUENT_LATEST, MOST_RECENT, UNTRAINED)
_SYSTEMS = (MODEL, *BASELINES)
_BLOCK = 25  # One person's tasks are resampled in runs of this many.


class Outcome(NamedTuple):
    position: int
    probability: float  # Of the model's first choice.
    ranks: dict[str, int]  # Of the actual type, by system, from 0. TOP is a miss.


def replayed(forecaster: Forecaster, history: History) -> list[Outcome]:
    """An outcome for each task that follows another."""
    outcomes = []
    for position in range(history.count):
        moment, actual = history.before(position)
        if not len(moment.earlier):
            continue
        forecast = forecaster.forecast(moment)
        ranks = {MODEL: _rank(actual, forecast.ranking)}
        for baseline, scores in _baseline_scores(moment).items():
            # A stable sort leaves the types that a person has not done in the model's order.
            ranks[baseline] = _rank(actual, (-scores).argsort(kind="stable"))
        probability = float(forecast.probabilities[0])
        outcomes.append(Outcome(position=position, probability=probability, ranks=ranks))
    return outcomes


def _baseline_scores(moment: Moment) -> dict[str, Floats]:
    counts = np.bincount(moment.earlier, minlength=moment.candidates)
    # Recency is between 0 and 1, so beside a count it only breaks ties.
    recency = np.arange(1, len(moment.earlier) + 1) / (len(moment.earlier) + 1)
    latest = np.zeros(moment.candidates)
    earliest = np.zeros(moment.candidates)
    np.maximum.at(latest, moment.earlier, recency)
    np.maximum.at(earliest, moment.earlier, 1 - recency)
    scores: dict[str, Floats] = {
        MOST_FREQUENT: counts + earliest,
        MOST_FREQUENT_LATEST: counts + latest,
        MOST_RECENT: latest,
    }
    if moment.cues is None:  # A log is ranked alike with and without training.
        scores[UNTRAINED] = untrained_probabilities(moment)
    return scores


def _rank(actual: int, ranking: Ints) -> int:
    best = ranking[:TOP].tolist()
    return best.index(actual) if actual in best else TOP


def outcome_table(by_person: dict[str, list[Outcome]]) -> pl.DataFrame:
    """A row for each outcome, with a column for each system's rank."""
    rows = [
        {"user": user, "position": each.position, "probability": each.probability} | each.ranks
        for user, outcomes in by_person.items()
        for each in outcomes
    ]
    schema = {"user": str, "position": int, "probability": float} | dict.fromkeys(_SYSTEMS, int)
    return pl.DataFrame(rows, schema=schema)


def score(outcomes: pl.DataFrame) -> Evaluation:
    if outcomes.is_empty():
        raise InputError("there is nothing to predict: no one has a complex task after another")
    if outcomes["user"].n_unique() > 1:
        groups = outcomes["user"].rank("dense")
    else:
        groups = outcomes["position"] // _BLOCK
    systems = [system for system in _SYSTEMS if not outcomes[system].has_nulls()]
    metrics = [
        mean(f"top-{top} accuracy", system, values=outcomes[system] < top, groups=groups)
        for top in (1, 3, TOP)
        for system in systems
    ]
    correct = {system: (outcomes[system] == 0).cast(int) for system in systems}
    for baseline in (MOST_FREQUENT, MOST_FREQUENT_LATEST):
        gain = correct[MODEL] - correct[baseline]
        metrics.append(mean(f"top-1 gain over {baseline}", MODEL, values=gain, groups=groups))

    notes = [f"scored on the {outcomes.height:,} complex tasks that follow another"]
    if UNTRAINED in systems and correct[MODEL].sum() < correct[UNTRAINED].sum():
        notes.append("the untrained answer was right more often; train on more people")
    return Evaluation(
        metrics=metrics,
        calibration=calibration(outcomes["probability"], correct[MODEL]),
        tables={"Top-1 accuracy by history": _accuracy_by_history(outcomes).to_dicts()},
        notes=notes,
    )


def _accuracy_by_history(outcomes: pl.DataFrame) -> pl.DataFrame:
    """Top-1 accuracy after 1, 4, 16... or more earlier tasks."""
    # The small addition keeps rounding from putting a power of 4 in the group below.
    exponent = pl.col("position").log(4).add(1e-9).floor()
    return (
        outcomes.group_by(earlier_tasks=pl.lit(4) ** exponent)
        .agg(pl.len().alias("tasks"), (pl.col(MODEL, MOST_FREQUENT) == 0).mean())
        .sort("earlier_tasks")
        .with_columns(pl.format("{} or more", pl.col("earlier_tasks").cast(int)))
    )
