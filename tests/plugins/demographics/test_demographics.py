import random
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import dayloom
from dayloom.client import Client, Local
from dayloom.errors import DayloomError, InputError
from dayloom.events.data import Data
from dayloom.events.timeline import Timeline
from dayloom.models import store
from dayloom.training.runs import Run
from dayloom_demographics import PLUGIN, scoring, simulated
from dayloom_demographics.history import History
from dayloom_demographics.labels import read_labels
from dayloom_segmentation.api import Segmenter
from devices import on_one_device, torch_with_a_gpu
from support import events, rows, serving


def prepare(files, **params):
    # With more threads than free cores, these small networks train many times slower.
    pytest.importorskip("torch").set_num_threads(1)
    return Run.prepare(PLUGIN, Data(files), simulated.SMALL | params)


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    return simulated.demo(tmp_path_factory.mktemp("demographics"))


@pytest.fixture(scope="module")
def model(demo):
    return prepare(demo.training).train()


def scores(card, name):
    return {each["system"]: each["value"] for each in card["metrics"] if each["name"] == name}


def test_every_method_learns_and_the_card_holds_the_reports(model):
    for trait, chance in (("age", 0.2), ("gender", 0.5)):
        accuracy = scores(model.card, f"{trait} accuracy")
        del accuracy[scoring.LARGEST_GROUP]
        assert len(accuracy) == 7 and min(accuracy.values()) > chance + 0.15
        assert scores(model.card, f"{trait} calibration error")["model"] < 0.25
    assert [row["group"] for row in model.card["tables"]["Errors by gender"]] == ["female", "male"]
    assert "chi-square" in model.card["tables"]["Task types by age, as standardised residuals"][0]
    assert "simulated-0" not in str(model.card) and "drift-reference.parquet" in model.files


def test_han_and_hura_find_signal_that_is_only_in_the_order_of_apps(tmp_path):
    run = prepare(simulated.write(tmp_path / "log.csv", range(200), simulated.Signal(0, 0.9)))
    evaluation = run.cross_validate()
    for trait in ("age", "gender"):
        accuracy = scores(run.card(evaluation), f"{trait} accuracy")
        bags = max(accuracy["bag-of-apps"], accuracy["bag-of-apps-and-types"])
        assert min(accuracy["HAN"], accuracy["HURA"], accuracy["model"]) > bags + 0.25


def test_shuffled_labels_score_at_chance_and_say_so(demo):
    run = prepare(demo.training)
    groups = [person.groups for person in run.people.values()]
    random.Random(0).shuffle(groups)
    shuffled = {name: each._replace(groups=groups.pop()) for name, each in run.people.items()}
    run = replace(run, people=shuffled)
    evaluation = run.cross_validate()
    # 80 answers at a chance of 0.35 have a standard error of 0.05.
    assert all(
        abs(each - 0.35) < 0.15 for each in scores(run.card(evaluation), "accuracy").values()
    )
    assert (
        np.average(
            [b.predicted for b in evaluation.calibration],
            weights=[b.count for b in evaluation.calibration],
        )
        < 0.5
    )


@pytest.fixture
def profiler(model):
    from dayloom_demographics.profiler import Profiler

    return Profiler.load(model)


@pytest.fixture
def people(model, profiler, demo):
    """Five profiles of different lengths."""
    segmenter = Segmenter(model.upstream["segmentation"])
    histories = [
        History.of(Timeline(each), segmenter, categories=model.categories)
        for each in dayloom.read(demo.data)
    ]
    return [
        profiler.vocabulary.profile(each).latest(1 + 15 * at) for at, each in enumerate(histories)
    ]


def test_a_persons_answer_does_not_depend_on_who_shares_the_batch(profiler, people):
    for method in profiler.traits["age"].methods.values():
        alone = np.vstack([method.logits([person]) for person in people])
        np.testing.assert_allclose(method.logits(people), alone, atol=1e-4)


def test_every_tensor_follows_the_weights_to_their_device(profiler, people, monkeypatch):
    for module in ("methods", "embeddings"):  # Trimming reads values, which `meta` does not have.
        monkeypatch.setattr(f"dayloom_demographics.{module}.trimmed", lambda tasks: tasks)
    profiler.move_to("meta")
    for method in profiler.traits["age"].methods.values():
        with on_one_device():
            assert method.classify(method.represent(people)).is_meta


def test_a_gpu_gives_the_cpus_answers(model, profiler, people, demo):
    torch = torch_with_a_gpu()
    age = profiler.traits["age"]
    on_cpu = {method: age.probabilities(people, method) for method in age.methods}
    profiler.move_to("cuda")
    for method, expected in on_cpu.items():
        np.testing.assert_allclose(age.probabilities(people, method), expected, atol=0.01)

    local = Local({"demographics": model})
    expected = local.demographics(demo.data).table.select("^(age|gender)_.*$").to_numpy()
    before = torch.cuda.memory_allocated()
    local.host(PLUGIN.service).warm_up()
    assert torch.cuda.memory_allocated() > before
    served = local.demographics(demo.data).table.select("^(age|gender)_.*$").to_numpy()
    np.testing.assert_allclose(served, expected, atol=0.01)


def test_it_serves_over_grpc_only_where_enabled(home, model, demo):
    store.save(model)
    chosen = ("--plugin", "demographics", "--model", f"demographics:{model.version}")
    with serving(*chosen) as server:
        table = rows("demographics", *demo.data, "--server", server.address)
    with (
        serving("--plugin", "usage") as server,
        Client(server.address) as client,
        pytest.raises(DayloomError),
    ):
        client.demographics(demo.data)
    assert PLUGIN.sensitive
    assert (
        table.to_dicts() == Local({"demographics": model}).demographics(demo.data).table.to_dicts()
    )
    assert table.select(pl.sum_horizontal("^age_.*$")).to_numpy() == pytest.approx(1, abs=1e-3)
    assert (table["gender"] == ["female", "male", "female", "male", "female"]).sum() >= 4


def test_it_abstains_on_too_little_history_but_not_on_unseen_apps(model, demo):
    local = Local({"demographics": model})
    busy_day = events(*((second * 1_900, "app_open", "YouTube") for second in range(40)))
    for short in (busy_day, events((0, "screen_on"))):
        answer = local.demographics(short)
        assert answer.table["age"][0] is None and not answer.response.estimates
        assert "30 tasks over 3 days" in answer.table["abstention"][0]
    strange = pl.read_csv(demo.data[0]).with_columns(
        app=pl.lit("org.example.") + pl.col("app").hash().cast(str)
    )
    assert local.demographics(strange).table["age"].null_count() == 0


def test_labels_are_read_as_people_write_them(tmp_path):
    file = tmp_path / "labels.csv"
    file.write_text(
        "Participant;Age;Sex\na;17;F\nb;18 \u2013 24;Man\nc;55,5;Non-binary\nd;;prefer not to say\n"
    )
    assert read_labels(Data(file))[0] == {
        "a": {"age": "13-17", "gender": "female"},
        "b": {"age": "18-24", "gender": "male"},
        "c": {"age": "55+", "gender": "non_binary"},
    }


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("user,age\na,9\n", "row 2: age '9' is not years from 13"),
        ("user,age\na,-30\n", "row 2: age '-30'"),
        ("user,age\na,20\na,40\n", "row 3: an earlier row gives this user another age"),
        ("user,height\na,170\n", "training needs labels"),
    ],
)
def test_bad_labels_are_named(tmp_path, text, cause):
    (tmp_path / "labels.csv").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_labels(Data(tmp_path / "labels.csv"))


def test_too_few_people_are_refused(demo):
    with pytest.raises(InputError, match="two groups of a trait with 5 people each"):
        prepare([*demo.data, demo.data[0].with_stem("demographics-labels")]).train()


def test_the_scores_agree_with_scipy_and_scikit_learn():
    from scipy.stats import chi2_contingency
    from sklearn.metrics import f1_score

    truth, predicted = list("aaaaabbbcc"), list("aaabcbbacd")
    counts = np.array([[9 if group == "a" else 1, 5, 2] for group in truth])
    outcomes = pl.DataFrame(
        {"user": range(10), "truth": truth, "predicted": predicted, "type_counts": counts.tolist()}
        | {"trait": "age", "system": "model", "method": "HAN", "confidence": 0.9}
        | {"type_names": [["x", "y", "z"]] * 10}
    )
    evaluation = scoring.score(outcomes)
    assert evaluation.value("age macro F1") == pytest.approx(
        f1_score(truth, predicted, average="macro")
    )
    assert evaluation.value("age calibration error") == pytest.approx(0.3)
    errors, types = evaluation.tables.values()
    assert (errors[0]["missed"], errors[0]["falsely_named"]) == (0.4, 0.2)
    by_group = [counts[np.array(truth) == group].sum(axis=0) for group in "abc"]
    total = chi2_contingency(by_group).statistic
    assert sum(row["chi-square"] for row in types) == pytest.approx(total, abs=0.15)
    assert types[0]["a"] > 0 > types[0]["b"] and types[0]["p-value"] < 0.05
