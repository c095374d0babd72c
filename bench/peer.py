"""WhisperLiveKit, in an environment of its own that borrows this one's torch and faster-whisper."""

import site
import subprocess
import sysconfig
import venv
from pathlib import Path
from typing import Any

from bench.scoring import Timeline
from bench.speech import save, say
from disfl_stream.acoustic.whisper.checkpoint import cache_folder, find_checkpoint
from disfl_stream.acoustic.whisper.loading import ctranslate2_folder

VERSION = "0.2.26"
HEALTH = "/health"
TRIED_OPTIONS = ("", "--frame-threshold 10", "--frame-threshold 10 --audio-max-len 8")
BEST_OPTIONS = TRIED_OPTIONS[0]
_NEEDS = ("fastapi", "uvicorn", "tiktoken", "python-multipart")


class WhisperLiveKit:
    """Its lines are final, and its buffer is a draft."""

    goodbye: str | bytes = b""

    def read(self, message: dict[str, Any], now: float, timeline: Timeline) -> bool:
        if "lines" in message:
            timeline.caption = " ".join(line["text"] or "" for line in message["lines"])
            settled = timeline.caption.split()
            timeline.update(now, 0, settled + message["buffer_transcription"].split(), len(settled))
        return message.get("type") == "ready_to_stop"


def command(model: str, options: str) -> list[object]:
    folder = cache_folder() / f"whisperlivekit-{VERSION}"
    python = _install(folder)
    checkpoint = find_checkpoint(model)
    decoder = folder / model  # It knows an English-only model by its folder's name.
    if not decoder.exists():
        decoder.symlink_to(checkpoint.folder, target_is_directory=True)
    read_heads = (
        f"from whisperlivekit.whisper import _ALIGNMENT_HEADS as heads; print(heads[{model!r}].decode())"
    )
    heads = subprocess.check_output([python, "-c", read_heads], text=True).strip()
    warm_up = save(folder / "warm-up.wav", say("This sentence warms the model up."))
    return [
        *(python, "-m", "whisperlivekit.basic_server", "--host", "127.0.0.1", "--lan", "en", "--pcm-input"),
        *("--warmup-file", warm_up, "--model", model, "--backend", "faster-whisper"),
        *("--encoder-model-path", ctranslate2_folder(checkpoint), "--decoder-model-path", decoder),
        f"--custom-alignment-heads={heads}",
        *options.split(),
    ]


def _install(folder: Path) -> Path:
    paths = sysconfig.get_paths("venv", {"base": str(folder), "platbase": str(folder)})
    python, packages = Path(paths["scripts"]) / "python", Path(paths["purelib"])
    if not (packages / "whisperlivekit").exists():
        venv.create(folder, symlinks=True)
        (packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
        # Its own requirements would fetch a CUDA build of torch.
        for wanted in (_NEEDS, ("--no-deps", f"whisperlivekit=={VERSION}")):
            subprocess.run([python, "-m", "pip", "install", "--quiet", *wanted], check=True)
    return python
