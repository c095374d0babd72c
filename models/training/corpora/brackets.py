"""Text in `[ reparandum + {edit} repair ]` notation, which is also Switchboard's."""

import re
from dataclasses import dataclass
from pathlib import Path

from disfl_stream.acoustic.errors import InputError
from disfl_stream.models.roles import Role, copied_length
from disfl_stream.models.training.corpora.files import read_text
from disfl_stream.models.training.transcripts import Token, Transcript

_PIECE = re.compile(r"\{[ACDEF](?=\s)|[\[\]{}]|[^\s\[\]{}]+")
_SPEAKER = re.compile(r"^\s*[A-Z][\w.'-]*( [A-Z0-9][\w.'-]*){0,2}:\s")
_PLAIN_BRACES = ("{A", "{C")  # Switchboard's asides and conjunctions
_LONGEST_REPARANDUM = 40


@dataclass(slots=True)
class _Bracket:
    start: int
    interruption: int | None = None


def read_brackets(path: Path) -> list[Transcript]:
    """One transcript for each line, without the `Name:` that may begin it."""
    transcripts = []
    for number, line in enumerate(read_text(path).split("\n"), 1):
        try:
            transcripts.append(parse_brackets(_SPEAKER.sub("", line)))
        except InputError as error:
            raise InputError(f"{path}, line {number}: {error}") from None
    if not any(transcripts):
        raise InputError(f"{path} holds no words.")
    return [transcript for transcript in transcripts if transcript]


def parse_brackets(text: str, forgiving: bool = False) -> Transcript:
    """With `forgiving`, a mark that has no partner is passed over, as published corpora need."""

    def complain(problem: str) -> None:
        if not forgiving:
            raise InputError(f"{problem}; write [ reparandum + {{edit}} repair ].")

    tokens: Transcript = []
    brackets: list[_Bracket] = []
    braces: list[str] = []
    for piece in _PIECE.findall(text):
        if piece == "[":
            brackets.append(_Bracket(len(tokens)))
        elif piece == "+" and (brackets or forgiving):
            if not brackets or brackets[-1].interruption is not None:
                complain("one bracket has two +")
            elif brackets[-1].start == len(tokens):
                complain("no words come before +")
            else:
                brackets[-1].interruption = len(tokens)
        elif piece == "]":
            bracket = brackets.pop() if brackets else None
            if bracket is None or bracket.interruption is None:
                complain("a ] has no [" if bracket is None else "a bracket has no + between spaces")
            elif not forgiving or bracket.interruption - bracket.start <= _LONGEST_REPARANDUM:
                _mark(tokens, bracket.start, bracket.interruption)
        elif piece.startswith("{"):
            braces.append(piece)
        elif piece == "}":
            if braces:
                braces.pop()
            else:
                complain("a } has no {")
        elif tokens and not piece.strip(",.?!;:"):
            tokens[-1] = tokens[-1]._replace(text=tokens[-1].text + piece)
        else:
            tokens.append(
                Token(piece, Role.MARKER if braces and braces[-1] not in _PLAIN_BRACES else Role.FLUENT)
            )
    if brackets or braces:
        complain(f"a {'[' if brackets else '{'} is not closed")
    return tokens


def _mark(tokens: Transcript, start: int, interruption: int) -> None:
    """Label the bracket that has just closed. Those inside it have closed before, and keep their kinds."""
    repair = interruption
    while repair < len(tokens) and tokens[repair].role is Role.MARKER:
        tokens[repair] = tokens[repair]._replace(role=Role.EDIT)
        repair += 1
    abandoned, following = (
        [token.key for token in part if token.role in (Role.FLUENT, Role.REPAIR)]
        for part in (tokens[start:interruption], tokens[repair:])
    )
    if not following:
        kind = Role.RESTART
    else:
        kind = Role.REPETITION if copied_length(abandoned, following) else Role.CORRECTION
    for index in range(start, len(tokens)):
        role = tokens[index].role
        if index < interruption and role is Role.MARKER:
            tokens[index] = tokens[index]._replace(role=Role.EDIT)
        elif role in (Role.FLUENT, Role.REPAIR):
            tokens[index] = tokens[index]._replace(role=kind if index < interruption else Role.REPAIR)
