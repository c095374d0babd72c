"""A stand-in for the paper's Brill tagger."""

from collections import Counter, defaultdict
from collections.abc import Iterable

_ENDING_LETTERS = 2


class PartsOfSpeech:
    """Each word's commonest part of speech, or a guess from its ending.

    Words seen once are guessed too, so that a CRF trains on the mistakes that it will meet. They alone
    teach the guesses: counted over all words, "-es" would be an article, and a new noun after "les" a slip.
    """

    def __init__(self, tagged: Iterable[tuple[str, str]]) -> None:
        by_word: dict[str, Counter[str]] = defaultdict(Counter)
        for key, tag in tagged:
            by_word[key][tag] += 1
        by_ending: dict[str, Counter[str]] = defaultdict(Counter)
        for key, tags in by_word.items():
            if tags.total() == 1:
                by_ending[key[-_ENDING_LETTERS:]] += tags
                by_ending[""] += tags
        self._by_word, self._by_ending = _commonest(by_word), _commonest(by_ending)

    def __call__(self, key: str) -> str | None:
        return (
            self._by_word.get(key) or self._by_ending.get(key[-_ENDING_LETTERS:]) or self._by_ending.get("")
        )


def _commonest(counts: dict[str, Counter[str]]) -> dict[str, str]:
    return {name: tags.most_common(1)[0][0] for name, tags in counts.items() if tags.total() > 1}
