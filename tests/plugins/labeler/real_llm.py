"""The labeler against a real llama-server. scripts/test-llm installs it and runs this file.

The model is too small to label well, so this checks the protocol and not the labels.
"""

import socket
import subprocess
from urllib.request import urlopen

import pytest

from dayloom_labeler.vocabulary import standardise
from support import ROOT, rows, wait_for

TOOLS = ROOT / ".tools"
PATTERNS = (
    "com.whatsapp/.Conversation > com.whatsapp/.HomeActivity",
    "com.fsck.k9/.activity.MessageList > com.fsck.k9/.activity.MessageCompose",
    "org.mozilla.firefox/.HomeActivity > org.mozilla.firefox/.BrowserActivity",
)


@pytest.fixture(scope="module")
def endpoint():
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [TOOLS / "llama/bin/llama-server", "--model", TOOLS / "smollm2-360m-instruct.gguf"]
    command += ["--host", "127.0.0.1", "--port", str(port), "--api-key", "right-key"]
    command += ["--ctx-size", "4096", "--parallel", "1", "--threads", "1"]
    with (TOOLS / "llama-server.log").open("w") as log:
        server = subprocess.Popen(command, stdout=log, stderr=log)

    def healthy():
        assert server.poll() is None, (TOOLS / "llama-server.log").read_text()
        try:
            return urlopen(f"http://127.0.0.1:{port}/health").status == 200
        except OSError:
            return False

    try:
        wait_for(healthy, 120)
        yield {
            "DAYLOOM_LLM_URL": f"http://127.0.0.1:{port}/v1",
            "DAYLOOM_LLM_MODEL": "smollm2",
            "DAYLOOM_LLM_KEY": "right-key",
            "DAYLOOM_LLM_TIMEOUT_SECONDS": "400",
        }
    finally:
        server.terminate()
        server.wait()


@pytest.fixture
def patterns(tmp_path, home):
    path = tmp_path / "patterns.csv"
    path.write_text("\n".join(["pattern", *PATTERNS]))
    return path


def test_the_model_answers_in_the_schema_and_is_then_cached(endpoint, patterns):
    labelled = rows("label", patterns, env=endpoint)
    print(*labelled.rows(), sep="\n")
    by_llm = labelled.filter(source="llm")
    assert by_llm.height >= 1
    assert all(standardise(label) == label for label in labelled["label"])

    # The server would refuse this key, so only the cache can give these again.
    again = rows("label", patterns, env=endpoint | {"DAYLOOM_LLM_KEY": "wrong-key"})
    assert again.filter(source="llm")["label"].equals(by_llm["label"])


@pytest.mark.parametrize(
    ("setting", "reason"),
    [
        ({"DAYLOOM_LLM_KEY": "wrong-key"}, "status 401"),
        ({"DAYLOOM_LLM_TOKENS_PER_PATTERN": "2", "DAYLOOM_LLM_BATCH_SIZE": "3"}, "cut short"),
    ],
)
def test_a_fault_falls_back_to_the_rules(endpoint, patterns, setting, reason):
    labelled = rows("label", patterns, env=endpoint | setting)
    assert set(labelled["source"]) == {"rules"}
    assert labelled["fallback_reason"].str.contains(reason).all()
