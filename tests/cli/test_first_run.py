"""What happens while kernels are not yet in the cache."""

import os
import pty
import subprocess
import sys
from contextlib import suppress

KERNELS = """
from dayloom.kernels import kernel

@kernel
def _twice(number):
    return 2 * number

@kernel
def four_times(number):
    return _twice(_twice(number))
"""
COMMAND = """
import joblib, psutil, kernels
from dayloom.cli.compiling import working

joblib.cpu_count = lambda: 2
with working("sums", plugins=["usage"]) as show:
    show("adding")
    answers = kernels.four_times(3), kernels.four_times(0.25)
    children = len(psutil.Process().children())
print(*answers, children, len(psutil.Process().children()))
"""


def python(folder, code, **streams):
    return subprocess.run([sys.executable, "-c", code], cwd=folder, text=True, **streams)


def test_a_first_run_shows_its_compiling_and_leaves_no_process(tmp_path):
    (tmp_path / "kernels.py").write_text(KERNELS)
    ours, theirs = pty.openpty()
    terminal = os.environ | {"TERM": "xterm", "COLUMNS": "100"}
    command = [sys.executable, "-c", COMMAND]
    shown = b""
    with subprocess.Popen(
        command, cwd=tmp_path, env=terminal, stdout=subprocess.PIPE, stderr=theirs, text=True
    ) as first:
        os.close(theirs)
        with os.fdopen(ours, "rb", buffering=0) as screen, suppress(OSError):  # At its end.
            while chunk := screen.read(1 << 16):
                shown += chunk
        assert first.stdout.read() == "12 1.0 1 0\n"
    assert b"sums: adding; compiling code" in shown

    second = python(tmp_path, COMMAND, capture_output=True)
    assert (second.stdout, second.stderr) == ("12 1.0 0 0\n", "")


def test_a_spare_core_reaches_a_plugins_kernels_through_an_uncompiled_timeline():
    code = (
        "from dayloom.cli.precompile import precompile; precompile(['segmentation']);"
        "from dayloom.events.timeline.sessions import find_restarts;"
        "from dayloom_segmentation.linking import link;"
        "print(hasattr(find_restarts.compiled, 'signatures'), len(link.compiled.signatures))"
    )
    assert python(None, code, capture_output=True).stdout == "False 1\n"
