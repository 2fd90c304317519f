"""A revoked key stops working, and a server that cannot be sure of its keys refuses calls."""

import json
import os
import resource
import shutil
import stat
from contextlib import contextmanager

import grpc
import pytest
from grpc import StatusCode

from dayloom.errors import AccessError, InputError, UnavailableError
from dayloom.serving.dispatcher import open_keyring
from dayloom.serving.security import keyring as keyring_module
from dayloom.serving.security.keyring import Keyring
from dayloom.serving.security.keys import create_key, read_keys, revoke_key
from dayloom.serving.settings import Settings
from support import free_port, health, metrics_page, run, serving, wait_for

NOBODY = 65534
USAGE = "/dayloom.v1.UsageService/CountUsage"


def new_key(path, name, rate=1_000):
    return f"Bearer {create_key(path, name, scopes=['usage'], calls_per_second=rate)}"


@pytest.fixture
def clock(monkeypatch):
    """The keyring's time, which a test moves on."""

    class Clock:
        now = 0.0

        def monotonic(self):
            return self.now

    monkeypatch.setattr(keyring_module, "time", Clock())
    return keyring_module.time


@contextmanager
def unreadable(folder):
    user = os.geteuid()
    folder.chmod(0)
    os.seteuid(user or NOBODY)  # Root reads anything.
    try:
        yield
    finally:
        os.seteuid(user)
        folder.chmod(0o700)


@pytest.mark.parametrize("link", [os.symlink, os.link])
@pytest.mark.parametrize("revoked_at", ["file", "link"])
def test_a_revocation_reaches_every_name_of_the_file(tmp_path, link, revoked_at):
    new_key(tmp_path / "file", "acme")
    new_key(tmp_path / "file", "other")
    link(tmp_path / "file", tmp_path / "link")
    revoke_key(tmp_path / revoked_at, "acme")
    for name in ("file", "link"):
        assert [key.name for key in read_keys(tmp_path / name)] == ["other"]


def test_an_edit_keeps_the_files_owner_and_mode(tmp_path):
    path = tmp_path / "keys.json"
    new_key(path, "acme")
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    owner = os.geteuid() or NOBODY
    os.chown(path, owner, -1)
    path.chmod(0o640)
    revoke_key(path, "acme")
    assert (path.stat().st_uid, stat.S_IMODE(path.stat().st_mode)) == (owner, 0o640)


def test_a_full_disk_loses_no_key(tmp_path):
    path = tmp_path / "keys.json"
    new_key(path, "acme")
    room = path.stat().st_size + 20

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    full = {"preexec_fn": limit_file_size, "env": {"PYTHONDONTWRITEBYTECODE": "1"}}
    failed = run("keys", "create", "other", "--keys-file", path, status=2, **full)
    assert "cannot be written" in failed.stderr
    assert [key.name for key in read_keys(path)] == ["acme"]


def test_unreadable_keys_are_trusted_briefly_and_followed_again_afterwards(home, clock):
    path = home / "keys.json"
    acme, other = new_key(path, "acme"), new_key(path, "other")
    keyring = Keyring(path, required=False)
    with unreadable(home):
        clock.now = 2
        assert keyring.identify(acme).name == "acme"
        clock.now = 6
        with pytest.raises(UnavailableError, match="cannot read its API keys"):
            keyring.identify(acme)
    revoke_key(path, "acme")
    clock.now = 7
    assert keyring.identify(other).name == "other"
    with pytest.raises(AccessError):
        keyring.identify(acme)


@pytest.mark.parametrize("made_by", ["the command", "copying"])
def test_a_server_does_not_start_open_after_its_keys_are_lost(home, tmp_path, made_by):
    assert not open_keyring(Settings()).required
    if made_by == "the command":
        new_key(home / "keys.json", "acme")
    else:
        new_key(tmp_path / "keys.json", "acme")
        home.mkdir()
        shutil.copy(tmp_path / "keys.json", home)
        open_keyring(Settings())
    (home / "keys.json").unlink()
    with pytest.raises(InputError, match=r"are gone.*keys\.lock"):
        open_keyring(Settings())
    (home / "keys.lock").unlink()
    assert not open_keyring(Settings()).required


def test_a_server_behind_a_proxy_needs_keys_on_loopback_too(home):
    with pytest.raises(InputError, match="behind a proxy needs API keys"):
        open_keyring(Settings(tls_ends_at_proxy=True))


def test_refusals_name_their_key_and_a_server_without_its_keys_says_so(home):
    path, port = home / "keys.json", free_port()
    slow, steady = new_key(path, "slow", rate=0.001), new_key(path, "steady", rate=1)
    policy = {
        "maxAttempts": 3,
        "initialBackoff": "0.001s",
        "maxBackoff": "0.001s",
        "backoffMultiplier": 1,
        "retryableStatusCodes": ["RESOURCE_EXHAUSTED"],
    }
    config = json.dumps({"methodConfig": [{"name": [{}], "retryPolicy": policy}]})
    with (
        serving("--plugin", "usage,routines", "--metrics-port", port) as server,
        grpc.insecure_channel(server.address) as channel,
        grpc.insecure_channel(server.address, [("grpc.service_config", config)]) as retrying,
    ):

        def call(key, method=USAGE, through=channel):
            return through.unary_unary(method).future(b"", metadata=[("authorization", key)])

        assert call(slow).code() == StatusCode.OK
        trailers = dict(call(slow).trailing_metadata())
        assert 900 < int(trailers["retry-after"]) <= 1_000
        assert 900_000 < int(trailers["grpc-retry-pushback-ms"]) <= 1_000_000
        call(slow, "/dayloom.v1.RoutinesService/MineRoutines").code()
        for code in ("RESOURCE_EXHAUSTED", "PERMISSION_DENIED"):
            assert f'code="{code}",key="slow"' in metrics_page(port)
        # Its own back-off would spend every attempt long before the key has earned a call.
        assert [call(steady, through=retrying).code() for _ in range(2)] == [StatusCode.OK] * 2

        stored = path.read_bytes()
        path.write_text("{")
        wait_for(lambda: health(server.address) == "NOT_SERVING", seconds=20)
        assert call(steady).code() == StatusCode.UNAVAILABLE
        assert "refusing every call" in server.log()
        path.write_bytes(stored)
        wait_for(lambda: health(server.address) == "SERVING")
        assert call(steady).code() == StatusCode.OK
