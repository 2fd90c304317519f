import math
from dataclasses import replace

import pytest

torch = pytest.importorskip("torch")

from dayloom.errors import InputError, ModelError  # noqa: E402
from dayloom.learning.parameters import checked_params  # noqa: E402
from dayloom.learning.torch_loop import VALID_SCHEDULE, Loop, Schedule, choose_device, seeded  # noqa: E402
from dayloom.learning.torch_weights import load_weights, one_thread, save_weights  # noqa: E402
from dayloom.plugin import Fitting  # noqa: E402

SCHEDULE = Schedule(epochs=8, patience=2, batch_size=16, learning_rate=0.05, device="cpu")


class KilledError(Exception):
    pass


def new_network(width=8):
    nn = torch.nn
    with seeded(0):
        return nn.Sequential(nn.Linear(3, width), nn.Dropout(0.1), nn.Linear(width, 1))


def fit(fitting=None, schedule=SCHEDULE, validate=None, network=None):
    """Learn to add three numbers."""
    network = network or new_network()
    rows = torch.randn(64, 3, generator=torch.Generator().manual_seed(1))

    def loss(batch):
        given = rows[batch].to(network[0].weight.device)
        return (network(given)[:, 0] - given.sum(1)).square().mean()

    validate = validate or (lambda: -float(loss(slice(None))))
    score = Loop(schedule, fitting or Fitting()).train("sum", network, len(rows), loss, validate)
    return network, score


def test_it_learns_and_tells_of_each_epoch():
    reported, statuses = [], []
    _, score = fit(Fitting(report=reported.append, progress=statuses.append))
    assert score > -0.05
    assert reported == sorted(reported) and reported[-1] == score
    assert len(statuses) == len(reported) and statuses[0].startswith("sum, epoch 1")


def test_it_stops_early_with_the_best_epochs_weights():
    network, scores, seen = new_network(), iter([1.0, 3.0, 2.0, 2.5, 9.0]), []

    def validate():
        seen.append(save_weights(network))
        return next(scores)

    assert fit(validate=validate, network=network)[1] == 3.0
    assert len(seen) == 4 and save_weights(network) == seen[1] != seen[3]


def test_a_killed_run_resumes_to_the_same_weights(tmp_path):
    schedule, statuses = replace(SCHEDULE, patience=8), []

    def kill_after_three(status):
        if "epoch 3" in status:
            raise KilledError

    with pytest.raises(KilledError):
        fit(Fitting(progress=kill_after_three, checkpoints=tmp_path), schedule)
    resumed, _ = fit(Fitting(progress=statuses.append, checkpoints=tmp_path), schedule)
    assert statuses[0].startswith("sum, epoch 4")
    assert save_weights(resumed) == save_weights(fit(schedule=schedule)[0])


def test_a_checkpoint_that_is_damaged_or_of_another_network_is_passed_over(tmp_path):
    fresh, fitting = save_weights(fit()[0]), Fitting(checkpoints=tmp_path)
    fit(fitting, network=new_network(width=4))
    assert save_weights(fit(fitting)[0]) == fresh
    (tmp_path / "sum.safetensors").write_bytes(b"half a file")
    assert save_weights(fit(fitting)[0]) == fresh


def test_divergence_and_bad_settings_say_what_to_change():
    with pytest.raises(InputError, match="lower learning_rate"):
        fit(validate=lambda: math.nan)
    with pytest.raises(InputError, match="epochs must be at least 1"):
        checked_params({"epochs": 0}, defaults={"epochs": 1}, valid=VALID_SCHEDULE)
    for device in ("abacus", "cuda:99"):
        with pytest.raises(InputError, match="not available"):
            choose_device(device)


def test_weights_that_do_not_fit_are_a_model_error():
    for saved in (b"not safetensors", save_weights(new_network(width=4))):
        with pytest.raises(ModelError):
            load_weights(new_network(), saved)


def test_the_callers_threads_and_random_numbers_are_left_alone():
    threads, state = torch.get_num_threads(), torch.get_rng_state()
    fit()
    assert torch.equal(torch.get_rng_state(), state)
    torch.set_num_threads(2)
    with one_thread():
        inside = torch.get_num_threads()
    after = torch.get_num_threads()
    torch.set_num_threads(threads)
    assert (inside, after) == (1, 2)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")
def test_weights_trained_on_a_gpu_answer_alike_on_the_cpu():
    trained, _ = fit(schedule=replace(SCHEDULE, device="cuda"))
    network, rows = load_weights(new_network(), save_weights(trained)), torch.randn(8, 3)
    assert torch.allclose(network(rows), trained.cuda()(rows.cuda()).cpu(), atol=1e-4)
