"""Making a speech corpus's labels consistent before they are trained on. Test labels are never touched."""

from disfl_stream.models.lexicon import Lexicon, word_set
from disfl_stream.models.roles import Role
from disfl_stream.models.training.transcripts import Token, Transcript

_LONGEST_REPEAT = 6
_SAME_BREATH_S = 1.5
_SOMETIMES_MEANT_TWICE = word_set("well that is do good b c d e f g l m p r s t v w x")


def even_out(transcript: Transcript, lexicon: Lexicon) -> Transcript:
    tokens = [
        token._replace(role=Role.REPETITION, is_sure=True)
        if token.key.endswith("-") and not token.role.is_reparandum
        else token
        for token in transcript
    ]
    whole = [
        index
        for index, token in enumerate(tokens)
        if not (token.is_fragment or lexicon.filler.fullmatch(token.key))
    ]
    words = [tokens[index] for index in whole]
    _limit_markers(words, lexicon)
    _doubt_abandoned_starts(words)
    _label_missed_repeats(words, lexicon)
    for index, token in zip(whole, words, strict=True):
        tokens[index] = token
    return tokens


def _limit_markers(words: Transcript, lexicon: Lexicon) -> None:
    """AMI's annotators mark "so", "yeah" and "actually" at times, and miss "you know" at times."""
    phrases = list(lexicon.find_markers([token.key for token in words]))
    possible = {index for phrase in phrases for index in phrase}
    for index, token in enumerate(words):
        if token.role is Role.MARKER and index not in possible:
            words[index] = token._replace(role=Role.FLUENT)
    for phrase in phrases:
        is_set_off = phrase.start == 0 or _is_punctuated(words[phrase.start - 1])
        if is_set_off and (words[phrase[-1]].text.endswith(",") or words[phrase.start].key == "well"):
            for index in phrase:
                if words[index].role is Role.FLUENT:
                    words[index] = words[index]._replace(role=Role.MARKER)


def _doubt_abandoned_starts(words: Transcript) -> None:
    """A start that breaks off and begins again alike is a reparandum to some annotators only."""
    for last, token in enumerate(words[:-1]):
        if token.breaks_off and token.role is Role.FLUENT and _is_close(token, words[last + 1]):
            again = words[last + 1].key.partition("'")[0]
            for first in range(last, max(last - _LONGEST_REPEAT, -1), -1):
                if words[first].key.partition("'")[0] == again:
                    words[first : last + 1] = [
                        word._replace(is_sure=False) for word in words[first : last + 1]
                    ]
                    break


def _label_missed_repeats(words: Transcript, lexicon: Lexicon) -> None:
    """Transcribers punctuate a meant repeat, so one without punctuation is a stumble."""
    keys = [token.key for token in words]
    meant = lexicon.meant_twice | _SOMETIMES_MEANT_TWICE
    for start in range(len(words)):
        for middle in range(start + 1, min(start + _LONGEST_REPEAT + 1, len(words))):
            stop = 2 * middle - start
            if keys[start] != keys[middle] or keys[start:middle] != keys[middle:stop]:
                continue
            if (
                any(token.role.is_reparandum or _is_punctuated(token) for token in words[start:middle])
                or not _is_close(words[middle - 1], words[middle])
                or all(key in meant or lexicon.number.fullmatch(key) for key in keys[start:middle])
            ):
                continue
            for index in range(start, stop):
                if not words[index].role.is_reparandum:
                    role = Role.REPETITION if index < middle else Role.REPAIR
                    words[index] = words[index]._replace(role=role, is_sure=True)


def _is_punctuated(token: Token) -> bool:
    return token.text[-1] in ",.?!"


def _is_close(one: Token, two: Token) -> bool:
    return one.end is None or two.start is None or two.start - one.end < _SAME_BREATH_S
