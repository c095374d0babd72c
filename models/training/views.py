"""The same words as a tagger may meet them: bare, as written, or as a recogniser gives them."""

import random
from enum import Enum, auto

from disfl_stream.acoustic.words import expected_duration, split_punctuation
from disfl_stream.models.lexicon import Lexicon
from disfl_stream.models.roles import Role
from disfl_stream.models.training.chance import draw
from disfl_stream.models.training.transcripts import Token, Transcript

_MARKS_AT_A_BREAK = {"": 34, ",": 48, ".": 2, "...": 6, "—": 6, "--": 4}
# Live, a recogniser often takes a hesitation for the end of a sentence.
_MARKS_AT_A_LIVE_BREAK = _MARKS_AT_A_BREAK | {".": 22, "?": 1}
_MARKS_AFTER_AN_EDIT = {"": 36, ",": 52, ".": 12}
_MARKS_ON_A_DRAFT = {"": 40, ".": 42, "...": 10, ",": 5, "?": 3}


class View(Enum):
    BARE = auto()  # lower case, no punctuation
    WRITTEN = auto()  # as the corpus has it
    RECOGNISED = auto()  # punctuation that is often wrong, and a few wrong words
    TRANSCRIBER = auto()  # with every break that the transcriber heard: for labelling more data, never live


def as_transcribed(tokens: Transcript) -> Transcript:
    return [
        token._replace(text=token.text + "--") if token.breaks_off and not token.key.endswith("-") else token
        for token in tokens
    ]


def show(tokens: Transcript, view: View, is_cut: bool, lexicon: Lexicon, rng: random.Random) -> Transcript:
    if view is View.TRANSCRIBER:
        return as_transcribed(tokens)
    if rng.random() < 0.25:  # typed text often lacks its first capital and its last stop
        tokens = [tokens[0]._replace(text=tokens[0].text.lower()), *tokens[1:]]
        tokens[-1] = tokens[-1]._replace(text=tokens[-1].text.rstrip(".?") or tokens[-1].text)
    if view is View.WRITTEN:
        return tokens
    drops_fragments, drops_fillers = rng.random() < 0.75, rng.random() < 0.08
    tokens = [
        token
        for token in tokens
        if not (drops_fragments and token.is_fragment)
        and not (drops_fillers and lexicon.filler.fullmatch(token.key))
    ]
    if view is View.BARE:
        return [token._replace(text=token.key) for token in tokens if token.key]
    return _punctuate(_mishear(tokens, rng), is_cut, lexicon, rng)


def invent_times(tokens: Transcript, lexicon: Lexicon, rng: random.Random) -> Transcript:
    """Times for written text, so that having times does not tell a model which corpus it is reading."""
    timed, now, pace = [], 0.0, rng.uniform(0.75, 1.3)
    for index, token in enumerate(tokens):
        halts = _is_break(tokens, index) or bool(lexicon.filler.fullmatch(token.key))
        duration = pace * expected_duration(token.key) * rng.lognormvariate(0.25 * halts, 0.35)
        timed.append(token._replace(start=now, end=now + duration))
        mark = split_punctuation(token.text)[2][:1]
        chance = 0.75 if mark and mark in ".?!" else 0.45 if halts or mark else 0.06
        now += duration + (
            rng.lognormvariate(-0.3 if chance > 0.5 else -1.1, 0.8) if rng.random() < chance else 0.0
        )
    return timed


def blur_times(tokens: Transcript, rng: random.Random) -> Transcript:
    """Times as a recogniser gives them: a little off, and trimmed where a word has swallowed a pause."""
    blurred, error_s, shift = [], rng.uniform(0.01, 0.1), 0.0
    for token in tokens:
        assert token.start is not None
        assert token.end is not None
        start, shift = token.start + shift, rng.gauss(0, error_s)
        end = min(token.end + shift, start + rng.uniform(1.5, 3.0) * expected_duration(token.key))
        blurred.append(token._replace(start=start, end=max(start, end)))
    return blurred


def _mishear(tokens: Transcript, rng: random.Random) -> Transcript:
    """A wrong or missing word is no reason to remove its neighbours."""
    heard = []
    for token in tokens:
        luck = rng.random() if token.role is Role.FLUENT else 1.0
        if luck > 0.012:
            heard.append(token)
        elif luck > 0.006:
            heard.append(token._replace(text=rng.choice(tokens).key[::-1].strip("-") or token.text))
    return heard


def _punctuate(tokens: Transcript, is_cut: bool, lexicon: Lexicon, rng: random.Random) -> Transcript:
    loss = rng.choice((0.03, 0.03, 0.15, 0.6))
    sets_off_fillers, has_capitals = rng.random() < 0.7, rng.random() < 0.85
    shown, capital = [], False
    for index, token in enumerate(tokens):
        opening, body, mark = split_punctuation(token.text)
        following = tokens[index + 1] if index + 1 < len(tokens) else None
        if following is None and is_cut:
            mark = draw(_MARKS_ON_A_DRAFT, rng)
        elif token.is_fragment:
            mark = ""
        elif _is_break(tokens, index):
            may_stop = token.end is not None or (following is not None and following.role is Role.EDIT)
            mark = draw(_MARKS_AT_A_LIVE_BREAK if may_stop else _MARKS_AT_A_BREAK, rng)
        elif token.role is Role.EDIT and following and following.role is not Role.EDIT:
            mark = draw(_MARKS_AFTER_AN_EDIT, rng)
        elif not mark and sets_off_fillers and following and lexicon.filler.fullmatch(following.key):
            mark = ","
        elif not mark:
            # A recogniser punctuates pauses, and two words alike whether or not both were meant.
            is_alike = following is not None and following.key == token.key
            chance = (
                0.4 if is_alike else 0.3 if following and _pause_between(token, following) > 0.4 else 0.015
            )
            mark = rng.choice(",,.") if rng.random() < chance else ""
        elif mark in ",." and rng.random() < 0.1:
            mark = rng.choice(",.")
        if rng.random() < loss:
            mark = ""
        if capital:
            body = body[:1].upper() + body[1:]
        elif index and tokens[index - 1].text[-1] in ".?!" and not body.isupper():
            body = body.lower()
        capital = mark in (".", "?", "!") or (mark in ("...", "—") and rng.random() < 0.4)
        shown.append(token._replace(text=opening + (body if has_capitals else body.lower()) + mark))
    return shown


def _pause_between(one: Token, two: Token) -> float:
    return 0.0 if one.end is None or two.start is None else two.start - one.end


def _is_break(tokens: Transcript, index: int) -> bool:
    token: Token = tokens[index]
    if token.breaks_off:
        return True
    following = tokens[index + 1] if index + 1 < len(tokens) else None
    return token.role.is_reparandum and (
        following is None or not following.role.is_reparandum or following.key == token.key
    )
