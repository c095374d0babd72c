"""Rhapsodie: spoken French with word times, and the pitch and intensity of each syllable."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from math import log2
from pathlib import Path
from typing import NamedTuple, TypeVar

from disfl_stream.acoustic.prosody import RunningMean
from disfl_stream.acoustic.words import Prosody, Seconds, expected_duration
from disfl_stream.models.training.corpora.spoken_treebank import (
    Utterance,
    extras,
    read_blocks,
    read_trees,
    read_utterances,
)
from disfl_stream.models.training.corpora.treebank import Sentence
from disfl_stream.models.training.transcripts import Token, Transcript

# A recording that the treebank has in two of its splits belongs to the later one here.
_FILES = {"train": "train", "tune": "dev", "test": "test"}
_Item = TypeVar("_Item")


class Syllable(NamedTuple):
    start: Seconds
    end: Seconds
    phonemes: str
    f0_hz: float  # 0 where it is not voiced
    glide_semitones: float
    energy_db: float


@dataclass(frozen=True, slots=True)
class Side:
    """All that one speaker says in one recording."""

    utterances: list[Utterance]
    tokens: Transcript  # those of the utterances, with their prosody
    syllables: list[list[Syllable]]  # of each token


def read_rhapsodie(folder: Path, split: str) -> list[Side]:
    """The `train`, `tune` or `test` recordings."""
    recordings = _recordings(
        folder, split, lambda path: ((one.notes["sent_id"], one) for one in read_utterances(path))
    )
    sides = []
    for recording, utterances in recordings.items():
        syllables = _read_syllables(folder / "sud_prosody_pauses" / f"{recording}.conllu")
        speakers: dict[str, list[Utterance]] = defaultdict(list)
        for utterance in utterances:
            speakers[utterance.notes.get("speaker", "")].append(utterance)
        sides += [_side(its_own, syllables) for its_own in speakers.values()]
    return sides


def read_rhapsodie_trees(folder: Path, split: str) -> list[list[Sentence]]:
    return list(_recordings(folder, split, read_trees).values())


def _recordings(
    folder: Path, split: str, read: Callable[[Path], Iterable[tuple[str, _Item]]]
) -> dict[str, list[_Item]]:
    """`read` gives each sentence of a file with its id."""
    split_of: dict[str, str] = {}
    recordings: dict[str, list[_Item]] = defaultdict(list)
    for name, file in _FILES.items():
        for sentence_id, sentence in read(folder / "ud" / f"fr_rhapsodie-ud-{file}.conllu"):
            recording = sentence_id.partition("-")[0]
            split_of[recording] = name
            recordings[recording].append(sentence)
    return {recording: found for recording, found in recordings.items() if split_of[recording] == split}


def _read_syllables(path: Path) -> dict[str, list[Syllable]]:
    """By sentence. Only what was measured is read: the fields made by ear give the labels away."""
    return {
        notes["sent_id"]: [
            Syllable(
                _number(fields, "AlignBegin") / 1000,
                _number(fields, "AlignEnd") / 1000,
                fields.get("SylForm", ""),
                _number(fields, "MeanF0"),
                _number(fields, "Semiton"),
                _number(fields, "AvgAmplitude"),
            )
            for fields in (extras(row) for row in rows if "." in row[0])
        ]
        for notes, rows in read_blocks(path)
    }


def _number(fields: dict[str, str], name: str) -> float:
    try:
        return float(fields[name])
    except (KeyError, ValueError):
        return 0.0


def _side(utterances: list[Utterance], by_sentence: dict[str, list[Syllable]]) -> Side:
    utterances = sorted(utterances, key=lambda utterance: utterance.tokens[0].start or 0.0)
    tokens = [token for utterance in utterances for token in utterance.tokens]
    syllables = [
        _syllables_of(token, by_sentence.get(utterance.notes["sent_id"], []))
        for utterance in utterances
        for token in utterance.tokens
    ]
    return Side(utterances, list(_with_prosody(tokens, syllables)), syllables)


def _syllables_of(token: Token, syllables: list[Syllable]) -> list[Syllable]:
    start, end = token.start or 0.0, token.end or 0.0
    return [syllable for syllable in syllables if start <= (syllable.start + syllable.end) / 2 < end]


def _with_prosody(tokens: Transcript, syllables: list[list[Syllable]]) -> Iterator[Token]:
    """As `ProsodyMeter` measures it, but from syllables and not from frames."""
    energy, pitch = RunningMean(), RunningMean()
    for token, its_own in zip(tokens, syllables, strict=True):
        if not its_own or token.start is None or token.end is None:
            yield token
            continue
        duration_s = token.end - token.start
        energy_db = sum(syllable.energy_db for syllable in its_own) / len(its_own)
        contour = [
            12 * log2(syllable.f0_hz) + side * syllable.glide_semitones
            for syllable in its_own
            if syllable.f0_hz > 0
            for side in (-0.5, 0.5)
        ]
        middle = sum(contour) / len(contour) if contour else 0.0
        prosody = Prosody(
            pause_before_s=None,
            pause_after_s=None,
            duration_s=duration_s,
            relative_duration=duration_s / expected_duration(token.key),
            energy_db=energy_db,
            relative_energy_db=energy.compare(energy_db),
            f0_hz=2 ** (middle / 12) if contour else None,
            relative_f0_semitones=pitch.compare(middle) if contour else None,
            f0_range_semitones=max(contour) - min(contour) if contour else None,
            f0_slope_semitones_per_s=(contour[-1] - contour[0]) / duration_s if contour else None,
            formants_hz=None,
        )
        yield token._replace(prosody=prosody)
