import numpy as np
import pytest

from dayloom.errors import InputError
from dayloom.events.data import Data
from dayloom_time_killing.features.recordings import read_recordings
from dayloom_time_killing.features.samples import COLUMNS

CLEAN = """user,time,event,app,battery,volume_music,movement,wifi_available,screenshot,killing_time
a,2024-05-06T12:00:00Z,app_open,YouTube,,,,,,
a,2024-05-06T12:00:05Z,sample,,80,0.25,on_foot,1,shots/1.jpg,1
a,2024-05-06T12:00:10Z,sample,,,0.5,still,0,,0
"""


def read(folder, *texts, **options):
    files = [folder / f"{number}.csv" for number in range(len(texts))]
    for file, text in zip(files, texts, strict=True):
        file.write_text(text)
    return read_recordings(Data(files, **options))


def test_a_table_as_people_type_it_reads_as_the_clean_one(tmp_path):
    typed = """Week 1

User;Time;Event;App;Battery;Volume Music;Movement;WiFi Available;Screenshot;Killing Time
a;2024-05-06 12:00:10Z;Sample;;-9999;50%;STILL;no;;No
a;2024-05-06 12:00:00Z;App Open;YouTube;;;;;;
a;2024-05-06 12:00:05Z;Sample;;80 %;0,25;On foot;TRUE;shots\\1.jpg;yes
a;2024-05-06 12:00:05Z;Sample;;80 %;0,25;On foot;TRUE;shots\\1.jpg;yes
"""
    clean, messy = (read(tmp_path, text)[1]["a"] for text in (CLEAN, typed))
    np.testing.assert_equal(tuple(messy), tuple(clean))
    assert clean.samples.state[0, COLUMNS.index("movement")] == 2
    assert clean.screenshots == [str(tmp_path / "shots/1.jpg"), None]
    assert clean.labels.tolist() == [1, 0]


@pytest.mark.parametrize(
    ("good", "bad", "cause"),
    [
        (",80,", ",180,", "row 3: battery '180' is not a number from 0 to 100"),
        ("on_foot", "flying", "row 3: movement 'flying' is not one of still"),
        ("jpg,1", "jpg,maybe", "row 3: killing_time 'maybe' is not 1 or 0"),
    ],
)
def test_a_bad_cell_is_named_and_fails_only_its_person(tmp_path, good, bad, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, CLEAN.replace(good, bad))
    log, recordings = read(tmp_path, CLEAN.replace(good, bad), CLEAN.replace("\na,", "\nb,"))
    assert list(recordings) == list(log.people) == ["b"] and cause in log.failures["a"]


def test_labels_beside_a_plain_log_are_on_the_persons_clock(tmp_path):
    log = "time,app,duration\n2024-05-06T12:00:00Z,YouTube,25\n"
    spans = "start,end,killing_time\n2024-05-06 13:00:04,2024-05-06 13:00:10,1\n"
    points = "user,time,killing_time\nme,2024-05-06 13:00:21,0\n"
    points += "someone else,2024-05-06 13:00:00,0\n"
    log, recordings = read(tmp_path, log, spans, points, time_zone="Europe/London")
    assert "match no one in the log" in log.notes[-1]
    assert "row 3" in log.notes[-1]
    np.testing.assert_equal(recordings["me"].labels, [np.nan, 1, 1, np.nan, 0, np.nan])


def test_the_authors_table_reads_with_its_screenshots(public_data):
    _, recordings = read_recordings(Data(public_data / "killing-time-demo"))
    recording = recordings["U00"]
    assert (
        len(recording.labels) == 72 and recording.labels.sum() == 47 and all(recording.screenshots)
    )
    assert (recording.samples.state[:, COLUMNS.index("battery")] == 100).all()
