"""Replays the two questions about sessions beside their baselines, and scores them."""

from dataclasses import asdict

import numpy as np
import polars as pl

from dayloom.events.events import MINUTE, SECOND
from dayloom.learning.metrics import MODEL, Evaluation, Metric, calibration, mean
from dayloom_next_app.model.placement import Placement
from dayloom_next_app.model.predictor import Predictor
from dayloom_next_app.sessions.app_sessions import AppSessions
from dayloom_next_app.sessions.long_session import LONG_SECONDS, forecast_lengths, whole_sessions
from dayloom_next_app.training import baselines

_UNLOCK = "unlock"
_TOPS = (1, 3)
# How far into a session each long-session question is asked.
_ELAPSED = {"long session": 0, "long session after 3 minutes": 3 * MINUTE}


def outcomes(predictor: Predictor, placement: Placement, *, first_use: int) -> pl.DataFrame:
    """A row for each question and each session that begins at or after this use."""
    sessions = whole_sessions(placement.person.events)
    tables = [_first_apps(predictor, placement, sessions)]
    if sessions.timeline.timed:
        tables += [_lengths(sessions, question) for question in _ELAPSED]
    table = pl.concat(tables, how="diagonal_relaxed")
    tested = sessions.rows[table["row"].to_numpy()]
    table = table.with_columns(day=sessions.timeline.day_of(tested["time"].copy()))
    return table.filter(tested["use"] >= first_use).drop("row")


def _first_apps(predictor: Predictor, placement: Placement, sessions: AppSessions) -> pl.DataFrame:
    """Each system's column holds the place, from 0, at which it ranked the true app."""
    timeline, past = sessions.timeline, sessions.rows[:-1]
    is_first = np.isin(np.arange(len(timeline.uses.app)), past["use"])
    candidates = predictor.candidates(placement.person)
    ranking = predictor.rank_first_apps(
        placement, candidates, sessions, asked=slice(-1), limit=max(_TOPS)
    )
    return pl.DataFrame(
        {
            "question": _UNLOCK,
            "row": np.arange(sessions.count),
            "on_lock_screen": past["on_lock_screen"].copy(),
            "probability": ranking.probability[:, 0],
            MODEL: baselines.place_of(past["app"], ranked=ranking.app),
            **baselines.first_app_places(timeline.uses.app, is_first=is_first),
        }
    )


def _lengths(sessions: AppSessions, question: str) -> pl.DataFrame:
    length = LONG_SECONDS * SECOND
    forecasts = forecast_lengths(sessions, elapsed=_ELAPSED[question], length=length)
    is_long = sessions.rows["length"][forecasts.row] >= length
    is_timed = sessions.timeline.is_timed[sessions.rows["use"][forecasts.row]]
    return pl.DataFrame(
        {
            "question": pl.repeat(question, len(is_long), eager=True),
            "row": forecasts.row,
            "is_long": is_long,
            "probability": forecasts.probability,
            baselines.APP_RATE: baselines.app_rates(forecasts.app, is_long),
        }
    ).filter(is_timed)


def score(table: pl.DataFrame) -> Evaluation:
    """`table` has the outcomes, with each one's `user` and the `group` to resample."""
    unlocks = table.filter(question=_UNLOCK)
    if unlocks.is_empty():
        return Evaluation(metrics=[])
    metrics = _accuracy(unlocks, when="at unlock")
    unlocked = unlocks.filter(~pl.col("on_lock_screen"))
    if 0 < len(unlocked) < len(unlocks):
        metrics += _accuracy(unlocked, when="at unlock, lock screen left out")
    answered = unlocks.filter(pl.col("probability") > 0)
    bins = {"Calibration at unlock": calibration(answered["probability"], answered[MODEL] == 0)}
    notes = [f"{len(unlocks):,} sessions with an app, each predicted from the person's own past"]

    for question in _ELAPSED:
        asked = table.filter(question=question)
        if len(asked):
            metrics += _long_session_metrics(asked, question)
            bins[f"Calibration of {question}"] = calibration(asked["probability"], asked["is_long"])
    if len(unlocks) == len(table):
        notes.append("long sessions are not scored: they need logs with more than opens")
    tables = {title: [asdict(each) for each in found] for title, found in bins.items() if found}
    return Evaluation(metrics=metrics, tables=tables, notes=notes)


def _accuracy(unlocks: pl.DataFrame, *, when: str) -> list[Metric]:
    return [
        mean(f"top-{top} {when}", system, unlocks[system] < top, unlocks["group"])
        for top in _TOPS
        for system in (MODEL, *baselines.FIRST_APP_RULES)
    ]


def _long_session_metrics(sessions: pl.DataFrame, question: str) -> list[Metric]:
    """A session is compared only with the same person's, so that telling people apart earns 0.5."""
    is_long = pl.col("is_long")
    metrics = []
    for system, column in ((MODEL, "probability"), (baselines.APP_RATE, baselines.APP_RATE)):
        # The AUC is the mean share of the short sessions that a long one outranks.
        rank = pl.col(column).rank()
        outranked = rank.over("user") - rank.over("user", "is_long")
        shares = sessions.with_columns(share=outranked / (~is_long).sum().over("user"))
        long = shares.filter(is_long & pl.col("share").is_finite())
        if len(long):
            metrics.append(mean(f"AUC, {question}", system, long["share"], long["group"]))
    return metrics
