"""The chart's Serve configuration on a local Ray cluster of two nodes, under bounded load.

The tests run in order, on the deployment that the second one makes.
"""

import base64
import os
import shutil
import signal
import threading
import time
from collections import Counter
from contextlib import contextmanager
from dataclasses import replace

import grpc
import polars as pl
import pytest
import yaml
from grpc import StatusCode

import dayloom
from dayloom.events.wire import encode
from dayloom.models import remote, store
from dayloom.runtime import ray_session, registry
from dayloom.serving.security.keys import create_key
from dayloom.simulation.people import simulate
from dayloom.v1.segmentation_pb2 import SegmentRequest, SegmentResponse
from support import free_port, health, misbehave, render, rows, run, serving, wait_for

pytestmark = pytest.mark.ray

[PERSON] = simulate(days=3)
REQUEST = SegmentRequest(events=encode(PERSON)).SerializeToString()


class Deployment:
    def __init__(self, cluster, folder):
        self.cluster, self.folder = cluster, folder
        self.ports = {name: free_port() for name in ("port", "health_port", "metrics_port")}
        self.address = f"localhost:{self.ports['port']}"
        self.key = create_key(
            folder / "keys/keys.json", "test", [*registry.plugins(), "faulty"], 1e6
        )
        self.metadata = [("authorization", f"Bearer {self.key}")]
        (folder / "tls").mkdir()
        for name, content in render()["Secret/dayloom-tls"]["data"].items():
            (folder / "tls" / name).write_bytes(base64.b64decode(content))
        self.ca = folder / "tls/ca.crt"
        self.settings = ["groups.gateway.replicas=1", "data.claimName=c", "models.location=/data"]

    def apply(self, *settings):
        """Do what KubeRay does with the chart, with this machine's paths and ports."""
        from ray.serve.context import _get_global_client
        from ray.serve.schema import ServeDeploySchema

        self.settings += settings
        text = render(*self.settings)["RayService/dayloom"]["spec"]["serveConfigV2"]
        config = yaml.safe_load(text.replace("/etc/dayloom", str(self.folder)))
        local = {"host": "127.0.0.1", "model_source": str(self.folder), "hang_seconds": 8}
        config["applications"][0]["args"] |= self.ports | local
        _get_global_client().deploy_apps(ServeDeploySchema(**config))

    def settle(self):
        from ray import serve

        def running():
            application = serve.status().applications["dayloom"]
            assert application.status != "DEPLOY_FAILED", application.message
            states = [each.status for each in application.deployments.values()]
            return application.status == "RUNNING" and set(states) == {"HEALTHY"}

        wait_for(running, 300)

    def channel(self):
        return grpc.secure_channel(self.address, grpc.ssl_channel_credentials(self.ca.read_bytes()))

    def replicas(self, plugin):
        from ray.serve.context import _get_global_client

        deployments = _get_global_client().get_serve_details()["applications"]["dayloom"][
            "deployments"
        ]
        return [each for each in deployments[plugin]["replicas"] if each["state"] == "RUNNING"]

    def segment(self, channel):
        call = channel.unary_unary("/dayloom.v1.SegmentationService/Segment")
        answer = call.future(REQUEST, metadata=self.metadata, timeout=90)
        return (
            SegmentResponse.FromString(answer.result()).model.version
            if answer.code() == StatusCode.OK
            else answer.code()
        )

    @contextmanager
    def load(self, call=None, callers=4):
        """Counts outcomes while callers call, for at most three minutes."""
        outcomes, stop, deadline = Counter(), threading.Event(), time.monotonic() + 180

        def keep_calling():
            while not stop.wait(0.02) and time.monotonic() < deadline:
                outcomes.update([(call or self.segment)(channel)])

        with self.channel() as channel:
            threads = [threading.Thread(target=keep_calling) for _ in range(callers)]
            for thread in threads:
                thread.start()
            try:
                wait_for(lambda: outcomes.total() > 10)
                yield outcomes
                answered = outcomes.total()
                wait_for(lambda: outcomes.total() > answered + 20, 120)
            finally:
                stop.set()
                for thread in threads:
                    thread.join()


def failures(outcomes):
    return {outcome for outcome in outcomes if isinstance(outcome, StatusCode)}


@pytest.fixture(scope="module")
def deployment(tmp_path_factory, outside_plugins):
    with pytest.MonkeyPatch.context() as patch:
        for name, value in (ray_session.ENVIRONMENT | outside_plugins).items():
            patch.setenv(name, value)
        import ray
        from ray import serve
        from ray._private.node import Node
        from ray.cluster_utils import Cluster

        patch.setattr(Node, "start_api_server", lambda *_, **__: None)
        head = {"num_cpus": 0, "resources": {"gateway": 1}, "include_dashboard": False}
        cluster = Cluster(initialize_head=True, connect=True, head_node_args=head)
        try:
            cluster.add_node(num_cpus=2)
            serve.start(proxy_location="Disabled")
            yield Deployment(cluster, tmp_path_factory.mktemp("cluster"))
        finally:
            ray.shutdown()
            cluster.shutdown()


def test_commands_run_on_an_existing_cluster(deployment, simulated_log, tmp_path):
    address = deployment.cluster.address
    expected = rows("tasks", simulated_log)
    with serving("--ray-address", address, "--plugin", "segmentation") as server:
        assert rows("tasks", simulated_log, "--server", server.address).equals(expected)
    run("batch", "segmentation", simulated_log, tmp_path / "out", "--ray-address", address)
    assert (
        pl.read_parquet(tmp_path / "out/*.parquet")
        .sort("user", maintain_order=True)
        .equals(expected)
    )


def test_every_plugin_answers_through_the_rendered_configuration(deployment, small_models):
    shutil.copytree(small_models.folder, deployment.folder, dirs_exist_ok=True)
    settings = ["plugins.faulty.maxReplicas=3", "plugins.segmentation.minReplicas=2"]
    settings += ["plugins.segmentation.cpus=1"]  # The head has none, so it runs on the worker.
    settings += [f"plugins.{name}.enabled=true" for name in registry.plugins()]
    settings += [f"plugins.{name}.version={each}" for name, each in small_models.versions.items()]
    deployment.apply(*settings, "pluginDefaults.maxReplicas=2", "pluginDefaults.cpus=0")
    deployment.settle()

    assert health(f"127.0.0.1:{deployment.ports['health_port']}") == "SERVING"
    with dayloom.Client(deployment.address, key=deployment.key, ca=deployment.ca) as client:
        for plugin in registry.plugins().values():
            files = small_models.examples.get(plugin.name)
            data, options = (list(files.data), files.options) if files else (PERSON, {})
            assert client.run(next(iter(plugin.commands)), data, **options).table.height


def test_changing_a_models_version_fails_no_call(deployment):
    remote.publish(
        replace(store.resolve(registry.plugin("segmentation")), version="v2"),
        str(deployment.folder),
    )
    with deployment.load() as outcomes:
        deployment.apply("plugins.segmentation.version=v2")
        wait_for(lambda: "v2" in outcomes)
        deployment.settle()
    assert len(outcomes) == 2
    assert not failures(outcomes)


def test_killing_a_replica_fails_no_call(deployment):
    with deployment.load() as outcomes:
        os.kill(deployment.replicas("segmentation")[0]["pid"], signal.SIGKILL)
        time.sleep(3)
    assert not failures(outcomes)


def test_load_adds_replicas_and_they_take_traffic(deployment):
    def slow_call(channel):
        call = misbehave(channel, "sleep 0.05", metadata=deployment.metadata)
        return call.result() if call.code() == StatusCode.OK else call.code()

    with deployment.load(slow_call, callers=24) as outcomes:
        wait_for(lambda: len(outcomes) == 3, 150)
    assert not failures(outcomes)


def test_a_call_that_crashes_its_worker_is_retried_once_and_alone(deployment, tmp_path):
    with deployment.channel() as channel:
        orders = ["sleep 0.01"] * 10 + [f"crash {tmp_path / 'attempts'}"] + ["sleep 0.01"] * 10
        calls = [misbehave(channel, order, metadata=deployment.metadata) for order in orders]
        codes = [call.code() for call in calls]
    assert codes == [StatusCode.OK] * 10 + [StatusCode.UNAVAILABLE] + [StatusCode.OK] * 10
    assert (tmp_path / "attempts").read_text() == "xx"


def test_a_replica_that_hangs_fails_its_health_check_and_is_replaced(deployment):
    wait_for(lambda: len(deployment.replicas("faulty")) == 3, 120)
    before = {each["pid"] for each in deployment.replicas("faulty")}
    with deployment.channel() as channel:
        stuck = misbehave(channel, "sleep 600", metadata=deployment.metadata, timeout=2)
        assert stuck.code() == StatusCode.DEADLINE_EXCEEDED
    probe = f"127.0.0.1:{deployment.ports['health_port']}"
    wait_for(lambda: health(probe, "faulty.v1.FaultyService") == "NOT_SERVING")
    assert health(probe, "dayloom.v1.UsageService") == "SERVING"
    wait_for(lambda: before - {each["pid"] for each in deployment.replicas("faulty")})


def test_losing_the_worker_node_gives_only_retryable_errors_and_heals(deployment):
    [worker] = deployment.cluster.worker_nodes
    assert {each["node_id"] for each in deployment.replicas("segmentation")} == {worker.node_id}
    with deployment.load() as outcomes:
        deployment.cluster.remove_node(worker, allow_graceful=False)
        deployment.cluster.add_node(num_cpus=2)  # As KubeRay replaces a lost pod.

        def healed():
            nodes = [each["node_id"] for each in deployment.replicas("segmentation")]
            return len(nodes) == 2 and worker.node_id not in nodes

        wait_for(healed, 170)
    assert failures(outcomes) <= {StatusCode.UNAVAILABLE}
    with deployment.channel() as channel:
        assert deployment.segment(channel) == "v2"
