"""Fits a detector: each system in stages, then each group, then the thresholds."""

import copy
import zlib
from dataclasses import replace

import numpy as np

from dayloom.arrays import Bools, Floats, Ints
from dayloom.errors import InputError
from dayloom.learning.torch_loop import Loop, Schedule, seeded
from dayloom.plugin import Fitting, Params
from dayloom_time_killing.features.names import (
    INTERACTION_NUMBERS,
    STATE_FIELDS,
    STATE_NUMBERS,
    number_names,
)
from dayloom_time_killing.model.detector import PRECISIONS, Detector, Thresholds
from dayloom_time_killing.model.groups import GENERAL, Grouping
from dayloom_time_killing.model.moments import APP_CODE, Moments, Vocabulary
from dayloom_time_killing.model.networks import Networks
from dayloom_time_killing.model.shape import Shape
from dayloom_time_killing.training.examples import Examples, pooled
from dayloom_time_killing.training.stages import Labelled, Stages

NEVER = 2.0  # A threshold that no probability reaches.
_FEWEST_MOMENTS = 10
_FEWEST_ALARMS = 20  # Fewer say nothing about precision.
_HIDDEN_SHARE = 0.08
_ROWS_FOR_SCALING = 20_000


def groups_so_far(grouping: Grouping, person: Examples) -> Ints:
    """Each moment's group, from the sessions before its own, as a server would have it."""
    group_by_session = grouping.place(grouping.running_counts(person.traits))
    return group_by_session[person.moment_session]


def fit_detector(people: dict[str, Examples], params: Params, fitting: Fitting) -> Detector:
    shuffled_names = sorted(people, key=lambda name: zlib.crc32(name.encode()))
    everyone = [people[name] for name in shuffled_names]
    grouping = Grouping.fit([person.traits for person in everyone], params["groups"], fitting.seed)
    session_counts = [grouping.one_hot_kinds(person.traits).sum(axis=0) for person in everyone]
    person_group = grouping.place(np.array(session_counts))
    moment_group = np.repeat(person_group, [len(person.killing) for person in everyone])

    vocabulary = Vocabulary.fit([person.features for person in everyone])
    data = Labelled(
        moments=pooled(everyone, vocabulary),
        killing=np.concatenate([person.killing for person in everyone]),
    )
    if not data.has_both_labels or len(data.killing) < _FEWEST_MOMENTS:
        raise InputError(
            f"training needs {_FEWEST_MOMENTS} or more labelled moments, "
            "some killing time and some not"
        )
    held_out = _validation_moments(everyone, person_group)
    _hide_sensors(data.moments, everyone, is_training=~held_out, seed=fitting.seed)
    training, validation = data.take(~held_out), data.take(held_out)

    has_frames = training.moments.has_frames.any() and validation.moments.has_frames.any()
    shape = Shape(
        numbers=data.moments.numbers.shape[1],
        values=vocabulary.sizes,
        frame_width=data.moments.frames.shape[1] if has_frames else 0,
        width=params["width"],
        hidden=params["hidden"],
        dropout=params["dropout"],
    )
    stages = Stages(
        group=GENERAL,
        shape=shape,
        networks=_new_networks(shape, training.moments, fitting.seed),
        training=training,
        validation=validation,
        most_trees=params["trees"],
        loop=Loop(Schedule.of(params), fitting),
    )
    general = stages.fit_expert()

    # Each group goes on from the general networks, and keeps its expert only if that does better.
    experts = {GENERAL: general}
    for group in np.unique(moment_group[held_out]).tolist():
        own_training = data.take((moment_group == group) & ~held_out)
        own_validation = data.take((moment_group == group) & held_out)
        if len(grouping.groups) == 1 or group == GENERAL or not own_training.has_both_labels:
            continue
        expert = replace(
            stages,
            group=group,
            networks=copy.deepcopy(stages.networks),
            training=own_training,
            validation=own_validation,
        ).fit_expert()
        if own_validation.score_of(expert) > own_validation.score_of(general):
            experts[group] = expert

    backbone = everyone[0].backbone
    never = np.full(len(PRECISIONS), NEVER)
    detector = Detector(
        vocabulary=vocabulary,
        grouping=grouping,
        experts=experts,
        backbone=backbone.id if has_frames and backbone else "",
        precision=params["precision"],
        thresholds=Thresholds(without_frames=never, with_frames=never),
    )
    served_group = np.concatenate([groups_so_far(grouping, person) for person in everyone])
    return replace(
        detector, thresholds=_fit_thresholds(detector, validation, served_group[held_out])
    )


def _fit_thresholds(detector: Detector, validation: Labelled, group: Ints) -> Thresholds:
    verdicts = detector.judge(validation.moments.without_frames(), group)
    without_frames = with_frames = thresholds_for(verdicts.probability, validation.killing)
    if detector.uses_screenshots:
        has_frames = validation.moments.has_frames
        verdicts = detector.judge(validation.moments.take(has_frames), group[has_frames])
        with_frames = thresholds_for(verdicts.probability, validation.killing[has_frames])
    return Thresholds(without_frames=without_frames, with_frames=with_frames)


def thresholds_for(probability: Floats, killing: Bools) -> Floats:
    """For each of PRECISIONS, the lowest threshold whose alarms reach it."""
    negated, which = np.unique(-probability, return_inverse=True)  # Highest first.
    alarms = np.bincount(which).cumsum()
    precision = np.bincount(which, killing).cumsum() / alarms
    reaches = (precision >= PRECISIONS[:, None]) & (alarms >= _FEWEST_ALARMS)
    return np.where(reaches, -negated, NEVER).min(axis=1)


def _validation_moments(people: list[Examples], group: Ints) -> Bools:
    """Every fourth person of each group or, with too few people, each one's last fifth."""
    chosen = np.zeros(len(people), np.bool_)
    for number in np.unique(group):
        chosen[np.flatnonzero(group == number)[1::4]] = True
    sizes = [len(each.killing) for each in people]
    if chosen.any():
        return np.repeat(chosen, sizes)
    return np.concatenate([np.arange(size) >= size * 4 // 5 for size in sizes])


def _hide_sensors(
    moments: Moments, people: list[Examples], *, is_training: Bools, seed: int
) -> None:
    """Blank out sensors and apps in some training sessions, so that the model learns to do without.

    The tables are changed in place, since a copy would double the memory that a fit takes.
    """
    # Number everyone's sessions in one series.
    keys = [number << 32 | person.session for number, person in enumerate(people)]
    _, session = np.unique(np.concatenate(keys), return_inverse=True)
    trained_on = np.isin(session, session[moments.slots[is_training, -1]])
    drawn = np.random.default_rng(seed).random((3, session.max() + 1)) < _HIDDEN_SHARE
    no_state, no_interactions, no_app = drawn[:, session] & trained_on

    names = number_names(people[0].features.categories)
    moments.numbers[np.ix_(no_state, np.isin(names, STATE_NUMBERS))] = np.nan
    moments.numbers[np.ix_(no_interactions, np.isin(names, INTERACTION_NUMBERS))] = np.nan
    moments.codes[no_state, : len(STATE_FIELDS)] = 0
    moments.codes[no_app, APP_CODE] = 0


def _new_networks(shape: Shape, training: Moments, seed: int) -> Networks:
    """Untrained networks that standardise their inputs as the training moments need."""

    def some_rows(slots: Ints) -> Ints:
        rows = np.unique(slots[slots >= 0])
        return rows[:: len(rows) // _ROWS_FOR_SCALING + 1]

    with seeded(seed):
        networks = Networks(shape)
    networks.sensors.each.standardise.fit(np.log1p(training.numbers[some_rows(training.slots)]))
    if shape.frame_width:
        networks.screens.each.standardise.fit(training.frames[some_rows(training.frame_slots)])
    return networks.eval()
