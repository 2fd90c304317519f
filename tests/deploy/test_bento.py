import json
import os
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

from google.protobuf.json_format import MessageToDict

import dayloom
from dayloom.events.wire import encode
from dayloom.serving.security.keys import create_key
from dayloom.simulation.people import simulate
from support import ROOT, free_port, wait_for

BENTOML = Path(sys.executable).with_name("bentoml")


def test_the_bento_builds_and_serves_json_under_the_same_keys(home, tmp_path):
    env = os.environ | {"BENTOML_HOME": str(tmp_path / "bentoml"), "BENTOML_DO_NOT_TRACK": "True"}
    env["DAYLOOM_JOURNAL"] = str(tmp_path / "journal.db")
    project = tmp_path / "project"
    subprocess.run(
        [sys.executable, "-m", "build", "-w", "-n", "-o", project / "dist", ROOT], check=True
    )
    for name in ("bentofile.yaml", "constraints.txt"):
        shutil.copy(ROOT / name, project)
    subprocess.run([BENTOML, "build"], cwd=project, env=env, check=True)

    key = create_key(home / "keys.json", "acme", ["segmentation", "journal"], 100)
    port = free_port()
    slow = create_key(home / "keys.json", "slow", ["segmentation"], 0.001)

    def post(path, body, key=key):
        headers = {"authorization": f"Bearer {key}", "content-type": "application/json"}
        request = Request(f"http://127.0.0.1:{port}/{path}", json.dumps(body).encode(), headers)
        try:
            return 200, json.load(build_opener(ProxyHandler({})).open(request, timeout=120))
        except HTTPError as error:
            return error.code, json.load(error)

    def first_answer():
        assert server.poll() is None
        with suppress(OSError):
            return post(segment, body)

    [person] = simulate(days=1)
    segment, body = (
        "dayloom.v1.SegmentationService/Segment",
        {"events": MessageToDict(encode(person))},
    )
    command = [BENTOML, "serve", "dayloom:latest", "--host", "127.0.0.1", "--port", str(port)]
    with subprocess.Popen(command, env=env, cwd=tmp_path) as server:
        try:
            status, answer = wait_for(first_answer, 240)
            assert status == 200
            assert (
                list(map(int, answer["uses"]["taskIds"]))
                == dayloom.Local().tasks(person).table["task"].to_list()
            )
            appended = post("dayloom.v1.JournalService/AppendEvents", body | {"personId": "ann"})
            assert appended[0] == 200
            assert post(segment, {"events": {"person": {"id": "ann"}}})[1]["uses"] == answer["uses"]
            assert post(segment, body, key="wrong")[0] == 401
            assert post("dayloom.v1.UsageService/CountUsage", body)[0] == 403
            assert [post(segment, body, key=slow)[0] for _ in range(2)] == [200, 429]
            status, refusal = post(segment, {"events": {"apps": 5, "PRIVATE": 1}})
            assert (status, refusal["code"]) == (400, "INVALID_ARGUMENT")
            assert "PRIVATE" not in refusal["message"]
            status, refusal = post(segment, {"events": {"utcOffsets": [{}] * 3_000_000}})
            assert (status, "objects and lists" in refusal["message"]) == (429, True)
            assert post(segment, {"events": {"apps": ["a" * 900] * 500}})[0] == 200

            (home / "keys.json").write_text("{")
            wait_for(lambda: post(segment, {})[0] == 503, seconds=20)
        finally:
            server.terminate()
