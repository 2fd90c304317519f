"""The chart, installed as docs/operations.md says, beside a pod that keeps calling it."""

import base64
import json
import os
import re
import secrets
import subprocess
import time
from collections import Counter
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import yaml

from dayloom.models import store
from dayloom.runtime import registry
from support import CHART, DAYLOOM, ROOT, tool

HERE = Path(__file__).parent
ADDRESS = "dayloom.dayloom.svc.cluster.local:50051"
GATEWAYS = "app.kubernetes.io/component=gateway"
SERVING = "app.kubernetes.io/component in (gateway, head, plugins)"
PATIENCE_SECONDS = 600


class Outcome(NamedTuple):
    ended: float
    seconds: float
    client: str
    code: str
    detail: str  # The model's version, or the error's message.

    def was_never_sent(self):
        """A strict client gives up on a call that it starts just as a connection is retired."""
        return self.client == "strict" and "GOAWAY" in self.detail


def eventually(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(2)
    return result


def documented(heading):
    """The blocks of commands under a heading of docs/operations.md."""
    page = (ROOT / "docs/operations.md").read_text()
    [section] = re.findall(rf"^#+ {heading}\n(.*?)^#+ ", page, re.MULTILINE | re.DOTALL)
    return re.findall(r"^```text\n(.*?)^```", section, re.MULTILINE | re.DOTALL)


def bundled_model():
    return store.resolve(registry.plugin("segmentation"))


def is_ready(thing):
    conditions = thing.get("status", {}).get("conditions", ())
    return any(each["type"] == "Ready" and each["status"] == "True" for each in conditions)


class Release:
    def __init__(self, image, folder, *, on_ray):
        self.on_ray = on_ray
        self.repository, _, self.tag = image.rpartition(":")
        self.folder = folder  # Where the operator types commands.
        self.volume = f"dayloom-test-{secrets.token_hex(3)}"
        programs = [DAYLOOM, tool("kubectl"), tool("helm")]
        path = [*(str(Path(each).parent) for each in programs), os.environ["PATH"]]
        self.env = {"PATH": os.pathsep.join(path), "DAYLOOM_HOME": str(folder / "home")}

    def run(self, *command, check=True, input=""):
        done = subprocess.run(
            command,
            input=input,
            cwd=self.folder,
            env=os.environ | self.env,
            capture_output=True,
            text=True,
            timeout=PATIENCE_SECONDS,
        )
        assert not (check and done.returncode), f"{command}\n{done.stdout}{done.stderr}"
        return done.stdout if check else done.stdout + done.stderr

    def shell(self, script):
        return self.run("bash", "-e", "-o", "pipefail", "-c", script)

    def follow(self, heading):
        """Run the commands under a heading of the docs, as they are written."""
        [commands] = documented(heading)
        return self.shell(commands)

    def kubectl(self, *arguments, **options):
        return self.run("kubectl", "--namespace=dayloom", *arguments, **options)

    def helm(self, *arguments):
        return self.run("helm", "--namespace=dayloom", *arguments)

    def get(self, *arguments):
        return json.loads(self.kubectl("get", *arguments, "--output=json"))

    def pods(self, selector=GATEWAYS):
        return self.get("pods", "--selector", selector)["items"]

    def pod_names(self, selector=GATEWAYS):
        return {pod["metadata"]["name"] for pod in self.pods(selector)}

    def metrics(self, pod):
        url = f"http://{pod['status']['podIP']}:9090"
        script = f"from urllib.request import urlopen; print(urlopen('{url}').read().decode())"
        return self.kubectl("exec", "caller", "--", "python", "-c", script, check=False)

    def secret(self, name, entry):
        return base64.b64decode(self.get("secret", name)["data"][entry]).decode()

    def sync_secrets(self):
        """A change to a pod makes the kubelet sync its Secrets now, and not within a minute."""
        for name in self.pod_names():
            self.kubectl("annotate", "pod", name, "--overwrite", f"at={time.time()}", check=False)

    def create(self, name):
        """Create what a file beside this one describes."""
        image = f"{self.repository}:{self.tag}-small"
        text = (HERE / name).read_text().format(volume=self.volume, image=image, address=ADDRESS)
        self.kubectl("create", "--filename=-", input=text)

    def install(self):
        self.create("volume.yaml")
        self.kubectl("wait", "--for=condition=Complete", "job/own-the-volume", "--timeout=5m")
        values = yaml.safe_load((HERE / "values.yaml").read_text())
        values["image"] = {"repository": self.repository, "tag": self.tag}
        (self.folder / "my-values.yaml").write_text(yaml.safe_dump(values))
        for name in ("helm", "k8s"):
            (self.folder / name).symlink_to(ROOT / name)
        self.installation_output = self.follow("On Ray" if self.on_ray else "In the plain mode")
        self.settle()
        self._start_the_caller()

    def _start_the_caller(self):
        self.shell(
            "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=partner"
            " -keyout partner.key -out partners-ca.crt"
        )
        self.kubectl(
            "create", "secret", "tls", "partner", "--cert=partners-ca.crt", "--key=partner.key"
        )
        self.kubectl("create", "configmap", "caller", f"--from-file={HERE / 'caller.py'}")
        self.create("caller.yaml")
        self.kubectl("wait", "--for=condition=Ready", "pod/caller", "--timeout=5m")
        eventually(lambda: self.serves(bundled_model().version))

    def remove(self):
        everything = "deployments,rayservices,rayjobs" if self.has_operator() else "deployments"
        self.kubectl("delete", everything, "--all", check=False)
        self.kubectl("delete", "pods", "--all", "--grace-period=1", check=False)
        self.kubectl("delete", "namespace", "dayloom", check=False)
        self.kubectl("delete", "persistentvolume", self.volume, "--wait=false", check=False)

    def has_operator(self):
        return "rayservices.ray.io" in self.kubectl("get", "customresourcedefinitions")

    def describe(self):
        """What to show when a test fails."""
        logs = ["logs", "--selector", SERVING, "--container=dayloom", "--prefix", "--tail=20"]
        commands = (["get", "pods"], ["events", "--types=Warning"], logs)
        return "\n".join(self.kubectl(*command, check=False) for command in commands)

    def upgrade(self, *settings):
        self.helm("upgrade", "dayloom", CHART, "--reuse-values", f"--set={','.join(settings)}")

    def settle(self):
        """Wait until the pods are what the chart asks for, and no old one is left."""
        if self.on_ray:
            time.sleep(6)  # The operator reports Serve's state only at its next look.
        is_rolled_out = self._ray_is_rolled_out if self.on_ray else self._plain_is_rolled_out
        eventually(lambda: is_rolled_out() and self._pods_are_steady())

    def _pods_are_steady(self):
        pods = self.pods(SERVING)
        return all(is_ready(pod) and "deletionTimestamp" not in pod["metadata"] for pod in pods)

    def _plain_is_rolled_out(self):
        fewest = self.get("hpa", "dayloom")["spec"]["minReplicas"]
        deployment = self.get("deployment", "dayloom")
        wanted, status = deployment["spec"]["replicas"], deployment["status"]
        counts = {status.get(each) for each in ("replicas", "updatedReplicas", "readyReplicas")}
        is_seen = status.get("observedGeneration") == deployment["metadata"]["generation"]
        return is_seen and counts == {wanted} and wanted >= fewest

    def _ray_is_rolled_out(self):
        service = self.get("rayservice", "dayloom")
        status = service.get("status", {})
        is_seen = status.get("observedGeneration") == service["metadata"]["generation"]
        is_pending = status.get("pendingServiceStatus", {}).get("rayClusterName")
        heads = self.pods("app.kubernetes.io/component=head")
        if not is_seen or is_pending or not is_ready(service) or len(heads) != 1:
            return False
        [wanted] = yaml.safe_load(service["spec"]["serveConfigV2"])["applications"]
        found = status["activeServiceStatus"].get("applicationStatuses", {}).get("dayloom", {})
        return (
            found.get("status") == "RUNNING"
            and len(found["serveDeploymentStatuses"]) == len(wanted["deployments"])
            and len(self.pods()) == wanted["deployments"][0]["num_replicas"]
        )

    def in_the_caller(self, script, **options):
        return self.kubectl("exec", "--stdin", "caller", "--", "sh", "-c", script, **options)

    def ask(self, command, *, key='"$DAYLOOM_KEY"', with_certificate=True):
        """What a command prints and then "answered", or its error. It may read /tmp/log.csv."""
        options = f"--server {ADDRESS} --ca /tls/ca.crt"
        if with_certificate:
            options += " --certificate /partner/tls.crt --private-key /partner/tls.key"
        return self.in_the_caller(
            "test -e /tmp/log.csv || dayloom simulate -o /tmp/log.csv 2> /dev/null; "
            f"DAYLOOM_KEY={key} dayloom {command} {options} && echo answered",
            check=False,
        )

    def outcomes(self):
        lines = (line.split("\t") for line in self.kubectl("logs", "caller").splitlines())
        complete = (each for each in lines if len(each) == len(Outcome._fields))
        return [Outcome(float(each[0]), float(each[1]), *each[2:]) for each in complete]

    def serves(self, version):
        """Whether the latest calls were all answered, by this version of the model."""
        latest = [each for each in self.outcomes()[-40:] if not each.was_never_sent()]
        return {(each.code, each.detail) for each in latest} == {("OK", version)}

    @contextmanager
    def failing_no_call(self):
        before = len(self.outcomes())
        yield
        after = len(self.outcomes())
        eventually(lambda: len(self.outcomes()) > after + 20)
        during = self.outcomes()[before:]
        failed = [each for each in during if each.code != "OK"]
        slowest = max(each.seconds for each in during)
        print(f"\n{len(failed)} of {len(during)} calls failed, and the slowest took {slowest} s")
        assert not Counter(each[2:] for each in failed if not each.was_never_sent())
