"""Counting reparandum words: a missed span is a miss for each of its words, and fillers are not counted."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from disfl_stream.models.labels import Kind, Label, Tag, Tagger
from disfl_stream.models.roles import Role
from disfl_stream.models.training.transcripts import Token, Transcript


@dataclass(slots=True)
class Tally:
    """Recall is divided by the reference's kind, and precision by the tagger's."""

    gold: Counter[Kind] = field(default_factory=Counter)
    found: Counter[Kind] = field(default_factory=Counter)
    claimed: Counter[Kind] = field(default_factory=Counter)
    right: Counter[Kind] = field(default_factory=Counter)
    meant: int = 0
    wrongly_removed: int = 0

    def add(self, token: Token, tag: Tag) -> None:
        if tag.label is Label.FILLER:
            return
        claimed = tag.label is Label.REPARANDUM
        if claimed:
            assert tag.kind is not None
            self.claimed[tag.kind] += 1
            self.right[tag.kind] += token.role.is_reparandum
        if token.role.is_reparandum:
            kind = Kind[token.role.name]
            self.gold[kind] += 1
            self.found[kind] += claimed
        elif token.role is not Role.EDIT:
            self.meant += 1
            self.wrongly_removed += claimed or tag.label is Label.EDIT

    def precision(self, *kinds: Kind) -> float:
        return _percent(self.right, self.claimed, kinds)

    def recall(self, *kinds: Kind) -> float:
        return _percent(self.found, self.gold, kinds)

    def f1(self, *kinds: Kind) -> float:
        precision, recall = self.precision(*kinds), self.recall(*kinds)
        return 2 * precision * recall / (precision + recall) if precision else 0.0

    def wrong_removals_per_1000(self) -> float:
        return 1000 * self.wrongly_removed / max(self.meant, 1)

    def summary(self) -> dict[str, float]:
        return {
            "precision": round(self.precision(), 1),
            "recall": round(self.recall(), 1),
            "f1": round(self.f1(), 1),
            "recall_of_corrections_and_restarts": round(self.recall(Kind.CORRECTION, Kind.RESTART), 1),
            "wrong_removals_per_1000": round(self.wrong_removals_per_1000(), 2),
        }


def count(transcripts: Iterable[Transcript], tags: Iterable[Sequence[Tag]]) -> Tally:
    tally = Tally()
    for transcript, its_tags in zip(transcripts, tags, strict=True):
        for token, tag in zip(transcript, its_tags, strict=True):
            tally.add(token, tag)
    return tally


def count_each(tagger: Tagger, transcripts: Sequence[Transcript]) -> list[Tally]:
    tags = tagger.tag_all([[token.word() for token in tokens] for tokens in transcripts])
    return [count([transcript], [its_tags]) for transcript, its_tags in zip(transcripts, tags, strict=True)]


def total(tallies: Iterable[Tally]) -> Tally:
    whole = Tally()
    for tally in tallies:
        for name in Tally.__slots__:
            setattr(whole, name, getattr(whole, name) + getattr(tally, name))
    return whole


def evaluate(tagger: Tagger, transcripts: Sequence[Transcript]) -> Tally:
    return total(count_each(tagger, transcripts))


def _percent(part: Counter[Kind], whole: Counter[Kind], kinds: Sequence[Kind]) -> float:
    chosen = kinds or tuple(Kind)
    return 100 * sum(part[kind] for kind in chosen) / max(sum(whole[kind] for kind in chosen), 1)
