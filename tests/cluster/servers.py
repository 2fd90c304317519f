"""Real servers that run beside the cluster, as processes of the tests."""

import json
import os
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

import psycopg
import pytest

from cluster.release import eventually
from support import CHART, free_port, tool


def host():
    """This machine's address, as pods see it."""
    address = os.environ.get("DAYLOOM_TEST_HOST")
    if not address:
        pytest.skip("set DAYLOOM_TEST_HOST to the address at which pods reach this machine")
    return address


def accepts_connections(port, address="127.0.0.1"):
    with suppress(OSError), socket.create_connection((address, port), timeout=5):
        return True
    return False


@contextmanager
def running(*command, env=None, user=None):
    quiet = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL}
    env = os.environ | (env or {})
    with subprocess.Popen(list(map(str, command)), env=env, user=user, cwd="/", **quiet) as process:
        try:
            yield
        finally:
            process.send_signal(signal.SIGINT)


@contextmanager
def postgresql():
    """Its URL. PostgreSQL refuses to run as root, so there it runs as nobody."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    programs = (debian[-1] if debian else Path(tool("initdb"))).parent
    user = "nobody" if os.geteuid() == 0 else None
    password, port = secrets.token_hex(8), free_port()
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)
        data, password_file = Path(folder, "data"), Path(folder, "password")
        password_file.write_text(password)
        initdb = [
            programs / "initdb",
            "--no-sync",
            "-U",
            "dayloom",
            "--pwfile",
            password_file,
            data,
        ]
        subprocess.run(initdb, user=user, cwd="/", check=True, capture_output=True)
        (data / "pg_hba.conf").write_text("host all all all scram-sha-256\n")
        url = f"postgresql://dayloom:{password}@{host()}:{port}/postgres"

        def is_up():
            with suppress(psycopg.OperationalError), psycopg.connect(url):
                return True

        options = ["-h", host(), "-p", port, "-k", folder, "--log-min-messages=panic"]
        with running(programs / "postgres", "-D", data, *options, user=user):
            eventually(is_up)
            yield url


@contextmanager
def object_store(folder):
    """The options of a URL for MinIO, and credentials that reach only bucket/ours."""
    port, root_password, password = free_port(), secrets.token_hex(8), secrets.token_hex(8)
    address = f"{host()}:{port}"
    objects = {
        "Effect": "Allow",
        "Action": ["s3:GetObject", "s3:PutObject", "s3:DeleteObject"],
        "Resource": ["arn:aws:s3:::bucket/ours/*"],
    }
    listing = {
        "Effect": "Allow",
        "Action": ["s3:ListBucket"],
        "Resource": ["arn:aws:s3:::bucket"],
        "Condition": {"StringLike": {"s3:prefix": ["ours/*"]}},
    }
    policy = folder / "policy.json"
    policy.write_text(json.dumps({"Version": "2012-10-17", "Statement": [objects, listing]}))
    env = {
        "MINIO_ROOT_USER": "root",
        "MINIO_ROOT_PASSWORD": root_password,
        "MINIO_UPDATE": "off",
        "MINIO_BROWSER": "off",
        "MC_CONFIG_DIR": str(folder / "mc"),
        "MC_HOST_store": f"http://root:{root_password}@{address}",
    }

    def mc(*arguments):
        command = [tool("mc"), *arguments]
        return subprocess.run(command, env=os.environ | env, capture_output=True).returncode == 0

    options = ["--quiet", "--certs-dir", folder / "certs", "--address", address]
    with running(tool("minio"), "server", *options, folder / "objects", env=env):
        eventually(lambda: mc("mb", "store/bucket"))
        assert mc("admin", "user", "add", "store", "limited", password)
        assert mc("admin", "policy", "create", "store", "ours", policy)
        assert mc("admin", "policy", "attach", "store", "ours", "--user", "limited")
        credentials = {"AWS_ACCESS_KEY_ID": "limited", "AWS_SECRET_ACCESS_KEY": password}
        yield f"?endpoint_override={address}&scheme=http&region=us-east-1", credentials


@contextmanager
def pushgateway():
    port = free_port()
    address = f"{host()}:{port}"
    options = [f"--web.listen-address={address}", "--persistence.file=", "--log.level=error"]
    with running(tool("prometheus-pushgateway"), *options):
        eventually(lambda: accepts_connections(port, host()))
        yield address


@contextmanager
def prometheus(targets, folder):
    """A function that calls its API. It has the chart's alert rules."""
    port = free_port()
    config = {
        "global": {"scrape_interval": "2s", "evaluation_interval": "2s"},
        "rule_files": [str(CHART / "files/alerts.yaml")],
        "scrape_configs": [{"job_name": "dayloom", "static_configs": [{"targets": targets}]}],
    }
    (folder / "prometheus.json").write_text(json.dumps(config))

    def call(endpoint, **parameters):
        url = f"http://127.0.0.1:{port}/api/v1/{endpoint}?{urlencode(parameters)}"
        with suppress(OSError), build_opener(ProxyHandler({})).open(url) as response:
            return json.load(response)["data"]

    with running(
        tool("prometheus"),
        f"--config.file={folder / 'prometheus.json'}",
        f"--storage.tsdb.path={folder / 'series'}",
        f"--web.listen-address=127.0.0.1:{port}",
        "--log.level=error",
    ):
        eventually(lambda: call("rules"))
        yield call
