import base64
import gzip
import json
import os
import re
import shlex
import subprocess

import pytest
import yaml

from dayloom.runtime import ray_session
from dayloom.serving import telemetry
from dayloom.serving.security.keyring import Keyring
from dayloom.serving.settings import Settings
from support import CHART, ROOT, free_port, render, tool, wait_for

EVERYTHING = (
    "data.claimName=shared",
    "models.location=/data/models",
    "drift.location=s3://bucket/drift",
    "groups.gpu.enabled=true",
    "plugins.time-killing.enabled=true,plugins.time-killing.gpus=1,plugins.time-killing.version=v1",
    "tuning.enabled=true,tuning.plugin=time-killing,tuning.data={/data/it's a $(log).csv}",
    "tls.clientCaSecretName=partners,envFromSecrets={llm}",
)


def pods(documents):
    """Every pod template anywhere in the manifests."""
    if isinstance(documents, dict) and "containers" in documents.get("spec", ()):
        yield documents
    elif isinstance(documents, dict | list):
        for part in documents.values() if isinstance(documents, dict) else documents:
            yield from pods(part)


def test_the_chart_lints_and_the_plain_manifests_are_fresh():
    subprocess.run([tool("helm"), "lint", "--strict", CHART], check=True)
    env = os.environ | {"HELM": tool("helm")}
    fresh = subprocess.check_output([ROOT / "scripts/render-manifests"], env=env, text=True)
    assert fresh == (ROOT / "k8s/dayloom.yaml").read_text()


@pytest.mark.parametrize(
    "setting",
    ["replicas=3", "plugins.usage.minReplicas=0", "plugins.usage.gpus=1", "drift.location=/data/d"],
)
def test_wrong_values_are_refused(setting):
    with pytest.raises(subprocess.CalledProcessError):
        render(setting)


def test_every_pod_is_locked_down_and_keeps_ray_quiet():
    templates = list(pods(render(*EVERYTHING)))
    assert len(templates) == 8
    for pod in templates:
        [container] = pod["spec"]["containers"]
        assert pod["spec"]["securityContext"]["runAsNonRoot"]
        assert container["securityContext"]["readOnlyRootFilesystem"]
        assert ray_session.ENVIRONMENT.items() <= {
            (v["name"], v.get("value")) for v in container["env"]
        }
        mounted = {volume["name"] for volume in pod["spec"]["volumes"]}
        assert ("keys" in mounted) == (
            pod["metadata"]["labels"]["app.kubernetes.io/component"] == "gateway"
        )


def test_a_model_version_changes_nothing_that_restarts():
    before, after = (
        render("models.location=s3://m", f"plugins.next-app.version={version}")[
            "RayService/dayloom"
        ]["spec"]
        for version in ("v1", "v2")
    )
    assert before["rayClusterConfig"] == after["rayClusterConfig"]
    assert before["serveConfigV2"].replace('"v1"', '"v2"') == after["serveConfigV2"]
    assert before["rayClusterConfig"]["authOptions"] == {"mode": "token"}
    assert (
        Settings(**yaml.safe_load(after["serveConfigV2"])["applications"][0]["args"]).port == 50051
    )


def test_the_first_key_opens_no_sensitive_plugin(tmp_path):
    rendered = render("plugins.stress.enabled=true")
    (tmp_path / "keys.json").write_bytes(
        base64.b64decode(rendered["Secret/dayloom-keys"]["data"]["keys.json"])
    )
    token = base64.b64decode(rendered["Secret/dayloom-first-key"]["data"]["key"]).decode()
    key = Keyring(tmp_path / "keys.json", required=True).identify(f"Bearer {token}")
    assert "usage" in key.scopes
    assert "stress" not in key.scopes


def test_a_path_stays_one_word_of_the_tuning_command():
    [job] = [each for name, each in render(*EVERYTHING).items() if name.startswith("RayJob/")]
    assert shlex.split(job["spec"]["entrypoint"])[3] == "/data/it's a $(log).csv"


@pytest.mark.parametrize("on_ray", ["true", "false"])
def test_only_gateways_get_the_journals_secrets(on_ray):
    for pod in pods(render(f"ray.enabled={on_ray}", "journal.secretName=events")):
        [container] = pod["spec"]["containers"]
        given = {
            each["name"]: each["valueFrom"]["secretKeyRef"]
            for each in container["env"]
            if each["name"].startswith("DAYLOOM_JOURNAL")
        }
        if pod["metadata"]["labels"]["app.kubernetes.io/component"] == "gateway":
            assert given == {
                "DAYLOOM_JOURNAL": {"name": "events", "key": "url"},
                "DAYLOOM_JOURNAL_SECRET": {"name": "events", "key": "secret"},
            }
        else:
            assert not given


def test_a_stores_options_stay_after_the_reports_path():
    job = render("drift.location=s3://bucket/drift/?scheme=http")["CronJob/dayloom-drift"]
    [pod] = pods(job)
    assert "s3://bucket/drift/reports?scheme=http" in pod["spec"]["containers"][0]["command"]


def test_amounts_are_spelled_as_kuberay_writes_them_back():
    head, gateway, _ = pods(render("groups.head.resources.requests.cpu=0.25")["RayService/dayloom"])
    assert head["spec"]["containers"][0]["resources"]["requests"]["cpu"] == "250m"
    assert gateway["spec"]["containers"][0]["resources"]["requests"]["cpu"] == "1"


def test_on_cilium_the_head_may_reach_the_api_server():
    command = [tool("helm"), "template", "dayloom", CHART, "--api-versions=cilium.io/v2"]
    documents = filter(None, yaml.safe_load_all(subprocess.check_output(command)))
    [policy] = [each["spec"] for each in documents if each["kind"] == "CiliumNetworkPolicy"]
    head, _, _ = pods(render()["RayService/dayloom"])
    assert policy["endpointSelector"]["matchLabels"] == head["metadata"]["labels"]
    assert policy["egress"] == [{"toEntities": ["kube-apiserver"]}]


def test_tuning_trees_holds_no_gpu():
    rendered = render(*EVERYTHING, "tuning.plugin=segmentation,tuning.gpusPerTrial=1")
    [job] = [each for name, each in rendered.items() if name.startswith("RayJob/")]
    assert "nvidia" not in json.dumps(job)


def test_the_tuning_driver_runs_in_the_image_that_has_pytorch():
    [job] = [each for name, each in render(*EVERYTHING).items() if name.startswith("RayJob/")]
    [needed] = json.loads(job["spec"]["entrypointResources"])
    [workers] = job["spec"]["rayClusterSpec"]["workerGroupSpecs"]
    assert needed in json.loads(workers["rayStartParams"]["resources"].strip("'"))
    assert workers["template"]["spec"]["containers"][0]["image"].endswith("-gpu")


@pytest.mark.parametrize(
    ("setting", "workers"), [("env.TZ=UTC", "1"), ("env.DAYLOOM_WORKERS=3", "3")]
)
def test_a_plain_pod_has_one_worker_unless_told_otherwise(setting, workers):
    [pod] = pods(render("ray.enabled=false", setting)["Deployment/dayloom"])
    variables = pod["spec"]["containers"][0]["env"]
    assert [each["value"] for each in variables if each["name"] == "DAYLOOM_WORKERS"] == [workers]


@pytest.mark.parametrize("file", ["dashboard.json", "alerts.yaml"])
def test_the_dashboard_and_alerts_ask_only_for_metrics_that_exist(file):
    from prometheus_client import REGISTRY

    from dayloom.monitoring.reports import as_metrics

    assert telemetry.WAITING
    known = {metric.name for source in (REGISTRY, as_metrics([])) for metric in source.collect()}
    asked = re.findall(r"dayloom_\w+", (CHART / "files" / file).read_text())
    assert {re.sub("_(total|bucket|sum|count)$", "", name) for name in asked} <= known


@pytest.fixture
def kubernetes(tmp_path):
    """Runs kubectl or helm against real etcd and kube-apiserver. No pod ever starts."""
    client, peer, api = (free_port() for _ in range(3))
    key, etcd = tmp_path / "accounts.key", f"http://127.0.0.1:{client}"
    subprocess.run(
        [tool("openssl"), "genrsa", "-out", key, "2048"], check=True, capture_output=True
    )
    (tmp_path / "tokens.csv").write_text("test-token,admin,1,system:masters\n")
    commands = [
        f"{tool('etcd')} --data-dir {tmp_path}/etcd --unsafe-no-fsync --listen-client-urls {etcd}"
        f" --advertise-client-urls {etcd} --listen-peer-urls http://127.0.0.1:{peer}",
        f"{tool('kube-apiserver')} --etcd-servers {etcd} --secure-port {api} --cert-dir {tmp_path}"
        " --bind-address 127.0.0.1 --advertise-address 127.0.0.1 --endpoint-reconciler-type none"
        f" --service-account-key-file {key} --service-account-signing-key-file {key}"
        f" --service-account-issuer test --token-auth-file {tmp_path}/tokens.csv"
        " --disable-admission-plugins ServiceAccount",
    ]
    cluster = {"server": f"https://127.0.0.1:{api}", "insecure-skip-tls-verify": True}
    config = {
        "clusters": [{"name": "test", "cluster": cluster}],
        "users": [{"name": "test", "user": {"token": "test-token"}}],
        "contexts": [
            {"name": "test", "context": {"cluster": "test", "user": "test", "namespace": "dayloom"}}
        ],
        "current-context": "test",
    }
    (tmp_path / "config").write_text(json.dumps(config))

    def call(program, *arguments, check=True, **options):
        env = os.environ | {"KUBECONFIG": str(tmp_path / "config"), "HOME": str(tmp_path)}
        done = subprocess.run(
            [tool(program), *arguments], env=env, capture_output=True, text=True, **options
        )
        assert not (check and done.returncode), done.stderr
        return done.stdout if done.returncode == 0 else None

    servers = [subprocess.Popen(command.split(), stderr=subprocess.DEVNULL) for command in commands]
    try:
        wait_for(lambda: call("kubectl", "get", "--raw", "/readyz", check=False))
        yield call
    finally:
        for server in servers:
            server.kill()
            server.wait()


def test_install_upgrade_and_remove_on_a_real_api_server(kubernetes, public_data):
    for kind in ("rayservices", "rayjobs"):
        definition = gzip.decompress(
            (public_data / f"kuberay/{kind}.yaml.gz").read_bytes()
        ).decode()
        kubernetes("kubectl", "apply", "--server-side", "-f", "-", input=definition)
        wait_for(lambda kind=kind: kubernetes("kubectl", "get", kind, "-o", "json", check=False))
    kubernetes("kubectl", "apply", "-f", ROOT / "k8s/namespace.yaml")
    kubernetes("kubectl", "apply", "--dry-run=server", "-k", ROOT / "k8s")

    def stored(kinds):
        return json.loads(
            kubernetes(
                "kubectl", "get", kinds, "-l", "app.kubernetes.io/part-of=dayloom", "-o", "json"
            )
        )["items"]

    kubernetes("helm", "install", "dayloom", CHART)
    secrets = [secret["data"] for secret in stored("secrets")]
    kubernetes("helm", "upgrade", "dayloom", CHART, *(f"--set={each}" for each in EVERYTHING))
    assert [secret["data"] for secret in stored("secrets")] == secrets
    assert len(secrets) == 3
    assert len(stored("rayservices,rayjobs,cronjobs")) == 3

    # As pods, the templates meet the API's full checks and the restricted Pod Security Standard.
    for template in pods([render(*EVERYTHING), render(), render("ray.enabled=false")]):
        pod = {**template, "apiVersion": "v1", "kind": "Pod", "metadata": {"name": "check"}}
        kubernetes("kubectl", "create", "--dry-run=server", "-f", "-", input=json.dumps(pod))

    kubernetes("helm", "uninstall", "dayloom")
    assert not stored("rayservices,rayjobs,cronjobs,services,configmaps,networkpolicies,pdb")
    assert [secret["data"] for secret in stored("secrets")] == secrets


def test_each_plugin_learns_the_versions_chosen_for_the_others():
    service = render("plugins.segmentation.version=v7", "models.location=s3://models")[
        "RayService/dayloom"
    ]
    [application] = yaml.safe_load(service["spec"]["serveConfigV2"])["applications"]
    configs = {each["name"]: each.get("user_config") for each in application["deployments"]}
    assert configs["segmentation"] == {"version": "v7"}
    assert configs["next-task"] == {"version": "", "others": {"segmentation": "v7"}}
