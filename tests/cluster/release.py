"""The chart installed in a namespace of its own, beside a pod that keeps calling it."""

import base64
import json
import secrets
import subprocess
import time
from collections import Counter
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import yaml

from support import CHART, tool

GATEWAYS = "app.kubernetes.io/component=gateway"
OF_THE_CHART = "app.kubernetes.io/part-of=dayloom,app.kubernetes.io/component!=drift"


class Outcome(NamedTuple):
    seconds: float
    code: str
    detail: str  # The model's version, or the error's message.


def eventually(condition, seconds=300):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(2)
    return result


def is_ready(thing):
    conditions = thing.get("status", {}).get("conditions", ())
    return any(each["type"] == "Ready" and each["status"] == "True" for each in conditions)


class Release:
    def __init__(self, image, *, on_ray):
        self.on_ray = on_ray
        self.repository, _, self.tag = image.rpartition(":")
        self.namespace = f"dayloom-test-{secrets.token_hex(3)}"
        self.address = f"dayloom.{self.namespace}.svc.cluster.local:50051"

    def run(self, program, *arguments, check=True, input=None):
        command = [tool(program), "--namespace", self.namespace, *arguments]
        done = subprocess.run(command, input=input, capture_output=True, text=True, timeout=600)
        assert not (check and done.returncode), done.stdout + done.stderr
        return done.stdout if check else done.stdout + done.stderr

    def kubectl(self, *arguments, **options):
        return self.run("kubectl", *arguments, **options)

    def helm(self, *arguments):
        return self.run("helm", *arguments)

    def get(self, *arguments):
        return json.loads(self.kubectl("get", *arguments, "--output=json"))

    def pods(self, selector=GATEWAYS):
        return self.get("pods", "--selector", selector)["items"]

    def metrics(self, pod):
        url = f"http://{pod['status']['podIP']}:9090"
        script = f"from urllib.request import urlopen; print(urlopen('{url}').read().decode())"
        return self.kubectl("exec", "caller", "--", "python", "-c", script)

    def secret(self, name, entry):
        return base64.b64decode(self.get("secret", name)["data"][entry]).decode()

    def create(self, name):
        """Create what a file beside this one describes."""
        text = Path(__file__).with_name(name).read_text()
        image = f"{self.repository}:{self.tag}-small"
        text = text.format(namespace=self.namespace, image=image, address=self.address)
        self.kubectl("create", "--filename=-", input=text)

    def install(self):
        self.kubectl("create", "namespace", self.namespace)
        self.create("volume.yaml")
        self.kubectl("wait", "--for=condition=Complete", "job/own-the-volume", "--timeout=120s")
        self.kubectl(
            "label", "namespace", self.namespace, "pod-security.kubernetes.io/enforce=restricted"
        )
        self.helm(
            "install",
            "dayloom",
            CHART,
            f"--values={Path(__file__).with_name('values.yaml')}",
            f"--set=ray.enabled={json.dumps(self.on_ray)}",
            f"--set-string=image.repository={self.repository},image.tag={self.tag}",
        )
        self.settle()
        script = Path(__file__).with_name("caller.py")
        self.kubectl("create", "configmap", "caller", f"--from-file={script}")
        self.create("caller.yaml")
        self.kubectl("wait", "--for=condition=Ready", "pod/caller", "--timeout=120s")
        eventually(self.outcomes)

    def remove(self):
        self.kubectl("delete", "namespace", self.namespace, "--timeout=180s", check=False)
        self.kubectl("delete", "persistentvolume", self.namespace, "--wait=false", check=False)

    def upgrade(self, *settings):
        self.helm("upgrade", "dayloom", CHART, "--reuse-values", f"--set={','.join(settings)}")

    def settle(self):
        """Wait until the pods are what the chart asks for, and no old one is left."""
        time.sleep(6)  # For the controllers to see the change.
        eventually(lambda: self._is_rolled_out() and self._pods_are_steady(), 420)

    def _pods_are_steady(self):
        pods = self.pods(OF_THE_CHART)
        return all(is_ready(pod) and "deletionTimestamp" not in pod["metadata"] for pod in pods)

    def _is_rolled_out(self):
        if not self.on_ray:
            fewest = self.get("hpa", "dayloom")["spec"]["minReplicas"]
            status = self.get("deployment", "dayloom")["status"]
            counts = {status.get(each) for each in ("replicas", "updatedReplicas", "readyReplicas")}
            return counts == {fewest}
        service = self.get("rayservice", "dayloom")
        if not is_ready(service) or len(self.get("rayclusters")["items"]) != 1:
            return False
        [wanted] = yaml.safe_load(service["spec"]["serveConfigV2"])["applications"]
        found = service["status"]["activeServiceStatus"]["applicationStatuses"]["dayloom"]
        return (
            found["status"] == "RUNNING"
            and len(found["serveDeploymentStatuses"]) == len(wanted["deployments"])
            and len(self.pods()) == wanted["deployments"][0]["num_replicas"]
        )

    def in_the_caller(self, script, **options):
        return self.kubectl("exec", "caller", "--", "sh", "-c", script, **options)

    def ask(self, command, *, key='"$DAYLOOM_KEY"'):
        """What a command prints, or its error, for a simulated log sent to the Service."""
        return self.in_the_caller(
            "test -e /tmp/log.csv || dayloom simulate -o /tmp/log.csv; "
            f"DAYLOOM_KEY={key} dayloom {command} /tmp/log.csv --server {self.address} "
            "--ca /tls/ca.crt > /dev/null && echo answered",
            check=False,
        )

    def outcomes(self):
        lines = (line.split("\t") for line in self.kubectl("logs", "caller").splitlines())
        return [Outcome(float(each[0]), *each[1:]) for each in lines if len(each) == 3]

    def serves(self, version):
        return all(each[1:] == ("OK", version) for each in self.outcomes()[-20:])

    @contextmanager
    def failing_no_call(self):
        before = len(self.outcomes())
        yield
        eventually(lambda: len(self.outcomes()) > before + 20)
        during = self.outcomes()[before:]
        slowest = max(each.seconds for each in during)
        print(f"\n{len(during)} calls, of which the slowest took {slowest} s")
        assert not Counter(each[1:] for each in during if each.code != "OK")
        assert slowest < 10, "a call stalled"
