"""Accuracy from audio, through the live loop but without waiting for the clock."""

import time
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
from faster_whisper import WhisperModel

from bench.clips import CONDITIONS, OFFSETS_S, Clip
from bench.scoring import Figures, accuracy, errors, matches
from bench.speech import VOICES, say, silence
from bench.tagging import workplace_sentences
from disfl_stream import Captioner
from disfl_stream.acoustic.samples import Floats
from disfl_stream.acoustic.whisper.checkpoint import find_checkpoint
from disfl_stream.acoustic.whisper.loading import ctranslate2_folder
from disfl_stream.acoustic.words import word_key

Words = list[dict[str, Any]]

_PIECE = 960
_NEAR_S = 0.4
_KEPT_AT_DEFAULT = (None, "tidy")


def hear(samples: Floats, **options: Any) -> Words:
    captioner = Captioner(tagger="span-gcn", **options)
    words: Words = []
    pieces = (samples[offset : offset + _PIECE] for offset in range(0, len(samples), _PIECE))
    for event in [*(event for piece in pieces for event in captioner.feed(piece)), *captioner.finish()]:
        if event["type"] == "words":
            words[event["from"] :] = event["words"]
    return words


def text_of(words: Words, cleaned: bool = False) -> str:
    return " ".join(word["text"] for word in words if not cleaned or word["removed_from"] in _KEPT_AT_DEFAULT)


def reference_model(model: str) -> WhisperModel:
    return WhisperModel(str(ctranslate2_folder(find_checkpoint(model))), device="cpu", compute_type="int8")


def transcribe(whisper: WhisperModel, samples: Floats) -> str:
    segments, _ = whisper.transcribe(samples, language="en", word_timestamps=True, vad_filter=True)
    return " ".join(segment.text for segment in segments)


def measure_accuracy(clips: Sequence[Clip], model: str) -> Figures:
    """Live, on files, and whole-file faster-whisper, each over three offsets."""
    runs = [clip.delayed(offset) for clip in clips for offset in OFFSETS_S]
    whisper = reference_model(model)
    whole = [transcribe(whisper, run.samples) for run in runs]
    figures = {"whole_file": accuracy(runs, whole, whole)}
    for name, is_live in (("recorded", False), ("live", True)):
        heard = [hear(run.samples, model=model, live=is_live) for run in runs]
        verbatim = [text_of(words) for words in heard]
        figures[name] = accuracy(runs, verbatim, [text_of(words, cleaned=True) for words in heard])
    # The normaliser drops fillers, so text that is not cleaned scores as a filler list would.
    figures["live_with_a_filler_list"] = accuracy(runs, verbatim, verbatim)
    figures["fillers_written_per_100_words"] = round(
        100
        * sum(word["label"] == "filler" for words in heard for word in words)
        / sum(len(run.words) for run in runs),
        1,
    )
    written = [
        run.words[said].label
        for run, words in zip(runs, heard, strict=True)
        for said, _ in matches(run, [word["text"] for word in words])
    ]
    for label in ("filler", "reparandum"):
        spoken = sum(word.label == label for run in runs for word in run.words)
        figures[f"{label}_let_through"] = {"spoken": spoken, "written": written.count(label)}
    return figures


def measure_sizes(clips: Sequence[Clip], models: Sequence[str], language: str = "en") -> Figures:
    figures: Figures = {}
    for model in models:
        hear(silence(1), model=model, language=language)
        for condition, degrade in CONDITIONS.items():
            runs = [replace(clip, samples=degrade(clip.samples)) for clip in clips]
            began = time.process_time()
            texts = [text_of(hear(run.samples, model=model, language=language)) for run in runs]
            cpu = round((time.process_time() - began) / sum(run.seconds for run in runs), 3)
            figures[f"{model} {condition}"] = {"cpu": cpu, **accuracy(runs, texts, texts)["word_error_rate"]}
    return figures


def measure_filled_pauses(clips: Sequence[Clip]) -> Figures:
    """Of the fillers that Whisper leaves out, those that the detector finds; and its alarms near none."""
    dropped = found = false_alarms = heard = 0
    for clip in clips:
        words = hear(clip.samples, prosody=True)
        fillers = [word.end or 0.0 for word in clip.words if word.label == "filler"]
        written = [word["end"] for word in words if word["label"] == "filler"]
        # An alarm is on the word after the pause, so the pause ends between that word and the one before.
        alarms = [
            (before["start"], word["start"] + _NEAR_S)
            for before, word in pairwise(words)
            if word["prosody"]["after_filled_pause"]
        ]
        missing = [end for end in fillers if all(abs(end - other) > _NEAR_S for other in written)]
        dropped, heard = dropped + len(missing), heard + len(words)
        found += sum(any(start <= end <= stop for start, stop in alarms) for end in missing)
        false_alarms += sum(not any(start <= end <= stop for end in fillers) for start, stop in alarms)
    return {"dropped": dropped, "found": found, "false_alarms": false_alarms, "words": heard}


def measure_fluent(clips: Sequence[Clip]) -> Figures:
    """Words of fluent reading that Whisper got right and cleaning removed."""
    removed = []
    for clip in clips:
        words = hear(clip.samples)
        right = (words[index] for _, index in matches(clip, [word["text"] for word in words]))
        removed += [word["text"] for word in right if word["removed_from"] not in _KEPT_AT_DEFAULT]
    total = sum(len(clip.words) for clip in clips)
    return {"words": total, "removed": removed, "per_1000": round(1000 * len(removed) / total, 1)}


def measure_workplace() -> Figures:
    """The disfluent test sentences, synthesised and captioned live."""
    pairs = [(spoken, meant) for spoken, meant in workplace_sentences() if spoken != meant]
    gone = exact = 0
    for number, (spoken, meant) in enumerate(pairs):
        caption = text_of(
            hear(np.concatenate([silence(0.3), say(spoken, VOICES[number % len(VOICES)]), silence(0.6)])),
            cleaned=True,
        )
        got, wanted, said = (list(map(word_key, text.split())) for text in (caption, meant, spoken))
        # A misheard reparandum that stays must not count as gone, so the caption may be no longer than meant.
        is_short = errors(caption or "x", "")[1] <= errors(meant, "")[1]
        gone += is_short and all(
            got.count(key) <= wanted.count(key) for key in said if said.count(key) > wanted.count(key)
        )
        exact += errors(meant, caption)[0] == 0
    return {"sentences": len(pairs), "lost_their_reparandum": gone, "word_for_word_right": exact}
