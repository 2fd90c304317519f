"""A Ray that Dayloom starts keeps to loopback, and asks nothing of the outside."""

import json
import subprocess
import sys

import pytest

from support import ROOT

# Runs in a network namespace of its own, whose counters then see only this server.
OBSERVER = """
import json, time
from pathlib import Path
import psutil, dayloom
from support import events, serving

with serving("--ray", "--plugin", "usage") as server:
    dayloom.Client(server.address).usage(events((0, "app_open", "a")))
    time.sleep(5)
    listeners = [each.laddr.ip for each in psutil.net_connections() if each.status == "LISTEN"]
    family = psutil.Process(server.process.pid).children(recursive=True)
names, counts = (line.split() for line in Path("/proc/net/snmp").read_text().splitlines()[:2])
ipv6 = Path("/proc/net/snmp6")
counters = dict(zip(names, counts))
counters.update(map(str.split, ipv6.read_text().splitlines() if ipv6.exists() else []))
unroutable = sum(int(count) for name, count in counters.items() if name.endswith("OutNoRoutes"))
left = psutil.wait_procs(family, 20)[1]
left = [each.name() for each in left if each.status() != "zombie"]
print(json.dumps([listeners, unroutable, left, server.process.returncode]))
"""


@pytest.mark.ray
def test_local_ray_listens_on_loopback_and_sends_nothing_elsewhere():
    command = [ROOT / "scripts/isolate", sys.executable, "-c", OBSERVER]
    listeners, unroutable, left, status = json.loads(
        subprocess.check_output(command, cwd=ROOT / "tests")
    )
    assert len(listeners) > 5
    assert set(listeners) <= {"127.0.0.1", "::ffff:127.0.0.1", "::1"}
    assert unroutable == 0
    assert (left, status) == ([], 0)
