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
from dayloom_demographics.history import History, Vocabulary
from dayloom_demographics.labels import TRAITS
from dayloom_demographics.methods import METHODS, Labelled, Lesson
from dayloom_demographics.profiler import Enough, Profiler, Trait, tempered

SMALLEST_GROUP = 5
_TRUSTS = np.append(0, np.geomspace(0.02, 4, 60))


class Person(NamedTuple):
    events: Events
    history: History
    groups: dict[str, str]  # By trait, where it is known.


def chosen_methods(params: Params) -> list[str]:
    wanted = {name.strip().casefold() for name in params["methods"].split(",")}
    if wanted - {name.casefold() for name in METHODS}:
        raise InputError(f"parameter methods must be some of {','.join(METHODS)}")
    return [name for name in METHODS if name.casefold() in wanted]


def fit_profiler(people: dict[str, Person], params: Params, fitting: Fitting) -> Profiler:
    enough = Enough(params["min_tasks"], params["min_days"])
    # Another hash than the test split's, so that the two are unrelated.
    names = sorted(people, key=lambda name: zlib.crc32(name[::-1].encode()))
    usable = [people[name] for name in names if not enough.abstention(people[name].history)]
    sides = [person for at, person in enumerate(usable) if at % 5], usable[::5]
    groups = {trait: found for trait in TRAITS if (found := _learnable(trait, *sides))}
    if not groups:
        raise InputError(
            f"training needs two groups of a trait with {SMALLEST_GROUP} people each, besides "
            f"those held out to validate and test; {len(usable)} people have a label and "
            f"{enough.tasks} tasks over {enough.days} days"
        )

    vocabulary = Vocabulary.fit([person.history for person in sides[0]])
    sizes = (params[name] for name in ("embedding", "hidden", "recent_tasks", "dropout"))
    shape = Shape(vocabulary.tokens, len(vocabulary.type_names), *sizes)
    profiles = [[vocabulary.profile(person.history) for person in side] for side in sides]
    loop = Loop(Schedule.of(params), fitting)
    embeddings = Embeddings(shape, profiles[0], profiles[1], loop)

    traits: dict[str, Trait] = {}
    for trait, learned in groups.items():
        training, validation = (
            Labelled(
                [
                    own
                    for own, each in zip(numbered, side, strict=True)
                    if each.groups.get(trait) in learned
                ],
                np.array(
                    [learned.index(g) for each in side if (g := each.groups.get(trait)) in learned]
                ),
            )
            for numbered, side in zip(profiles, sides, strict=True)
        )
        # Traits score on different scales, so Tune hears only the first.
        lesson = Lesson(trait, training, validation, embeddings, loop, reports=not traits)
        traits[trait] = _fit_trait(lesson, learned, shape, chosen_methods(params), enough.tasks)
    return Profiler(vocabulary, shape, enough, traits)


def _learnable(trait: str, training: list[Person], validation: list[Person]) -> list[str]:
    sizes = Counter(person.groups[trait] for person in training if trait in person.groups)
    groups = sorted(group for group, size in sizes.items() if size >= SMALLEST_GROUP)
    checkable = any(person.groups.get(trait) in groups for person in validation)
    return groups if len(groups) > 1 and checkable else []


def _fit_trait(
    lesson: Lesson, groups: list[str], shape: Shape, methods: list[str], fewest_tasks: int
) -> Trait:
    people, truth = lesson.validation
    shares = np.bincount(lesson.training.group) / len(lesson.training.group)
    usual = max(int(np.median([len(person.tasks) for person in people])), fewest_tasks + 1)
    shortest = [person.latest(fewest_tasks) for person in people]
    trait, losses = Trait(groups, shares.tolist(), "", [fewest_tasks, usual], {}, {}), {}
    for name in methods:
        stage = f"{name} for {lesson.stage}"
        lesson.loop.fitting.progress(stage)
        with seeded(lesson.loop.fitting.seed):
            trait.methods[name] = method = METHODS[name](shape, len(groups)).eval()
        method.learn(lesson._replace(stage=stage))
        short_trust, _ = _calibrate(method.logits(shortest), truth, shares)
        trust, losses[name] = _calibrate(method.logits(people), truth, shares)
        trait.trust[name] = [short_trust, trust]
    trait.best = min(methods, key=lambda name: losses[name])
    return trait


def _calibrate(logits: Floats, truth: Ints, shares: Floats) -> tuple[float, float]:
    """The trust with the least log loss, and that loss."""
    # Platt's soft targets: a few validation people, all right, do not justify certainty.
    count, groups = logits.shape
    targets = (count * np.eye(groups)[truth] + 1) / (count + groups)
    said = tempered(logits.astype(np.float64), shares, _TRUSTS[:, None, None])
    losses = -(targets * np.log(said + 1e-300)).sum(axis=2).mean(axis=1)
    return float(_TRUSTS[losses.argmin()]), float(losses.min())
