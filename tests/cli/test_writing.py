"""Writing a result destroys no input, widens no access, and fails without a traceback."""

import os
import resource
import stat
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest
from typer.testing import CliRunner

from dayloom.cli.main import app
from dayloom.cli.output import Output
from dayloom.errors import InputError
from dayloom.files import replacing
from dayloom.locations import write_whole
from support import DAYLOOM, run

LOG = "time,app,duration\n2024-05-06T09:00:00,Maps,60\n2024-05-06T09:05:00,Gmail,30\n"
REPORTS = "date,stress\n2024-05-06,4\n"


def dayloom(command):
    result = CliRunner().invoke(app, command.split(), catch_exceptions=False)
    assert result.exit_code == 0, result.output


def write(path, text):
    with replacing(path) as scratch:
        scratch.write_text(text)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "logs").mkdir()
    (tmp_path / "logs/raw.csv").write_text(LOG)
    (tmp_path / "logs/reports.csv").write_text(REPORTS)
    (tmp_path / "soft.csv").symlink_to("logs/raw.csv")
    (tmp_path / "hard.csv").hardlink_to(tmp_path / "logs/raw.csv")
    return tmp_path


@pytest.mark.parametrize(
    "command",
    [
        "usage logs/raw.csv -o logs/raw.csv",
        "usage logs/raw.csv -o logs/../soft.csv",
        "usage logs/raw.csv -o logs/new/../raw.csv",
        "usage soft.csv -o hard.csv",
        "convert logs -o logs/raw.csv",
        "report logs -o soft.csv",
        "stress logs/raw.csv --reports logs/reports.csv -o logs/reports.csv",
        "usage logs/raw.csv --catalogue logs/reports.csv -o logs/reports.csv",
        "evaluate stress logs -o logs/reports.csv",
    ],
)
def test_an_output_that_is_an_input_is_refused(folder, command):
    with pytest.raises(InputError, match="is an input"):
        dayloom(command)
    assert (folder / "logs/raw.csv").read_text() == LOG
    assert (folder / "logs/reports.csv").read_text() == REPORTS


@pytest.mark.parametrize(
    "command",
    ["usage logs -o logs/usage.csv", "usage logs -o logs/usage.txt", "report logs -o logs/a.html"],
)
def test_an_earlier_result_in_the_input_folder_is_replaced(folder, command):
    output = folder / command.split()[-1]
    dayloom(command)
    first = output.stat().st_ino
    dayloom(command)
    assert output.stat().st_ino != first


def test_replacing_keeps_the_mode_and_never_shows_the_content_to_others(tmp_path):
    path = tmp_path / "private.csv"
    path.touch()
    path.chmod(0o640)
    with replacing(path) as scratch:
        scratch.write_text("new")
        assert stat.S_IMODE(scratch.stat().st_mode) == 0o600
    assert stat.S_IMODE(path.stat().st_mode) == 0o640


def test_replacing_keeps_the_owner(tmp_path):
    path = tmp_path / "theirs.csv"
    path.touch()
    try:
        os.chown(path, 1234, 4321)
    except OSError:
        pytest.skip("only root can give a file away")
    write(path, "new")
    assert (path.stat().st_uid, path.stat().st_gid) == (1234, 4321)


def test_links_are_written_through(folder):
    write(folder / "soft.csv", "new")
    assert (folder / "soft.csv").is_symlink()
    assert (folder / "hard.csv").read_text() == "new"
    (folder / "dangling.csv").symlink_to("later.csv")
    write(folder / "dangling.csv", "new")
    assert (folder / "later.csv").read_text() == "new"


def test_a_locations_file_keeps_its_mode_too(tmp_path):
    (tmp_path / "drift.json").touch(mode=0o600)
    write_whole(str(tmp_path), "drift.json", b"{}")
    assert stat.S_IMODE((tmp_path / "drift.json").stat().st_mode) == 0o600


def test_a_descriptors_name_is_written_through(tmp_path):
    with (tmp_path / "redirected").open("w+") as file:
        write(Path(f"/dev/fd/{file.fileno()}"), "new")
        assert file.read() == "new"


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
@pytest.mark.parametrize("format", ["table", "csv", "json", "jsonl", "parquet"])
def test_a_full_disk_is_named(tmp_path, format):
    (tmp_path / "full").symlink_to("/dev/full")
    with pytest.raises(InputError, match="full cannot be written: No space left"):
        Output(format=format, path=tmp_path / "full").write(pl.DataFrame({"n": range(10_000)}))


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_a_full_standard_output_is_one_line_of_error():
    with Path("/dev/full").open("wb") as full:
        done = subprocess.run([DAYLOOM, "--version"], stdout=full, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (2, b"error: No space left on device\n")


def test_a_home_that_cannot_be_written_is_named(tmp_path):
    (tmp_path / "file").touch()
    done = run("keys", "create", "app", status=2, env={"DAYLOOM_HOME": f"{tmp_path}/file/home"})
    assert "file/home" in done.stderr


@pytest.mark.parametrize("command", ["train", "tune"])
def test_a_model_that_could_not_be_stored_is_not_trained(folder, monkeypatch, command):
    monkeypatch.setenv("DAYLOOM_HOME", "soft.csv/home")
    with pytest.raises(InputError, match="home cannot be written"):
        dayloom(f"{command} segmentation logs")


def test_kernels_run_where_their_cache_cannot_be_written(tmp_path):
    kernel = "from dayloom.kernels import kernel\n@kernel\ndef one(): return 1\n"
    (tmp_path / "fills.py").write_text(kernel)
    (tmp_path / "closed").mkdir()
    (tmp_path / "closed/sealed.py").write_text(kernel)
    (tmp_path / "closed/__pycache__").touch()
    nowhere = str(tmp_path / "fills.py")
    done = subprocess.run(
        [sys.executable, "-Bc", "import fills, closed.sealed as s; print(fills.one() + s.one())"],
        cwd=tmp_path,
        env=os.environ | {"XDG_CACHE_HOME": nowhere, "HOME": nowhere, "NUMBA_CACHE_DIR": ""},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
        capture_output=True,
        text=True,
    )
    assert done.stdout == "2\n", done.stderr
