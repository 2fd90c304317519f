"""Evaluating and training any plugin, in this process."""

import hashlib
import json
import secrets
import shutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Self

import polars as pl

from dayloom.errors import DayloomError, InputError
from dayloom.events.data import Data
from dayloom.files import home
from dayloom.learning.metrics import MODEL, Evaluation, difference_from_best
from dayloom.models import store
from dayloom.models.model_files import digest
from dayloom.models.promotion import IN_USE, incumbent
from dayloom.monitoring.reference import REFERENCE_FILE, reference_of, requests_by_person
from dayloom.plugin import Fitting, Model, Params, Plugin, Trainer
from dayloom.runtime.trainers import check_params, load_examples, new_trainer
from dayloom.simulation import SIMULATED_PREFIX

People = dict[str, Any]


def silent(status: str) -> None:
    """Progress that nobody watches."""


@dataclass(frozen=True)
class Run:
    """The examples that a plugin's trainer loaded, and the parameters to fit them with."""

    plugin: Plugin
    upstream: Mapping[str, Model]
    params: Params  # Those that were set by hand or by a search. The rest keep their defaults.
    people: People
    notes: Sequence[str]  # About reading the data.
    source: str
    data_digest: str  # Of its files' contents, to tell when a model is tested on what it learned.
    simulated: bool
    fingerprint: str  # Of the data and parameters, so that only the same run resumes.
    progress: Callable[[str], None] = silent

    @classmethod
    def prepare(
        cls,
        plugin: Plugin,
        data: Data,
        params: Params | None = None,
        *,
        simulated: bool = False,
        upstream: Mapping[str, Model] | None = None,
    ) -> Self:
        params = check_params(plugin, params or {})
        if upstream is None:
            upstream = store.upstream_of(plugin)
        loaded = load_examples(new_trainer(plugin, upstream, params), data)
        return cls(
            plugin=plugin,
            upstream=upstream,
            params=params,
            people=loaded.people,
            notes=loaded.notes,
            source=_describe(data, len(loaded.people)),
            data_digest=_digest_of(data),
            simulated=simulated or any(name.startswith(SIMULATED_PREFIX) for name in loaded.people),
            fingerprint=_fingerprint(plugin, data, params, upstream),
        )

    @property
    def trainer(self) -> Trainer[Any]:
        """A new one each time, so that no call can depend on what an earlier one left behind."""
        return new_trainer(self.plugin, self.upstream, self.params)

    def with_params(self, params: Params) -> Self:
        return replace(self, params={**self.params, **check_params(self.plugin, params)})

    def with_progress(self, progress: Callable[[str], None]) -> Self:
        return replace(self, progress=progress)

    def fit(self, people: People, fitting: Fitting) -> Model:
        files = self.trainer.fit(people, fitting)
        content = digest(b"".join(files[name] for name in sorted(files)))[:6]
        return Model(
            plugin=self.plugin.name,
            version=f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{content}",
            trained_on="simulated" if self.simulated else "real",
            files=files,
            upstream=self.upstream,
        )

    def test(self, model: Model, people: People | None = None) -> Evaluation:
        return self.trainer.score(self.trainer.predict(model, people or self.people))

    def cross_validate(self, rival: Model | None = None) -> Evaluation:
        """Scores of fresh fits, each on people or days that it never saw; and of a rival there."""
        if not self.trainer.learns:
            return self.test(store.resolve(self.plugin))
        return self.validate(list(self.trainer.folds(self.people)), rival)

    def validate(self, folds: Sequence[tuple[People, People]], rival: Model | None) -> Evaluation:
        outcomes = []
        for number, (training, tested) in enumerate(folds, 1):
            model = self.fit(training, self.fitting(f"fold {number}"))
            outcomes.append(self.trainer.predict(model, tested))
        evaluation = self._score(outcomes)
        if rival is None:
            return evaluation

        self.progress(f"testing the {IN_USE}")
        try:
            scored = self._score([self.trainer.predict(rival, tested) for _, tested in folds])
        except DayloomError as error:
            note = f"the {IN_USE} cannot be tested on this data: {error}"
            return replace(evaluation, notes=[*evaluation.notes, note])
        first, *others = evaluation.metrics
        rivals = [
            replace(metric, system=IN_USE)
            for metric in scored.metrics
            if (metric.name, metric.system) == (first.name, MODEL)
        ]
        notes = list(evaluation.notes)
        if rival.card.get("data_digest") == self.data_digest:
            notes.append(f"the {IN_USE} learned from this data, so its score flatters it")
        return replace(evaluation, metrics=[first, *rivals, *others], notes=notes)

    def _score(self, outcomes: Sequence[pl.DataFrame]) -> Evaluation:
        return self.trainer.score(pl.concat(outcomes, how="diagonal_relaxed"))

    def rival(self) -> Model | None:
        """The model that this run's would replace. One of simulated people replaces none."""
        return None if self.simulated else incumbent(self.plugin)

    def train(self, *, compare: bool = True) -> Model:
        """A model fitted on everything, whose card holds the scores on unseen data.

        With `compare`, the card also scores the model that this one would replace.
        """
        if not self.trainer.learns:
            raise InputError(f"{self.plugin.name} has nothing to train; use `dayloom evaluate`")
        rival = self.rival() if compare else None
        return self.final_model(self.cross_validate(rival), rival)

    def final_model(self, evaluation: Evaluation, rival: Model | None, **card: Any) -> Model:
        model = self.fit(self.people, self.fitting("final fit"))
        files = dict(model.files)
        requests = requests_by_person(self.trainer, self.people)
        if reference := reference_of(self.plugin, model, requests):
            files[REFERENCE_FILE] = reference
        self.forget_checkpoints()
        if rival and any(metric.system == IN_USE for metric in evaluation.metrics):
            card["compared_with"] = rival.version
        return replace(model, files=files, card=self.card(evaluation) | card)

    def card(self, evaluation: Evaluation) -> dict[str, Any]:
        difference = difference_from_best(
            evaluation.metrics,
            lower_is_better=self.trainer.lower_is_better,
            not_baselines=[*self.trainer.variants, IN_USE],
        )
        card = {
            "plugin": self.plugin.name,
            "data": f"{self.source} ({'simulated' if self.simulated else 'real'})",
            "data_digest": self.data_digest,
            "lower_is_better": self.trainer.lower_is_better,
            "variants": self.trainer.variants,
            "split": self.trainer.describe_split(self.people),
            "params": self.trainer.params,
            "difference": asdict(difference) if difference else None,
            **asdict(evaluation),
        }
        # JSON has no NaN, so a score that could not be computed becomes null.
        return json.loads(json.dumps(card), parse_constant=lambda _: None)

    def card_of_stored(self, model: Model) -> dict[str, Any]:
        """The scores of a finished model on all of the data."""
        card = self.card(self.test(model))
        learned_from = model.card.get("data", "nothing")
        card |= {"version": model.version, "params": model.card.get("params")}
        card["split"] = f"all of it; the model learned from {learned_from}"
        if model.card.get("data_digest") == self.data_digest:
            card["notes"].append("the model learned from this data, so these scores flatter it")
        return card

    def fitting(self, stage: str) -> Fitting:
        self.progress(stage)
        params = digest(repr(self.trainer.params).encode())[:8]
        return Fitting(
            progress=lambda status: self.progress(f"{stage}: {status}"),
            checkpoints=self._checkpoints / f"{stage} {params}",
        )

    def forget_checkpoints(self) -> None:
        shutil.rmtree(self._checkpoints, ignore_errors=True)

    @property
    def _checkpoints(self) -> Path:
        return home() / "checkpoints" / self.fingerprint


def _describe(data: Data, people: int) -> str:
    """Counts alone: a file is often named after its person, and a card is shared with its model."""
    who = "1 person" if people == 1 else f"{people:,} people"
    if not data.paths:
        return f"{who}, from data in memory"
    return f"{who}, from {len(data.tables):,} file(s)"


def _digest_of(data: Data) -> str:
    digests = []
    for table in data.tables:
        if table.path:
            with table.path.open("rb") as file:
                digests.append(hashlib.file_digest(file, "sha256").digest())
    # Data in memory cannot be recognised again.
    return digest(b"".join(sorted(digests)) or secrets.token_bytes())[:16]


def _fingerprint(plugin: Plugin, data: Data, params: Params, upstream: Mapping[str, Model]) -> str:
    files = [
        (str(file.resolve()), file.stat().st_size, file.stat().st_mtime_ns)
        for path in data.paths
        for file in sorted([path, *path.rglob("*")])
    ]
    versions = [model.version for model in upstream.values()]
    # Data in memory cannot be recognised again, so its runs never resume.
    identity = (plugin.name, files or datetime.now(UTC), dict(data.options), params, versions)
    return digest(repr(identity).encode())[:16]
