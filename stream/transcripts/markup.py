"""Finds the words in text that has tags or entities, and replaces them where they stand."""

import html
import re
from collections.abc import Iterable, Iterator

from disfl_stream.transcripts.checks import without_controls
from disfl_stream.transcripts.transcript import Kept

_ENTITY = re.compile(r"&#?\w{1,32};")
_EMPTY_ELEMENT = re.compile(r"<(\w{1,16})\b[^<>]{0,300}></\1>")
_CLOSING_TAGS = re.compile(r"(?:</[^<>]*>)*")


class Markup:
    def __init__(self, tag: str, has_entities: bool = False) -> None:
        self.tag = re.compile(tag)
        self._has_entities = has_entities
        self._opening_tags = re.compile(f"(?:{tag})*")
        self._token = re.compile(
            rf"&nbsp;|((?:{tag}|(?!&nbsp;)\S)++)" if has_entities else rf"((?:{tag}|\S)++)"
        )

    def words(self, raw: str) -> list[str]:
        return [word for _, word in self._tokens(raw) if word]

    def text(self, raw: str) -> str:
        """As a viewer sees it."""
        shown = self.tag.sub("", raw)
        if self._has_entities and "&" in shown:
            unescaped = _ENTITY.sub(lambda entity: html.unescape(entity[0]), shown)
            shown = " ".join(without_controls(unescaped).split())
        return shown

    def rewrite(self, raw: str, kept: Kept) -> str:
        """`raw` with `kept` for its words. The tags of removed words stay, since their partners may."""
        parts: list[str] = []
        texts, gaps, tags, at = iter(kept), [], [], 0
        for token, word in self._tokens(raw):
            gaps.append(raw[at : token.start()])
            at = token.end()
            text = next(texts) if word else None
            if text is None:
                tags += self.tag.findall(token[0])
                continue
            closing, opening = _split_after(_CLOSING_TAGS, without_empty_elements("".join(tags)))
            space = _space_across(gaps) if parts else ""
            parts += [closing, space, opening, token[0] if text == word else self._respelled(token[0], text)]
            gaps, tags = [], []
        return without_empty_elements("".join(parts + tags))

    def _tokens(self, raw: str) -> Iterator[tuple[re.Match[str], str]]:
        return ((token, self.text(token[0])) for token in self._token.finditer(raw) if token[1])

    def _respelled(self, raw: str, text: str) -> str:
        opening, rest = _split_after(self._opening_tags, raw)
        escaped = html.escape(text, quote=False) if self._has_entities else text
        return opening + escaped + "".join(self.tag.findall(rest))


NO_MARKUP = Markup(r"(?!)")
VTT_MARKUP = Markup(r"</?[A-Za-z0-9][^<>\r\n]{0,300}>", has_entities=True)
SRT_MARKUP = Markup(r"</?(?i:[bisuv]|font)(?:[^\S\r\n][^<>\r\n]{0,300})?>|\{\\[^{}\r\n]{0,300}\}")


def spliced(text: str, edits: Iterable[tuple[int, int, str]]) -> str:
    """`text` with each stretch from a start to an end replaced. The stretches come in order."""
    parts, at = [], 0
    for start, end, replacement in edits:
        parts += [text[at:start], replacement]
        at = end
    return "".join(parts) + text[at:]


def without_empty_elements(raw: str) -> str:
    return _EMPTY_ELEMENT.sub("", raw)


def _split_after(pattern: re.Pattern[str], text: str) -> tuple[str, str]:
    end = match.end() if (match := pattern.match(text)) else 0
    return text[:end], text[end:]


def _space_across(gaps: list[str]) -> str:
    """What stands for a run of removed words. Two line breaks would end a cue, so there is one at most."""
    return next((gap for gap in gaps if "\n" in gap or "\r" in gap), gaps[0])
