"""An endless mixture of training windows, cut at any word as a live stream cuts them."""

import random
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass

from disfl_stream.acoustic.errors import InputError
from disfl_stream.models.features import Window, describe, ending_after, spoken_words
from disfl_stream.models.lexicon import Lexicon
from disfl_stream.models.roles import Role
from disfl_stream.models.tagging import WINDOW_WORDS
from disfl_stream.models.training.chance import draw
from disfl_stream.models.training.transcripts import Token, Transcript
from disfl_stream.models.training.views import View, blur_times, invent_times, show

SPEECH_VIEWS = {View.BARE: 0.55, View.RECOGNISED: 0.4, View.WRITTEN: 0.05}
TEXT_VIEWS = {View.BARE: 0.35, View.RECOGNISED: 0.3, View.WRITTEN: 0.35}

_SHORTEST_WINDOW = 12
_WHOLE_CHANCE = 0.7  # that a short transcript is seen to its end, and not as a prefix
_NEXT_WORD_SHOWN_S = 0.3
_LONGEST_WAIT_S = 2.5


@dataclass(frozen=True, slots=True)
class Source:
    """`read` gives one pass over its transcripts. `share` is its part of the words trained on."""

    name: str
    read: Callable[[random.Random], Sequence[Transcript]]
    share: float
    views: dict[View, float]
    timed_share: float = 0.5
    dull_share: float = 1.0  # how many of the windows without a reparandum are used
    is_segmented: bool = False  # into units, each of which is shown whole and as it is


@dataclass(frozen=True, slots=True)
class Example:
    window: Window
    tokens: list[Token]  # one for each word of the window


def examples(
    sources: Sequence[Source], groups: Collection[str], lexicon: Lexicon, rng: random.Random
) -> Iterator[Example]:
    streams = [_endless(source, groups, lexicon, rng) for source in sources]
    words = [0] * len(sources)
    while True:
        behind = min(range(len(sources)), key=lambda index: words[index] / sources[index].share)
        example = next(streams[behind])
        words[behind] += len(example.tokens)
        yield example


def _endless(
    source: Source, groups: Collection[str], lexicon: Lexicon, rng: random.Random
) -> Iterator[Example]:
    while True:
        cuts = [(one, cut) for one in source.read(rng) for cut in _cuts(one, source.is_segmented, rng)]
        if not any(spoken_words([token.word() for token in tokens], lexicon) for tokens, _ in cuts):
            raise InputError(f"The source {source.name!r} has no words to train on.")
        rng.shuffle(cuts)
        for transcript, cut in cuts:
            tokens = transcript[cut.start : cut.stop]
            is_dull = not any(token.role.is_reparandum and not token.is_fragment for token in tokens)
            if is_dull and rng.random() > source.dull_share:
                continue
            silence = None
            if not source.is_segmented:
                view = draw(source.views, rng)
                silence = _silence_after(transcript, cut.stop, rng)
                if view is not View.TRANSCRIBER:
                    tokens = _with_times(tokens, rng.random() < source.timed_share, lexicon, rng)
                tokens = show(tokens, view, silence is not None, lexicon, rng)
            if spoken := spoken_words([token.word() for token in tokens], lexicon):
                window = describe(spoken, ending_after(silence), groups)
                yield Example(window, [tokens[entry.index] for entry in spoken])


def _cuts(transcript: Transcript, is_unit: bool, rng: random.Random) -> Iterator[range]:
    count = len(transcript)
    if count <= WINDOW_WORDS:
        yield range(count if is_unit or rng.random() < _WHOLE_CHANCE else rng.randint(1, count))
        return
    start = 0
    while start < count:
        stop = min(start + rng.randint(_SHORTEST_WINDOW, WINDOW_WORDS), count)
        if rng.random() < 0.3:
            ends = (at for at in range(stop, start, -1) if transcript[at - 1].text[-1] in ".?!")
            stop = next(ends, stop)
        yield range(start, stop)
        start = stop


def _silence_after(transcript: Transcript, stop: int, rng: random.Random) -> float | None:
    """How long a listener may have waited for the next word; `None` if the text may as well end here."""
    last = transcript[stop - 1]
    following = transcript[stop] if stop < len(transcript) else None
    is_finished = following is None or (last.text[-1] in ".?!" and last.role in (Role.FLUENT, Role.REPAIR))
    if is_finished and rng.random() < 0.6:
        return None
    if following is not None and following.end is not None and last.end is not None:
        return rng.uniform(0, min(following.end - last.end + _NEXT_WORD_SHOWN_S, _LONGEST_WAIT_S))
    halts = is_finished or (following is not None and following.role is not last.role)
    return rng.uniform(0, _LONGEST_WAIT_S if rng.random() < (0.6 if halts else 0.1) else 0.7)


def _with_times(tokens: Transcript, is_timed: bool, lexicon: Lexicon, rng: random.Random) -> Transcript:
    if not is_timed:
        return [token._replace(start=None, end=None, prosody=None) for token in tokens]
    if any(token.start is None for token in tokens):
        return invent_times(tokens, lexicon, rng)
    return blur_times(tokens, rng) if rng.random() < 0.5 else tokens
