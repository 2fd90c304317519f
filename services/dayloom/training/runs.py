"""Evaluating and training any plugin, in this process."""

import json
import shutil
from collections.abc import Callable, Mapping
from copy import copy
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from typing import Any

import polars as pl

from dayloom.errors import InputError
from dayloom.events.data import Data
from dayloom.files import home
from dayloom.learning.metrics import Evaluation
from dayloom.models import store
from dayloom.models.model_files import digest
from dayloom.monitoring.reference import REFERENCE_FILE, reference_of, requests_by_person
from dayloom.plugin import Fitting, Model, Params, Plugin, Trainer
from dayloom.runtime import registry
from dayloom.simulation import SIMULATED_PREFIX

People = dict[str, Any]


@dataclass
class Run:
    """A plugin's trainer with the examples that it loaded."""

    plugin: Plugin
    trainer: Trainer[Any]
    people: People
    source: str
    simulated: bool
    fingerprint: str  # Of the data and parameters, so that only the same run resumes.
    fixed: Params  # The parameters that were set by hand.
    progress: Callable[[str], None] = lambda status: None

    @classmethod
    def prepare(
        cls,
        plugin: Plugin,
        data: Data,
        params: Params | None = None,
        *,
        simulated: bool = False,
        upstream: Mapping[str, Model] | None = None,
    ) -> "Run":
        if plugin.trainer is None:
            raise InputError(f"{plugin.name} follows fixed rules: it has nothing to train or test")
        trainer_class = registry.load(plugin.trainer)
        params = _checked(params or {}, trainer_class.defaults)
        upstream = store.upstream_of(plugin) if upstream is None else upstream
        trainer: Trainer[Any] = trainer_class(upstream, params)
        people = trainer.load(data)
        simulated = simulated or any(name.startswith(SIMULATED_PREFIX) for name in people)
        names = ", ".join(path.resolve().name for path in data.paths) or "data in memory"
        files = [
            (str(file.resolve()), file.stat().st_size, file.stat().st_mtime_ns)
            for path in data.paths
            for file in sorted([path, *path.rglob("*")])
        ]
        versions = [model.version for model in upstream.values()]
        # Data in memory cannot be recognised again, so its runs never resume.
        identity = (plugin.name, files or datetime.now(UTC), data.options, params, versions)
        source = f"{names}: {len(people)} people" if len(people) > 1 else names
        fingerprint = digest(repr(identity).encode())[:16]
        return cls(plugin, trainer, people, source, simulated, fingerprint, params)

    def with_params(self, params: Params) -> "Run":
        trainer = copy(self.trainer)  # It may have kept something from `load`.
        trainer.params = {**trainer.params, **params}
        return replace(self, trainer=trainer)

    def fit(self, people: People, fitting: Fitting) -> Model:
        files = self.trainer.fit(people, fitting)
        content = digest(b"".join(files[name] for name in sorted(files)))[:6]
        version = f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{content}"
        trained_on: Any = "simulated" if self.simulated else "real"
        return Model(self.plugin.name, version, trained_on, files, self.trainer.upstream)

    def test(self, model: Model, people: People | None = None) -> Evaluation:
        return self.trainer.score(self.trainer.predict(model, people or self.people))

    def cross_validate(self) -> Evaluation:
        """Scores of fresh fits, each on people or days that it never saw."""
        if not self.trainer.learns:
            return self.test(store.resolve(self.plugin))
        outcomes = []
        for fold, (training, tested) in enumerate(self.trainer.folds(self.people), 1):
            model = self.fit(training, self.fitting(f"fold {fold}"))
            outcomes.append(self.trainer.predict(model, tested))
        return self.trainer.score(pl.concat(outcomes, how="diagonal_relaxed"))

    def train(self, evaluation: Evaluation | None = None, **card: Any) -> Model:
        """A model fitted on everything, whose card holds the scores on unseen data."""
        if not self.trainer.learns:
            raise InputError(f"{self.plugin.name} has nothing to train; use `dayloom evaluate`")
        evaluation = evaluation or self.cross_validate()
        model = self.fit(self.people, self.fitting("final fit"))
        reference = reference_of(self.plugin, model, requests_by_person(self.trainer, self.people))
        self.forget_checkpoints()
        return replace(
            model,
            files={**model.files, **({REFERENCE_FILE: reference} if reference else {})},
            card=self.card(evaluation) | card,
        )

    def card(self, evaluation: Evaluation) -> dict[str, Any]:
        card = {
            "plugin": self.plugin.name,
            "data": f"{self.source} ({'simulated' if self.simulated else 'real'})",
            "split": self.trainer.split,
            "params": self.trainer.params,
            **asdict(evaluation),
        }
        return json.loads(json.dumps(card), parse_constant=lambda _: None)

    def card_of_stored(self, model: Model) -> dict[str, Any]:
        """The scores of a finished model on all of the data."""
        card = self.card(self.test(model))
        learned_from = model.card.get("data", "nothing")
        card |= {"version": model.version, "params": model.card.get("params")}
        card["split"] = f"all of it; the model learned from {learned_from}"
        if learned_from == card["data"]:
            card["notes"].append("the model learned from this data, so these scores flatter it")
        return card

    def fitting(self, stage: str) -> Fitting:
        self.progress(stage)
        params = digest(repr(self.trainer.params).encode())[:8]
        return Fitting(
            progress=lambda status: self.progress(f"{stage}: {status}"),
            checkpoints=home() / "checkpoints" / self.fingerprint / f"{stage} {params}",
        )

    def forget_checkpoints(self) -> None:
        shutil.rmtree(home() / "checkpoints" / self.fingerprint, ignore_errors=True)


def _checked(params: Params, defaults: Params) -> dict[str, Any]:
    """The parameters as the types of their defaults."""
    checked = {}
    for name, value in params.items():
        if name not in defaults:
            raise InputError(f"there is no parameter {name!r}; choose from {', '.join(defaults)}")
        kind = type(defaults[name])
        try:
            spelled_bool = kind is bool and isinstance(value, str)
            checked[name] = bool(json.loads(value.lower())) if spelled_bool else kind(value)
        except ValueError:
            raise InputError(f"parameter {name} must be like {defaults[name]!r}") from None
    return checked
