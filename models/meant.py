"""Shapes of speech that stay, or need more certainty, whatever a model says of them."""

from collections.abc import Sequence

from disfl_stream.models.features import DATE, NEGATION, NUMBER, Spoken
from disfl_stream.models.lexicon import Lexicon
from disfl_stream.models.roles import copied_length


def looks_meant(
    said: Sequence[Spoken], edit: Sequence[Spoken], following: Sequence[Spoken], lexicon: Lexicon
) -> bool:
    """Whether `said` stays, although a model takes it for a reparandum and `edit` for its editing term."""
    last = said[-1]
    if not (last.closing or last.filler_after):
        phrase = " ".join(entry.key for entry in (last, *edit, *following))
        if lexicon.plain_sense.match(phrase):
            return True
    if not edit:
        return _is_listed_or_repeated(said, following, lexicon)
    # A negation that runs on from a full stop is part of the next sentence: "Two. No one else came."
    runs_on = not (edit[0].closing or edit[0].filler_before or edit[0].filler_after)
    return last.ends_sentence and runs_on and [entry.sort for entry in edit] == [NEGATION]


def is_weighty(entry: Spoken) -> bool:
    is_name = entry.word.text[:1].isupper() and len(entry.key.partition("'")[0]) > 3
    return is_name or entry.sort in (NUMBER, NEGATION, DATE)


def _is_listed_or_repeated(said: Sequence[Spoken], following: Sequence[Spoken], lexicon: Lexicon) -> bool:
    last, keys = said[-1], [entry.key for entry in following]
    # A drawn-out word sounds like a filled pause too, so only a written filler counts here.
    hesitates = last.filler_after and not any(entry.word.after_filled_pause for entry in following[:1])
    if _is_numeric(last):
        # Numbers and codes come in lists and with repeats. Only a hesitation can mark a wrong one.
        if all(map(_is_numeric, said)):
            return not hesitates or keys[:1] == [said[0].key]
        if not hesitates and last.key not in keys:
            return True
    if last.key in lexicon.meant_twice and {entry.key for entry in (*said, *following[:1])} == {last.key}:
        return not hesitates
    if not last.ends_sentence:
        return False
    # A recogniser puts full stops at hesitations too, but then the words are mostly said again, and go on.
    if length := copied_length([entry.key for entry in said], keys):
        return following[length - 1].ends_sentence
    return not hesitates and any(entry.key not in keys for entry in said)


def _is_numeric(entry: Spoken) -> bool:
    return entry.sort == NUMBER or any(map(str.isdigit, entry.key))
