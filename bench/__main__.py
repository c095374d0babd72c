"""`python -m bench CLIPS`: measures what the docs publish, and writes it to bench/results."""

import argparse
import json
import os
import platform
from collections.abc import Callable
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as the command does, and before numpy loads

from bench import commands, dutrey, french_prosody, interfaces, live, load, peer, recognition, tagging
from bench import french as french_tagging
from bench.clips import CLEAR, TIMED, TUNING, load_clips
from bench.plot import draw_delays
from bench.reporting import RESULTS, save_figures
from bench.scoring import Figures
from disfl_stream.acoustic.whisper.sizing import CORES


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
    parser.add_argument("clips", type=Path, help="a folder of NAME.flac or .wav, NAME.txt and NAME.words.tsv")
    parser.add_argument("--corpora", type=Path, help="a folder of unpacked corpora, for the tagger's figures")
    parser.add_argument("--only", nargs="+", metavar="PART", help="run these parts alone")
    parser.add_argument("--results", type=Path, default=RESULTS)
    options = parser.parse_args()
    clips = load_clips(options.clips, CLEAR) or load_clips(options.clips)
    if not clips:
        parser.error(f"{options.clips} holds no clip with a reference")

    tuning = load_clips(options.clips, TUNING) or clips[:1]
    french = [clip for folder in options.clips.glob("fr*cid") for clip in load_clips(folder)]

    parts: dict[str, Callable[[], Figures]] = {
        "live": lambda: {"disfl-stream base.en": live.measure_ours(clips, "base.en")},
        "peer": lambda: {
            f"WhisperLiveKit {model}": live.measure_peer(clips, model) for model in ("base.en", "tiny.en")
        },
        "peer-settings": lambda: {
            each or "default": live.measure_peer(tuning, "base.en", each) for each in peer.TRIED_OPTIONS
        },
        "accuracy": lambda: recognition.measure_accuracy(clips, "base.en"),
        "sizes": lambda: recognition.measure_sizes(clips, ("tiny.en", "base.en", "small")),
        "filled-pauses": lambda: recognition.measure_filled_pauses(load_clips(options.clips, TIMED) or clips),
        "french-live": lambda: live.measure_ours([load.meeting(french, 60)], "base", "fr"),
        "french-sizes": lambda: recognition.measure_sizes(french, ("base", "small"), "fr"),
        "french-prosody": lambda: french_prosody.measure(french),
        "fluent": lambda: recognition.measure_fluent(load_clips(options.clips, ("libri", "lj_")) or clips),
        "workplace": recognition.measure_workplace,
        "commands": lambda: commands.measure_commands(clips, french),
        "interfaces": lambda: interfaces.measure_interfaces(clips),
        "speakers": lambda: load.measure_speakers(clips, (4 * CORES, 10 * CORES), 25),
        "overload": lambda: load.measure_speakers(clips, (30 * CORES,), 300),
        "viewers": lambda: load.measure_viewers(clips),
        "long-speech": lambda: load.measure_long_speech(clips),
        "long-words": lambda: load.measure_long_words(clips),
    }
    if not french:
        del parts["french-live"], parts["french-sizes"], parts["french-prosody"]
    if options.corpora:
        parts["tagging-french"] = lambda: french_tagging.measure(options.corpora)
        parts["tagging-dutrey"] = lambda: dutrey.measure(options.corpora)
        parts["tagging"] = lambda: tagging.measure(options.corpora)
    if unknown := set(options.only or ()) - set(parts):
        parser.error(f"unknown part {min(unknown)}: choose from {', '.join(parts)}")

    machine = {"machine": f"{platform.system()} {platform.machine()}"}
    for name in options.only or parts:
        save_figures(options.results, name, parts[name]() | machine)
    compared = [options.results / f"{name}.json" for name in ("live", "peer")]
    if options.results == RESULTS and all(path.exists() for path in compared):
        systems = {
            name: each
            for path in compared
            for name, each in json.loads(path.read_text()).items()
            if name != "machine"
        }
        draw_delays(systems, RESULTS.parents[1] / "docs" / "images" / "delay.png")


main()
