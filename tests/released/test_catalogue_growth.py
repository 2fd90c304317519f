"""Stored models outlive a change to the list of categories."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent

# Other modules read the list on import, so it must grow in a new process, before they load.
GROW_AND_ASK = """
from dayloom.events import categories

categories.APP_CATEGORIES = (categories.OTHER, "podcasts", *categories.APP_CATEGORIES[1:], "pets")
categories.CATEGORIES = categories.APP_CATEGORIES + categories.NON_APP_CATEGORIES

import dayloom
from test_stored_files import CALLS, assert_same_answer, recorded

for name in CALLS:
    assert_same_answer(name)

    # An app in a category that the model never saw is answered too.
    request, released = recorded(name)
    if hasattr(request, "events"):
        request.events.categories[:] = ["pets"] * len(request.events.apps)
        dayloom.Local().call(request, type(released))
"""


def test_stored_models_answer_as_before_once_the_catalogue_has_more_categories(home):
    shutil.copytree(HERE / "format-1/home", home)
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(HERE), str(HERE.parent)])}
    command = [sys.executable, "-c", GROW_AND_ASK]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
