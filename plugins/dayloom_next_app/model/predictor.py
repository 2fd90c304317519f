"""Ranks a person's next apps, at any row of their history."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import safetensors.numpy

from dayloom.arrays import Bools, Floats, Ints
from dayloom.events.catalogue import Role, describe_all
from dayloom.plugin import Model, current_call
from dayloom_next_app.features.app_switches import AppSwitches
from dayloom_next_app.features.columns import FEATURES, LEVEL_FEATURES, LEVELS
from dayloom_next_app.features.levels import describe_levels
from dayloom_next_app.features.options import describe_options
from dayloom_next_app.model.network import Network, option_probabilities
from dayloom_next_app.model.placement import Placement
from dayloom_next_app.model.population import Population
from dayloom_next_app.model.ranking import ExtraApps, ScoredRows, best_apps
from dayloom_next_app.sessions.app_sessions import AppSessions
from dayloom_next_app.sessions.first_app import first_app_probabilities

ARRAYS_FILE = "arrays.safetensors"
POPULATION_FILE = "population.json"

_BATCH_ROWS = 64  # A row's features take up to 11 kB, and a batch should stay in the CPU's cache.
_UNPOPULAR_SHARE = 1e-3  # For an installed app that the population does not list.
_NO_EXTRA_APPS = ExtraApps(
    app=np.zeros(0, np.int32), category=np.zeros(0, np.int32), share=np.zeros(0)
)


class Candidates(NamedTuple):
    names: tuple[str, ...]  # The log's apps, and then the extra ones that it lacks.
    extra: ExtraApps


class Ranking(NamedTuple):
    """By row and place, best first. Where too few apps are known, `app` is 0."""

    app: Ints  # Into `Candidates.names`.
    category: Ints  # Into the model's categories.
    probability: Floats
    levels: Floats  # The probability of each level. See `Predictor.gives_levels`.


class Predictor:
    def __init__(self, model: Model) -> None:
        try:
            arrays = safetensors.numpy.load(model.files[ARRAYS_FILE])
        except safetensors.SafetensorError as error:
            raise ValueError(f"{ARRAYS_FILE} cannot be read") from error
        self.population = Population.load(
            arrays, model.files[POPULATION_FILE], categories=model.categories
        )
        self._app_network = Network.load(arrays, name="apps", features=FEATURES)
        self._level_network = Network.load(arrays, name="levels", features=LEVEL_FEATURES)
        self._knows_levels = bool(self._level_network.last.any())

    def gives_levels(self, person: AppSwitches, uses: Ints | int) -> Bools:
        """Whether the answers just before these uses have levels.

        Levels need lengths, in that stretch of the log and in those that the model learned from.
        """
        timeline = person.timeline
        if not len(timeline.is_timed):
            return np.full(np.shape(uses), self._knows_levels and timeline.timed)
        return timeline.is_timed[np.maximum(uses - 1, 0)] & self._knows_levels

    def candidates(self, person: AppSwitches, installed: Sequence[str] = ()) -> Candidates:
        """The log's apps, with the installed ones if given, or else the population's popular."""
        popular, logged = self.population.popular_apps, person.timeline.apps
        if not installed and not popular:
            return Candidates(names=logged, extra=_NO_EXTRA_APPS)

        # Like every table of app names, this one starts with the empty name.
        offered = tuple(dict.fromkeys(("", *(installed or popular))))
        names = tuple(dict.fromkeys(logged + offered))
        position = {name: index for index, name in enumerate(names)}
        catalogued = describe_all(offered, person.timeline.events.categories)
        is_app = catalogued.roles == Role.APP
        app = np.array([position[name] for name in offered], np.int32)[is_app]
        category = catalogued.categories_in(self.population.categories)[is_app]
        weight = np.array([popular.get(name, _UNPOPULAR_SHARE) for name in offered])[is_app]
        share = weight / np.bincount(category, weights=weight)[category]
        return Candidates(names=names, extra=ExtraApps(app=app, category=category, share=share))

    def rank(
        self,
        placement: Placement,
        candidates: Candidates,
        *,
        rows: Ints,
        limit: int,
        moment_known: bool = True,
    ) -> Ranking:
        """The best `limit` apps at each row. `moment_known` is as for `describe_options`."""
        if len(rows) <= _BATCH_ROWS:
            return self._rank_batch(placement, candidates, rows, limit, moment_known)
        batches = []
        for batch in np.split(rows, range(_BATCH_ROWS, len(rows), _BATCH_ROWS)):
            current_call().stop_if_abandoned()
            batches.append(self._rank_batch(placement, candidates, batch, limit, moment_known))
        return Ranking._make(np.concatenate(column) for column in zip(*batches, strict=True))

    def rank_first_apps(
        self,
        placement: Placement,
        candidates: Candidates,
        sessions: AppSessions,
        *,
        asked: slice,
        limit: int,
    ) -> Ranking:
        """The best `limit` first apps for these rows of `sessions`."""
        person = placement.person
        first_row = asked.indices(len(sessions.rows))[0]
        uses = sessions.rows["use"][asked]
        by_rank = first_app_probabilities(
            sessions, person.history.notifications, first_row=first_row
        )[: len(uses)]
        current_call().stop_if_abandoned()
        rows = person.rows_before(uses)
        scored = ScoredRows(
            rows=rows,
            periods=person.history.switches["period"][np.maximum(rows - 1, 0)],
            probabilities=by_rank.ravel(),
            starts=np.arange(len(rows) + 1) * by_rank.shape[1],
            first_rank=0,
        )
        # The row of the next switch tells of a later moment, if the session resumes the last app.
        return self._best_with_levels(placement, candidates, scored, limit, moment_known=False)

    def _rank_batch(
        self,
        placement: Placement,
        candidates: Candidates,
        rows: Ints,
        limit: int,
        moment_known: bool,
    ) -> Ranking:
        history, cohorts = placement.person.history, placement.cohorts
        options = describe_options(history, cohorts, rows, moment_known)
        known_rows = rows if moment_known else np.maximum(rows - 1, 0)
        scored = ScoredRows(
            rows=rows,
            periods=history.switches["period"][known_rows],
            probabilities=option_probabilities(self._app_network, options.features, options.starts),
            starts=options.starts,
            first_rank=1,
        )
        return self._best_with_levels(placement, candidates, scored, limit, moment_known)

    def _best_with_levels(
        self,
        placement: Placement,
        candidates: Candidates,
        scored: ScoredRows,
        limit: int,
        moment_known: bool,
    ) -> Ranking:
        history, cohorts, rows = placement.person.history, placement.cohorts, scored.rows
        best = best_apps(history, cohorts, scored, candidates.extra, limit)

        level_options = describe_levels(
            history,
            use_levels=placement.levels.of_use,
            rows=rows.repeat(limit),
            app_ranks=best.rank.ravel(),
            moment_known=moment_known,
        )
        levels = option_probabilities(
            self._level_network, level_options.features, level_options.starts
        )
        return Ranking(
            app=best.app,
            category=best.category,
            probability=best.probability,
            levels=levels.reshape(len(rows), limit, LEVELS),
        )
