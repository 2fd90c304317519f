import os
import pty
import re
import subprocess

import polars as pl
import pytest

from dayloom.cli.summary import spell_duration
from dayloom.cli.terminal import render
from support import DAYLOOM

USES = pl.DataFrame(
    {
        "user": "me",
        "time": "2025-05-01T12:00:00.250+01:00",
        "app": ["com.example." + "long" * 30, "[bold]chat\x1b"] * 150,
        "seconds": [4320.0, 5.0] * 150,
        **{f"measure_{number}": 1.5 for number in range(10)},
    }
)


def plain(text):
    return re.sub(r"\x1b\[[0-9;]*m", "", text)


@pytest.mark.parametrize(
    ("seconds", "words"),
    [
        (0.25, "0.2 s"),
        (45, "45 s"),
        (59.7, "1 min"),
        (725, "12 min 5 s"),
        (3599.6, "1 h"),
        (4320, "1 h 12 min"),
        (-90, "-1 min 30 s"),
    ],
)
def test_a_duration_reads_as_words(seconds, words):
    assert spell_duration(seconds) == words


@pytest.mark.parametrize("every_row", [True, False])
@pytest.mark.parametrize("width", [50, 80, 132])
def test_a_long_wide_table_fits_and_says_what_it_left_out(every_row, width, monkeypatch):
    monkeypatch.setenv("COLUMNS", str(width))
    shown = plain(render(USES, for_terminal=True, every_row=every_row))
    assert max(map(len, shown.splitlines())) <= width
    assert shown.startswith("300 rows, from 2025-05-01 to 2025-05-01")
    assert "2025-05-01 12:00:00" in shown
    assert "measure_9" in shown
    assert "\x1b" not in shown
    assert ("270 more rows" in shown) is not every_row


def test_a_pipe_gets_every_row_and_exact_numbers():
    lines = render(USES).splitlines()
    assert len(lines) == 301
    assert "4320.0" in lines[1]


def test_a_command_in_a_terminal_opens_with_a_summary(simulated_log):
    ours, theirs = pty.openpty()
    with subprocess.Popen([DAYLOOM, "usage", simulated_log], stdout=theirs) as command:
        os.close(theirs)
        with os.fdopen(ours) as terminal:
            lines = [terminal.readline() for _ in range(30)]
            assert command.wait(60) == 0
    assert re.match(r"\d+ rows of 6 people, from 2025", lines[0])
    assert re.search(r"most time: \S+ \(\d+ h", "".join(lines))


def test_values_are_spelled_in_their_rows_unit():
    table = pl.DataFrame(
        {
            "value": [4320.0, 1234.0, -1.5, None],
            "low": [45.0, 2.26, 7.999, 60.0],
            "unit": ["seconds", "count", "hour of the day", "seconds"],
        }
    )
    lines = plain(render(table, for_terminal=True)).splitlines()[1:]
    assert [re.split(r"  +", line.strip())[:-1] for line in lines] == [
        ["1 h 12 min", "45 s"],
        ["1,234", "2.3"],
        ["22:30", "08:00"],
        ["1 min"],
    ]
    assert "4320.0" in render(table)
