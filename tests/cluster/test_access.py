"""From an empty cluster to a first call, and who may call."""

import pytest

from cluster.release import documented, eventually
from cluster.servers import running

pytestmark = pytest.mark.essential


def test_the_docs_lead_to_a_first_call(release):
    assert "Succeeded" in release.installation_output
    forwarding, calling = documented("Make a first call")
    log = release.folder / "forwarding.log"
    log.touch()
    with running("bash", "-c", f"exec > '{log}'; exec {forwarding}", env=release.env):
        eventually(lambda: "Forwarding from" in log.read_text())
        assert "screen_seconds" in release.shell(calling)


def test_a_rollback_neither_restores_a_revoked_key_nor_loses_a_new_one(release):
    def comes_to_say(words, *, key):
        def says_so():
            release.sync_secrets()
            return words in release.ask("usage /tmp/log.csv", key=key)

        return eventually(says_so)

    revoked = release.follow("Issue a key").split()[0]
    assert comes_to_say("answered", key=revoked)
    release.upgrade("monitoring.dashboard=false")
    release.follow("Revoke a key")
    issued = release.follow("Issue a key").split()[0]
    keys = release.secret("dayloom-keys", "keys.json")
    release.upgrade("monitoring.dashboard=true")

    release.helm("rollback", "dayloom")
    assert release.secret("dayloom-keys", "keys.json") == keys
    assert comes_to_say("answered", key=issued)
    assert comes_to_say("valid API key", key=revoked)
