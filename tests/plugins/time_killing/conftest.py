import pytest

from dayloom.client import Local
from dayloom.events.data import Data
from dayloom.training.runs import Run
from dayloom_time_killing import PLUGIN


@pytest.fixture(scope="session")
def simulated():
    # With more threads than free cores, these small networks train many times slower.
    pytest.importorskip("torch").set_num_threads(1)
    from dayloom_time_killing import simulated

    return simulated


@pytest.fixture(scope="session")
def demo(simulated, tmp_path_factory):
    return simulated.demo(tmp_path_factory.mktemp("time-killing"))


@pytest.fixture(scope="session")
def fused(demo):
    """The demo's model, which serves fusion."""
    return Run.prepare(PLUGIN, Data(demo.training), demo.params).train()


@pytest.fixture(scope="session")
def local(fused):
    return Local({"time-killing": fused})


@pytest.fixture(scope="session")
def opposed(simulated, tmp_path_factory):
    """A run on people of opposed habits, its training people's model, and its test people."""
    file = tmp_path_factory.mktemp("opposed") / "log.csv"
    simulated.write(file, range(20), 50, simulated.Signal(sensors=3, screens=0, opposed=True))
    run = Run.prepare(PLUGIN, Data(file), simulated.SMALL)
    training, tested = next(run.trainer.folds(run.people))
    return run, run.fit(training, run.fitting("fit")), tested
