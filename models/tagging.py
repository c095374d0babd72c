"""A tagger made of a model: windows in, one decoder out."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from disfl_stream.acoustic.words import Seconds, Word
from disfl_stream.models.decoding import decode
from disfl_stream.models.description import Description
from disfl_stream.models.features import CLOSED, OPEN, Spoken, Window, describe, ending_after, spoken_words
from disfl_stream.models.labels import Label, Tag
from disfl_stream.models.lexicon import lexicon_for
from disfl_stream.models.roles import Candidate, Model, Role, Scores

WINDOW_WORDS = 52
_BEHIND_WORDS = 8
_AHEAD_WORDS = 18
_WINDOWS_AT_ONCE = 64


class ModelTagger:
    reason: str | None = None

    def __init__(self, model: Model, description: Description) -> None:
        self._model = model
        self._description = description
        self.language = description.language
        self._lexicon = lexicon_for(description.language)
        self._last: tuple[Window, Scores] | None = None

    @property
    def name(self) -> str:
        return self._description.name

    def tag(self, words: Sequence[Word], silence: Seconds | None = None) -> list[Tag]:
        spoken = spoken_words(words, self._lexicon)
        ending = ending_after(silence)
        if not 0 < len(spoken) <= WINDOW_WORDS:
            return self._decode(words, spoken, self.score([spoken], ending)[0], ending)
        # A live window is asked about again and again, mostly with nothing new in it.
        window = describe(spoken, ending, self._description.features)
        if self._last is None or self._last[0] != window:
            self._last = window, self._model.score([window])[0]
        return self._decode(words, spoken, self._last[1], ending)

    def tag_all(self, passages: Sequence[Sequence[Word]]) -> list[list[Tag]]:
        spoken = [spoken_words(words, self._lexicon) for words in passages]
        return list(map(self._decode, passages, spoken, self.score(spoken)))

    def score(self, passages: Sequence[Sequence[Spoken]], ending: int = CLOSED) -> list[Scores]:
        """Each word's scores, from the window in which it has context on both sides."""
        roles = [np.empty((len(spoken), len(Role)), np.float32) for spoken in passages]
        candidates: dict[int, list[Candidate]] = {}
        cuts = ((number, *cut) for number, spoken in enumerate(passages) for cut in _cuts(len(spoken)))
        while batch := list(islice(cuts, _WINDOWS_AT_ONCE)):
            windows = [
                describe(
                    passages[number][seen.start : seen.stop],
                    ending if seen.stop == len(passages[number]) else OPEN,
                    self._description.features,
                )
                for number, seen, _ in batch
            ]
            for (number, seen, kept), scores in zip(batch, self._model.score(windows), strict=True):
                shift = seen.start
                roles[number][kept.start : kept.stop] = scores.roles[kept.start - shift : kept.stop - shift]
                if scores.candidates is not None:
                    candidates.setdefault(number, []).extend(
                        Candidate(p, start + shift, stop + shift)
                        for p, start, stop in scores.candidates
                        if start + shift in kept
                    )
        return [Scores(table, candidates.get(number)) for number, table in enumerate(roles)]

    def _decode(
        self, words: Sequence[Word], spoken: Sequence[Spoken], scores: Scores, ending: int = CLOSED
    ) -> list[Tag]:
        return decode(words, spoken, scores, self._lexicon, self._description.thresholds, ending)


class PassThrough:
    """For a language without a tagger, where even "um" may be a word."""

    name = "none"
    language = "und"  # undetermined, in ISO 639

    def __init__(self, reason: str) -> None:
        self.reason = reason

    def tag(self, words: Sequence[Word], silence: Seconds | None = None) -> list[Tag]:
        return [Tag(Label.FLUENT, 1.0, safe=True)] * len(words)

    def tag_all(self, passages: Sequence[Sequence[Word]]) -> list[list[Tag]]:
        return [self.tag(words) for words in passages]


def _cuts(count: int) -> Iterator[tuple[range, range]]:
    """Overlapping windows over `count` words, each with the part of it whose scores are used."""
    done = 0
    while done < count:
        start = max(done - _BEHIND_WORDS, 0)
        stop = min(start + WINDOW_WORDS, count)
        kept = range(done, count if stop == count else stop - _AHEAD_WORDS)
        yield range(start, stop), kept
        done = kept.stop
