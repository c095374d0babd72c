"""Downloading and converting the speech model, from a mock hub that serves the real Whisper tiny."""

import hashlib
import json
import os
import subprocess
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from bench.speech import save, say
from disfl_stream.acoustic.errors import ModelError
from disfl_stream.acoustic.whisper import loading
from disfl_stream.acoustic.whisper.checkpoint import Checkpoint, find_checkpoint
from tests.support import COMMAND, PATIENCE_S, SENTENCE, run

WEIGHTS = "model.safetensors"
NAMES = ("config.json", "generation_config.json", "tokenizer.json", WEIGHTS)
COMMIT = "a" * 40


class Hub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Answer)
        self.files = {name: (find_checkpoint("tiny").folder / name).read_bytes() for name in NAMES}
        self.digests = {name: hashlib.sha256(data).hexdigest() for name, data in self.files.items()}
        self.downloads = []
        self.at_halfway = None  # called in place of sending the second half of the weights


class Answer(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.begin(Path(urlsplit(self.path).path).name)

    def do_GET(self):
        hub, name = self.server, Path(urlsplit(self.path).path).name
        body = self.begin(name)
        hub.downloads += [name] * (name in NAMES)
        with suppress(ConnectionError):
            if name == WEIGHTS and hub.at_halfway:
                # The client tries again for as long as it gets anything.
                self.wfile.write(body[: len(body) // 2 if hub.downloads.count(WEIGHTS) == 1 else 0])
                hub.at_halfway()
            else:
                self.wfile.write(body)

    def begin(self, name):
        hub = self.server
        body = hub.files[name] if name in NAMES else self.listing()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("ETag", hub.digests.get(name, "listing"))
        self.send_header("X-Repo-Commit", COMMIT)
        self.end_headers()
        return body

    def listing(self):
        files = [{"rfilename": name, "size": len(data)} for name, data in self.server.files.items()]
        files[-1]["lfs"] = {
            "size": files[-1]["size"],
            "sha256": self.server.digests[WEIGHTS],
            "pointerSize": 1,
        }
        return json.dumps({"id": "openai/whisper-tiny", "sha": COMMIT, "siblings": files}).encode()

    def log_message(self, *_):
        pass


@pytest.fixture
def hub():
    with Hub() as running:
        threading.Thread(target=running.serve_forever, args=[0.01]).start()
        yield running
        running.shutdown()


def test_a_download_that_is_cut_killed_doubled_and_damaged(hub, tmp_path):
    arguments = [save(tmp_path / "speech.wav", say(SENTENCE)), "--model", "tiny", "--tagger", "crf"]
    downloads, cache = tmp_path / "downloads", tmp_path / "cache"
    env = {
        "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}",
        "HF_HUB_CACHE": str(downloads),
        "HF_HUB_DISABLE_PROGRESS_BARS": "1",
        "DISFL_CACHE": str(cache),
    }

    def start():
        return subprocess.Popen(
            [*COMMAND, *arguments], env=os.environ | env, stdout=subprocess.PIPE, text=True
        )

    hub.at_halfway = lambda: None
    cut = run(*arguments, env=env)
    assert (cut.returncode, len(cut.stderr.splitlines())) == (1, 1)
    assert "try again" in cut.stderr

    hub.downloads.clear()
    with start() as killed:
        hub.at_halfway = killed.kill
        assert killed.wait(PATIENCE_S) < 0

    hub.at_halfway = None
    (abandoned := cache / "disfl-draft-killed").mkdir(parents=True)
    os.utime(abandoned, (0, 0))
    for process in [start(), start()]:
        assert "budget report" in process.communicate(timeout=5 * PATIENCE_S)[0]
    assert [folder.name[:4] for folder in cache.iterdir()] == ["onnx"]

    (weights,) = downloads.glob(f"*/snapshots/*/{WEIGHTS}")
    weights.chmod(0o644)
    with weights.open("r+b") as file:
        file.write(bytes(100))
    hub.downloads.clear()
    assert "budget report" in run(*arguments, env=env).stdout
    assert hub.downloads == [WEIGHTS]


@pytest.mark.parametrize(
    "names",
    [
        ["generation_config.json", "model-00001-of-00002.safetensors", "model-00002-of-00002.safetensors"],
        ["model.bin", "vocabulary.txt"],
    ],
)
def test_a_download_is_not_complete_before_its_last_file(tmp_path, names):
    for name in ["config.json", "tokenizer.json", *names]:
        assert not Checkpoint(tmp_path).is_complete
        (tmp_path / name).touch()
    assert Checkpoint(tmp_path).is_complete


def test_a_damaged_conversion_is_made_anew_but_a_users_folder_is_left_alone(tmp_path, monkeypatch):
    monkeypatch.setenv("DISFL_CACHE", str(tmp_path))
    checkpoint = find_checkpoint("tiny")
    weights = loading.ctranslate2_folder(checkpoint) / "model.bin"
    size = weights.stat().st_size
    os.truncate(weights, size // 2)
    with pytest.raises(ModelError, match="Cannot load the model in"):
        loading.load_engine(str(weights.parent), ["en"])
    assert weights.stat().st_size == size // 2
    loading._load_ctranslate2(checkpoint, loading.Runtime())  # as for a GPU
    assert weights.stat().st_size == size
