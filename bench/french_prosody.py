"""Whether pitch and energy, measured on real audio, change what the French tagger removes."""

from collections.abc import Sequence
from dataclasses import replace

from bench.clips import Clip
from bench.recognition import hear
from bench.scoring import Figures, matches
from disfl_stream.acoustic.prosody import ProsodyMeter
from disfl_stream.acoustic.samples import to_samples
from disfl_stream.acoustic.words import Word
from disfl_stream.models.labels import Label
from disfl_stream.models.loading import load_tagger

_TAKEN_BACK = (Label.REPARANDUM, Label.EDIT)

Decisions = list[tuple[str, bool]]  # each word's reference label, and whether it was removed


def measure(clips: Sequence[Clip]) -> Figures:
    return {
        name: _compare(*([pair for clip in clips for pair in decide(clip, flag)] for flag in (False, True)))
        for name, decide in (("reference_words", _on_reference_words), ("recognised_words", _on_captions))
    }


def _on_reference_words(clip: Clip, with_prosody: bool) -> Decisions:
    words = [Word(said.text, said.start, said.end) for said in clip.words]
    if with_prosody:
        meter = ProsodyMeter()
        for index, word in enumerate(words):
            samples = clip.samples[to_samples(word.start or 0.0) : to_samples(word.end or 0.0)]
            words[index] = replace(word, prosody=meter.measure(word.key, samples, None))
    tags = load_tagger("auto", "fr").tag(words)
    return [(said.label, tag.label in _TAKEN_BACK) for said, tag in zip(clip.words, tags, strict=True)]


def _on_captions(clip: Clip, with_prosody: bool) -> Decisions:
    """Only the words that Whisper got right have a label."""
    words = hear(clip.samples, language="fr", prosody=with_prosody)
    return [
        (
            clip.words[said].label,
            words[heard]["label"] in _TAKEN_BACK and words[heard]["removed_from"] is not None,
        )
        for said, heard in matches(clip, [word["text"] for word in words])
    ]


def _compare(plain: Decisions, voiced: Decisions) -> Figures:
    figures: Figures = {
        "words": len(plain),
        "reparandum_words": sum(label == Label.REPARANDUM for label, _ in plain),
        "decisions_changed": sum(one != two for one, two in zip(plain, voiced, strict=True)),
    }
    for name, decisions in (("without_prosody", plain), ("with_prosody", voiced)):
        removed = [label for label, is_gone in decisions if is_gone]
        right = sum(label in _TAKEN_BACK for label in removed)
        figures[name] = {"rightly_removed": right, "wrongly_removed": len(removed) - right}
    return figures
