import io
import subprocess
import sys
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dayloom
from dayloom.client import Client, Local
from dayloom.errors import InputError, LimitError, UnavailableError
from dayloom.events.data import Data
from dayloom.events.events import Kind
from dayloom.events.wire import decode_cursor, encode, timestamp
from dayloom.models import store
from dayloom.runtime.hosting import Call
from dayloom.simulation.people import simulate
from dayloom.v1.time_killing_pb2 import (
    DetectTimeKillingRequest,
    DetectTimeKillingResponse,
    PhoneSample,
)
from dayloom_time_killing.features.recordings import read_recordings, read_screenshot
from dayloom_time_killing.features.samples import encode_samples
from support import events, rows, serving

NOW = 1_714_996_800_000


def detect(client, **fields):
    return client.call(DetectTimeKillingRequest(**fields), DetectTimeKillingResponse)


def sample(seconds=0, **fields):
    return PhoneSample(time=timestamp(NOW + seconds * 1000), **fields)


def image(size=(90, 160), format="JPEG", mode="RGB", colour="grey"):
    from PIL import Image

    Image.new(mode, size, colour).save(buffer := io.BytesIO(), format)
    return buffer.getvalue()


def stream(client, person, recording):
    """One call for each sample, as a phone makes them."""
    window = cursor = None
    for each, path in zip(encode_samples(recording.samples), recording.screenshots, strict=True):
        each.screenshot = read_screenshot(path) if path else b""
        sent = person.upload(each.time.ToMilliseconds(), cursor)
        response = detect(client, events=encode(sent), samples=[each], window=window)
        window, cursor = response.window, decode_cursor(response.cursor)
        yield response


def test_untrained_it_refuses_even_without_torch(home, tmp_path):
    (tmp_path / "log.csv").write_text("time,app\n2024-05-06T12:00:00Z,YouTube\n")
    blocked = "import sys; sys.modules.update(torch=None, PIL=None, transformers=None)"
    program = f"{blocked}; from dayloom.cli.main import main; main()"
    for name in ("time-killing", "demographics"):
        command = [sys.executable, "-c", program, name, tmp_path / "log.csv"]
        done = subprocess.run(command, capture_output=True, text=True)
        assert done.returncode == 2 and f"dayloom train {name}" in done.stderr


def test_streaming_over_grpc_gives_the_commands_answers(home, demo, fused, local):
    store.save(fused)
    log, recordings = read_recordings(Data(demo.data))
    (person,), (recording,) = log, recordings.values()
    whole = local.time_killing(demo.data).table
    chosen = ("--plugin", "time-killing", "--model", f"time-killing:{fused.version}")
    with serving(*chosen, env={"HF_HUB_OFFLINE": "1"}) as server, Client(server.address) as client:
        streamed = [each.moments.probabilities[0] for each in stream(client, person, recording)]
        printed = rows("time-killing", *demo.data, "--server", server.address)
        with pytest.raises(InputError, match=r"samples\[0\].screenshot is not a whole JPEG"):
            detect(client, samples=[sample(screenshot=b"private words")])
        assert "private" not in server.log()
    assert whole["used_screenshots"].all() and whole["probability"].std() > 0.05
    assert streamed == pytest.approx(whole["probability"].to_list(), abs=1e-3)
    assert printed.columns[:3] == ["user", "time", "probability"]
    assert printed["probability"].to_list() == pytest.approx(streamed, abs=1e-3)


def test_a_newcomer_gets_the_general_model_and_then_their_groups(opposed):
    run, model, tested = opposed
    name, person = next(iter(tested.items()))
    recording = person.recording
    first = recording._replace(samples=recording.samples.take(slice(150)), screenshots=[None] * 150)
    answers = [r.moments for r in stream(Local({"time-killing": model}), person.events, first)]
    groups = [each.groups[0] for each in answers]
    assert set(groups[:60]) == {0} and groups[-1] > 0
    evaluated = run.trainer.predict(model, {name: person})[:150]
    assert groups == evaluated["group"].to_list()
    assert [each.probabilities[0] for each in answers] == pytest.approx(
        evaluated["model"], abs=1e-4
    )


def test_a_plain_log_gives_the_same_moments_whole_or_in_pieces(local):
    (person,) = simulate(days=1)
    whole, pieces, window, cursor = detect(local, events=encode(person)).moments, [], None, None
    for now in np.linspace(person.time[0], person.time[-1], 12).astype(int).tolist():
        response = detect(local, events=encode(person.upload(now, cursor)), window=window)
        window, cursor = response.window, decode_cursor(response.cursor)
        pieces += response.moments.probabilities
    assert cursor.resend_from > person.time[0] and not any(whole.used_screenshots)
    assert pieces == pytest.approx(whole.probabilities, abs=1e-4)
    table = local.time_killing(person).table
    assert table["probability"].to_list() == pytest.approx(pieces, abs=1e-3)


@pytest.mark.parametrize("with_samples", [False, True])
def test_a_new_zone_or_a_late_event_is_refused(local, with_samples):
    log = events((-60, "screen_on"), (-50, "app_open", "Maps"), (-20, "app_open", "YouTube"))

    def upload(log, seconds, earlier):
        cursor = decode_cursor(earlier.cursor) if earlier.HasField("cursor") else None
        sent = encode(log.upload(NOW + seconds * 1000, cursor))
        samples = [sample(seconds)] if with_samples else []
        return detect(local, events=sent, samples=samples, window=earlier.window)

    first = upload(log, 0, DetectTimeKillingResponse())
    assert upload(log, 5, first).moments.probabilities
    with pytest.raises(InputError, match=r"send utc_offsets.*send no window"):
        upload(replace(log, time_zone="Asia/Tokyo", utc_offsets=()), 5, first)
    without_one = upload(log.take(np.array([0, 2])), 0, DetectTimeKillingResponse())
    with pytest.raises(InputError, match=r"came late.*send no window"):
        upload(log, 5, without_one)


def test_missing_sensors_and_unseen_apps_are_ordinary(local):
    unseen = dayloom.read([{"time": NOW, "app": "org.example.unheard"}]).people["me"]
    response = detect(
        local, events=encode(unseen), samples=[sample(), sample(5, network_operator=1)]
    )
    assert all(0 < each < 1 for each in response.moments.probabilities)
    assert not detect(local).moments.probabilities


def test_a_higher_precision_raises_fewer_alarms(local, demo):
    log = pl.read_csv(demo.training[0]).drop("screenshot").filter(user="simulated-001")
    alarms = [local.run("time-killing", log, precision=p).table["alarm"] for p in (0.0, 0.65, 1.0)]
    assert alarms[0].sum() > alarms[1].sum() > alarms[2].sum()


@pytest.mark.parametrize(
    ("fields", "error", "cause"),
    [
        ({"samples": [PhoneSample()]}, InputError, r"samples\[0\].time must be set"),
        ({"samples": [sample(5), sample(5)]}, InputError, r"samples\[1\].time"),
        ({"samples": [sample(battery=101)]}, InputError, "battery is outside 0 to 100"),
        ({"samples": [sample(volume_ring=np.inf)]}, InputError, "volume_ring is outside"),
        ({"samples": [sample(movement=9)]}, InputError, "movement is outside"),
        ({"sample_times_unix_ms": [NOW, NOW]}, InputError, "sample_times_unix_ms must rise"),
        ({"sample_times_unix_ms": [NOW * 1000]}, InputError, "milliseconds since 1970"),
        ({"sample_times_unix_ms": [NOW], "samples": [sample(5)]}, InputError, "not both"),
        ({"sample_times_unix_ms": range(1, 20_002)}, LimitError, "20,000"),
        ({"precision": np.nan}, InputError, "precision"),
        ({"samples": [sample()] * 20_001}, LimitError, "20,000"),
        ({"samples": [sample(s, screenshot=b"x") for s in range(65)]}, LimitError, "64 screens"),
        ({"samples": [sample(screenshot=bytes(9 << 20))]}, LimitError, "8 MB"),
    ],
)
def test_bad_requests_are_refused_by_field(local, fields, error, cause):
    with pytest.raises(error, match=cause):
        detect(local, **fields)


def test_too_many_moments_are_refused(local):
    (person,) = simulate(days=1)
    endless = replace(
        person.take(person.kind == 1).take(slice(1, 2)), duration=np.array([2 * 24 * 3_600_000])
    )
    with pytest.raises(LimitError, match="20,000 moments"):
        detect(local, events=encode(endless))


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP"])
def test_images_are_checked_before_they_are_decoded(local, format):
    whole = image(format=format)
    assert detect(local, samples=[sample(screenshot=whole)]).moments.used_screenshots == [True]
    for length in range(2, len(whole) - 8, len(whole) // 12):
        with pytest.raises(InputError, match=r"samples\[0\].screenshot is not a whole"):
            detect(local, samples=[sample(screenshot=whole[:length])])
    if format != "WEBP":
        header = image((4_100, 4_000), format, "L")[:1_000]
        with pytest.raises(LimitError, match="16 megapixels"):
            detect(local, samples=[sample(screenshot=header)])


@pytest.fixture
def encoded(monkeypatch):
    """Gains an item each time that the backbone runs."""
    from dayloom_time_killing.model.backbone import Backbone

    images, maps = [], Backbone.maps

    def counted(backbone, image):
        images.append(image)
        return maps(backbone, image)

    monkeypatch.setattr(Backbone, "maps", counted)
    return images


def test_blank_screenshots_cost_little(local, encoded):
    same = [sample(5 * n, screenshot=image(format="WEBP")) for n in range(64)]
    assert all(detect(local, samples=same).moments.used_screenshots)
    assert len(encoded) == 1
    different = [sample(5 * n, screenshot=image(format="PNG", colour=n)) for n in range(64)]
    with pytest.raises(LimitError, match="16 different screenshots of under 1 KB"):
        detect(local, samples=different)
    assert len(encoded) == 1


def test_an_unchanged_screen_is_encoded_once_and_only_for_its_own_caller(local, encoded):
    grey, red = image(), image(colour="red")
    window = detect(local, samples=[sample(screenshot=grey)]).window
    window = detect(local, samples=[sample(5)], window=window).window
    again = detect(local, samples=[sample(10, screenshot=grey)], window=window)
    assert len(encoded) == 1

    # The release's windows do not say what they saw.
    window.ClearField("last_screenshot_sha256")
    assert detect(local, samples=[sample(10, screenshot=grey)], window=window) == again
    assert len(encoded) == 2

    detect(local, samples=[sample(screenshot=grey)])  # Someone else.
    changed = detect(local, samples=[sample(15, screenshot=red)], window=again.window)
    assert len(encoded) == 4 and changed.window.frames[-128:] != again.window.frames[-128:]
    request = {"samples": [sample(20, screenshot=red)], "window": changed.window, "explain": True}
    assert len(detect(local, **request).heatmaps) == 1


def test_a_window_forgets_a_screenshot_with_its_frame(local):
    window = detect(local, samples=[sample(screenshot=image())]).window
    assert window.last_screenshot_sha256
    assert not detect(local, samples=[sample(35)], window=window).window.last_screenshot_sha256


def test_times_alone_stand_for_blank_samples(local):
    log = encode(events((-60, "screen_on"), (-50, "app_open", "Maps")))
    by_time = detect(local, events=log, sample_times_unix_ms=[NOW, NOW + 5_000])
    by_sample = detect(local, events=log, samples=[sample(), sample(5)])
    assert by_time.SerializeToString() == by_sample.SerializeToString()


def test_a_cancelled_call_stops_between_screenshots(local, encoded):
    class OnceOneIsEncoded:
        def __contains__(self, request_id):
            return bool(encoded)

    samples = [sample(5 * n, screenshot=image(format="PNG", colour=n)) for n in range(8)]
    call = Call("DetectTimeKilling", DetectTimeKillingRequest(samples=samples).SerializeToString())
    [reply] = local.host("dayloom.v1.TimeKillingService").answer([call], OnceOneIsEncoded())
    assert isinstance(reply.outcome, UnavailableError)
    assert len(encoded) == 1


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("format", 0),
        ("format", 2),
        ("times_unix_ms", [NOW + 5_000, NOW]),
        ("times_unix_ms", [-(2**63), NOW]),
        ("states", [0.0]),
        ("states", [1e9] * 32),
        ("frame_times_unix_ms", [NOW + 1]),
        ("frames", b"\0\0"),
        ("frames", b"\xff" * 128),
        ("session_counts", [1] * 99),
        ("counted_until_unix_ms", 2**62),
    ],
)
def test_a_damaged_window_is_refused(local, field, value):
    window = detect(local, samples=[sample(), sample(5, screenshot=image())]).window
    window.ClearField(field)
    window.MergeFrom(type(window)(**{field: value}))
    with pytest.raises(InputError, match="window"):
        detect(local, samples=[sample(10)], window=window)


def test_a_window_carries_its_screenshots_and_outlives_its_model(local, opposed):
    window = detect(local, samples=[sample(screenshot=image())]).window
    assert detect(local, samples=[sample(30)], window=window).moments.used_screenshots == [True]
    assert detect(local, samples=[sample(35)], window=window).moments.used_screenshots == [False]
    other = detect(Local({"time-killing": opposed[1]}), samples=[sample(5)], window=window)
    assert len(other.window.times_unix_ms) == 2 and not other.window.frames
    with pytest.raises(InputError, match="later than the samples in window"):
        detect(local, samples=[sample()], window=window)


def test_the_command_names_a_bad_screenshots_file(local, tmp_path):
    log = tmp_path / "log.csv"
    log.write_text("time,event,app,screenshot\n2024-05-06T12:00:00Z,sample,,broken.jpg\n")
    with pytest.raises(InputError, match=r"broken\.jpg cannot be read"):
        local.time_killing(log)
    (tmp_path / "broken.jpg").write_bytes(image()[:300])
    with pytest.raises(InputError, match=r"broken\.jpg is not a whole"):
        local.time_killing(log)


def test_grad_cam_points_at_the_pictures_in_a_screen(local, simulated):
    import random

    screen = simulated.screen("form", random.Random(0))
    screen.paste(simulated.screen("feed", random.Random(0)).crop((0, 0, 180, 160)))
    screen.save(buffer := io.BytesIO(), "PNG")
    request = {"samples": [sample(screenshot=buffer.getvalue())], "explain": True}
    (heatmap,) = detect(local, **request).heatmaps
    heat = np.reshape(heatmap.values, (heatmap.side, heatmap.side))
    assert heat.max() == 1 and heat[:3].mean() > 2 * heat[4:].mean()


def test_the_authors_demo_runs_and_is_explained(home, fused, public_data, tmp_path):
    store.save(fused)
    options = ("--model", f"time-killing:{fused.version}", "--explain", tmp_path / "maps")
    table = rows("time-killing", public_data / "killing-time-demo", *options)
    assert table.height == 72 and table["used_screenshots"].all()
    assert len(list((tmp_path / "maps").glob("U00-*.jpg"))) == 72


@given(
    st.lists(
        st.tuples(
            st.integers(-4_000, 400),
            st.sampled_from(Kind),
            st.sampled_from(["YouTube", "Gboard", "x"]),
        ),
        min_size=1,
    ),
    st.lists(st.lists(st.sampled_from([1, 5, 50]), max_size=4), max_size=4),
)
@settings(max_examples=60)
def test_any_events_and_samples_get_probabilities_and_a_window_that_is_taken_back(
    local, lines, calls
):
    log = encode(events(*((second, kind.name, app) for second, kind, app in lines)))
    window, now = None, 500
    for gaps in calls:
        samples = [sample(now := now + gap, ringer=gap % 4) for gap in gaps]
        response = detect(local, events=log, samples=samples, window=window)
        assert all(0 <= each <= 1 for each in response.moments.probabilities)
        assert len(response.moments.probabilities) == len(samples) or not samples
        window = response.window
