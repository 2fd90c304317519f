"""What every trainer must do, checked on each that is installed."""

import pytest

from dayloom.errors import InputError
from dayloom.events.data import Data
from dayloom.plugin import Fitting, Range
from dayloom.runtime import registry
from dayloom.runtime.trainers import check_params, trainer_class
from dayloom.simulation.people import simulate
from dayloom.training import demos
from dayloom.training.runs import Run

PLUGINS = [each for each in registry.plugins().values() if each.trainer]
SEARCHED = [each for each in PLUGINS if trainer_class(each).search_space]

# The least that each can learn from, so that a fit for each parameter stays quick.
QUICK = {
    "next-app": {"epochs": 1, "max_examples": 300},
    "time-killing": {"epochs": 1, "trees": 2, "width": 4},
    "demographics": {"epochs": 1, "methods": "HAN", "recent_tasks": 30},
}
MOST_PEOPLE = {"time-killing": 5, "demographics": 24}


def by_name(plugin):
    return plugin.name


def prepared(plugin, folder):
    params = QUICK.get(plugin.name, {})
    if plugin.demo is None:
        return Run.prepare(plugin, Data(simulate(people=3, days=3)), params)
    files = demos.write_files(plugin, folder)
    data = files.training or [*files.data, *files.options.values()]
    return Run.prepare(plugin, Data(list(data)), {**files.params, **params})


def ends(values):
    return (values.low, values.high) if isinstance(values, Range) else (values[0], values[-1])


@pytest.mark.parametrize("plugin", SEARCHED, ids=by_name)
def test_each_searched_parameter_reaches_the_fit(plugin, tmp_path):
    run = prepared(plugin, tmp_path)
    people = dict(list(run.people.items())[: MOST_PEOPLE.get(plugin.name)])
    space = run.trainer.search_space
    run = run.with_params({name: ends(values)[0] for name, values in space.items()})

    trainer = run.trainer
    before = dict(vars(trainer))
    lowest = trainer.fit(people, Fitting())
    assert vars(trainer) == before, "the trainer kept something from its fit"
    assert run.fit(people, Fitting()).files == lowest, "two fits with one seed differ"

    for name, values in space.items():
        changed = run.with_params({name: ends(values)[1]}).fit(people, Fitting())
        assert changed.files != lowest, f"{name} makes no difference to the model"


@pytest.mark.parametrize("plugin", PLUGINS, ids=by_name)
def test_the_defaults_and_the_search_space_are_valid(plugin):
    trainer = trainer_class(plugin)
    assert trainer.valid.keys() | trainer.search_space.keys() <= trainer.defaults.keys()
    assert check_params(plugin, trainer.defaults).keys() == trainer.defaults.keys()
    for name, values in trainer.search_space.items():
        assert name in trainer.valid
        for value in ends(values):
            assert check_params(plugin, {name: value}) == {name: value}


@pytest.mark.parametrize(
    ("params", "cause"),
    [
        ({"link_threshold": "2"}, "link_threshold must be at least 0 and at most 1"),
        ({"inverse_penalty": "nan"}, "inverse_penalty must be above 0"),
        ({"nearness": "near"}, "nearness must be like 0.5"),
        ({"depth": "3"}, "there is no parameter 'depth'"),
    ],
)
def test_the_platform_refuses_a_parameter_outside_what_is_declared(params, cause):
    with pytest.raises(InputError, match=cause):
        check_params(registry.plugin("segmentation"), params)
