"""Finds where Whisper stops transcribing and starts to invent, or to echo itself or its prompt."""

from collections.abc import Sequence

from disfl_stream.acoustic.words import Word, word_key

LONGEST_PHRASE = 12
MOST_WORD_REPEATS = 12  # An account number can hold a long run of zeros.
MOST_PHRASE_REPEATS = 4
SHORTEST_WORD_S = 0.07  # on average, over a phrase said for the third time
LEAKED_WORDS = 5
RUSHED_WORDS = 8
RUSHED_S = 0.7  # Nobody says that many words in this time.


def count_sound(recent: Sequence[Word], words: Sequence[Word], prompt: str) -> int:
    """How many of `words` come before a loop, a leak or a rush. A loop keeps its first round."""
    everything = [*recent, *words]
    keys = [word.key for word in everything]
    loops = (_loop_start(everything, keys, period, len(recent)) for period in range(1, LONGEST_PHRASE + 1))
    return max(min(_leak_start(keys, prompt), len(recent) + _rush_start(words), *loops) - len(recent), 0)


def _loop_start(words: Sequence[Word], keys: Sequence[str], period: int, first_new: int) -> int:
    echoed = 0
    for index in range(period, len(keys)):
        echoed = echoed + 1 if keys[index] == keys[index - period] else 0
        rounds = 1 + echoed // period
        if rounds < 3 or index < first_new:
            continue
        phrase = slice(index + 1 - period, index + 1)
        most = MOST_WORD_REPEATS if len(set(keys[phrase])) == 1 else MOST_PHRASE_REPEATS
        spoken_s = sum((word.end or 0.0) - (word.start or 0.0) for word in words[phrase])
        if rounds > most or spoken_s < SHORTEST_WORD_S * period:
            return index + 1 - echoed
    return len(keys)


def _rush_start(words: Sequence[Word]) -> int:
    """Invented words have no audio of their own, so the alignment crowds them together."""
    for index, (first, last) in enumerate(zip(words, words[RUSHED_WORDS - 1 :], strict=False)):
        if (last.end or 0.0) - (first.start or 0.0) < RUSHED_S:
            return index
    return len(words)


def _leak_start(keys: Sequence[str], prompt: str) -> int:
    prompted = [word_key(text) for text in prompt.split()]
    runs = {tuple(prompted[at : at + LEAKED_WORDS]) for at in range(len(prompted) - LEAKED_WORDS + 1)}
    return next((at for at in range(len(keys)) if tuple(keys[at : at + LEAKED_WORDS]) in runs), len(keys))
