"""A Ray whose private parts have moved is refused before it starts."""

import json
import subprocess
import sys

import pytest

# A process of its own, since Ray reads its settings on import. `ray.init` is replaced throughout.
ATTEMPTS = """
import json, os, sys
from unittest.mock import patch

import pytest

os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
import ray
from ray import serve
from ray._common import tls_utils
from ray._private.node import Node
from ray.serve._private import replica

from dayloom.errors import NotReadyError
from dayloom.runtime import ray_session

changes = {
    "tls_utils": lambda edit: edit.delattr(tls_utils, "add_port_to_grpc_server"),
    "start_api_server": lambda edit: edit.delattr(Node, "start_api_server"),
    "its caller": lambda edit: edit.setattr(Node, "start_head_processes", lambda self: None),
    "replica's import": lambda edit: edit.delattr(replica, "add_port_to_grpc_server"),
    "replica module": lambda edit: edit.setitem(sys.modules, replica.__name__, None),
    "delete": lambda edit: edit.setattr(serve, "delete", lambda name: None),
    "nothing": lambda edit: None,
}
outcomes = {}
for name, change in changes.items():
    with pytest.MonkeyPatch.context() as edit, patch("ray.init") as init, patch("ray.shutdown"):
        change(edit)
        try:
            with ray_session.connected(with_serve=True):
                message = None
        except NotReadyError as error:
            message = str(error)
        outcomes[name] = {"started": init.called, "error": message}
print(json.dumps(outcomes))
"""


@pytest.fixture(scope="module")
def outcomes():
    return json.loads(subprocess.check_output([sys.executable, "-c", ATTEMPTS]))


def test_the_installed_ray_has_every_part(outcomes):
    assert outcomes["nothing"] == {"started": True, "error": None}


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ("tls_utils", "tls_utils:add_port_to_grpc_server"),
        ("start_api_server", "Node.start_api_server"),
        ("its caller", "Node.start_api_server"),
        ("replica's import", "replica:add_port_to_grpc_server"),
        ("replica module", "ray.serve._private.replica"),
        ("delete", "_blocking"),
    ],
)
def test_a_part_that_moved_is_named_and_ray_does_not_start(outcomes, change, named):
    assert not outcomes[change]["started"]
    assert named in outcomes[change]["error"]
