"""Fits every method to every trait, calibrates each, and chooses on validation people."""

import zlib
from collections import Counter
from typing import NamedTuple

import numpy as np

from dayloom.arrays import Floats, Ints
from dayloom.errors import InputError
from dayloom.events.events import Events
from dayloom.learning.torch_loop import Loop, Schedule, seeded
from dayloom.plugin import Fitting, Params
from dayloom_demographics.embeddings import Embeddings, Shape
from dayloom_demographics.history import History, Profile, Vocabulary
from dayloom_demographics.labels import TRAITS
from dayloom_demographics.methods import METHODS, Labelled, TraitData
from dayloom_demographics.profiler import MinimumHistory, Profiler, Trait, temperature_scaled

SMALLEST_GROUP = 5
_VALIDATE_EVERY = 5  # Every fifth person is held out to validate.
_INVERSE_TEMPERATURES = np.append(0, np.geomspace(0.02, 4, 60))


class Example(NamedTuple):
    """One labelled person."""

    events: Events
    history: History
    groups: dict[str, str]  # By trait, where it is known.


def chosen_methods(params: Params) -> list[str]:
    wanted = {name.strip().casefold() for name in params["methods"].split(",")}
    if wanted - {name.casefold() for name in METHODS}:
        raise InputError(f"parameter methods must be some of {','.join(METHODS)}")
    return [name for name in METHODS if name.casefold() in wanted]


def fit_profiler(people: dict[str, Example], params: Params, fitting: Fitting) -> Profiler:
    minimum = MinimumHistory(tasks=params["min_tasks"], days=params["min_days"])
    # Another hash than the test split's, so that the two are unrelated.
    names = sorted(people, key=lambda name: zlib.crc32(name[::-1].encode()))
    usable = [people[name] for name in names if not minimum.abstention(people[name].history)]
    training = [person for at, person in enumerate(usable) if at % _VALIDATE_EVERY != 0]
    validation = usable[::_VALIDATE_EVERY]
    groups_of = {trait: _learnable(trait, training, validation) for trait in TRAITS}
    if not any(groups_of.values()):
        raise InputError(
            f"training needs two groups of a trait with {SMALLEST_GROUP} people each, besides "
            f"those held out to validate and test; {len(usable)} people have a label and "
            f"{minimum.tasks} tasks over {minimum.days} days"
        )

    vocabulary = Vocabulary.fit([person.history for person in training])
    shape = Shape(
        tokens=vocabulary.tokens,
        types=len(vocabulary.type_names),
        embedding=params["embedding"],
        hidden=params["hidden"],
        recent_tasks=params["recent_tasks"],
        dropout=params["dropout"],
    )
    training_profiles = [vocabulary.profile(person.history) for person in training]
    validation_profiles = [vocabulary.profile(person.history) for person in validation]
    loop = Loop(Schedule.of(params), fitting)
    embeddings = Embeddings(
        shape=shape, training=training_profiles, validation=validation_profiles, loop=loop
    )

    traits: dict[str, Trait] = {}
    for trait, groups in groups_of.items():
        if not groups:
            continue
        data = TraitData(
            stage=trait,
            training=_labelled(training, training_profiles, trait=trait, groups=groups),
            validation=_labelled(validation, validation_profiles, trait=trait, groups=groups),
            embeddings=embeddings,
            loop=loop,
            reports=not traits,  # Traits score on different scales, so Tune hears only the first.
        )
        traits[trait] = _fit_trait(
            data,
            groups=groups,
            shape=shape,
            names=chosen_methods(params),
            fewest_tasks=minimum.tasks,
        )
    return Profiler(vocabulary=vocabulary, shape=shape, minimum=minimum, traits=traits)


def _labelled(
    people: list[Example], profiles: list[Profile], *, trait: str, groups: list[str]
) -> Labelled:
    """Those who are in one of these groups."""
    members = [at for at, person in enumerate(people) if person.groups.get(trait) in groups]
    return Labelled(
        people=[profiles[at] for at in members],
        group=np.array([groups.index(people[at].groups[trait]) for at in members]),
    )


def _learnable(trait: str, training: list[Example], validation: list[Example]) -> list[str]:
    """The groups that are large enough to learn; none if the trait cannot be learned."""
    sizes = Counter(person.groups[trait] for person in training if trait in person.groups)
    groups = sorted(group for group, size in sizes.items() if size >= SMALLEST_GROUP)
    checkable = any(person.groups.get(trait) in groups for person in validation)
    return groups if len(groups) > 1 and checkable else []


def _fit_trait(
    data: TraitData, *, groups: list[str], shape: Shape, names: list[str], fewest_tasks: int
) -> Trait:
    people, truth = data.validation
    shares = np.bincount(data.training.group) / len(data.training.group)
    usual_tasks = max(int(np.median([len(person.tasks) for person in people])), fewest_tasks + 1)
    shortened = [person.latest(fewest_tasks) for person in people]

    methods, inverse_temperatures, losses = {}, {}, {}
    for name in names:
        stage = f"{name} for {data.stage}"
        data.loop.fitting.progress(stage)
        with seeded(data.loop.fitting.seed):
            method = METHODS[name](shape, len(groups)).eval()
        method.learn(data._replace(stage=stage))
        when_short, _ = _calibrate(method.logits(shortened), truth, shares)
        when_usual, losses[name] = _calibrate(method.logits(people), truth, shares)
        methods[name] = method
        inverse_temperatures[name] = [when_short, when_usual]
    return Trait(
        groups=groups,
        shares=shares.tolist(),
        methods=methods,
        best=min(names, key=lambda name: losses[name]),
        lengths=[fewest_tasks, usual_tasks],
        inverse_temperatures=inverse_temperatures,
    )


def _calibrate(logits: Floats, truth: Ints, shares: Floats) -> tuple[float, float]:
    """The inverse temperature with the least log loss, and that loss."""
    # Platt's soft targets: a few validation people, all right, do not justify certainty.
    count, groups = logits.shape
    targets = (count * np.eye(groups)[truth] + 1) / (count + groups)
    predicted = temperature_scaled(
        logits.astype(np.float64), shares, _INVERSE_TEMPERATURES[:, None, None]
    )
    losses = -(targets * np.log(predicted + 1e-300)).sum(axis=2).mean(axis=1)
    return float(_INVERSE_TEMPERATURES[losses.argmin()]), float(losses.min())
