"""Precision, recall, F and slot error rate over slots: the longest runs of words with one label."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

Labels = Sequence[str | None]


class Slot(NamedTuple):
    side: int
    start: int
    stop: int
    label: str


def slots_of(sides: Iterable[Labels]) -> set[Slot]:
    slots = set()
    for side, labels in enumerate(sides):
        start = 0
        for label, run in groupby(labels):
            stop = start + sum(1 for _ in run)
            if label is not None:
                slots.add(Slot(side, start, stop, label))
            start = stop
    return slots


def score(reference: set[Slot], found: set[Slot]) -> dict[str, dict[str, float]]:
    """For each label and for `all`. A slot is right only if its label and both of its ends are."""
    gold, claimed, right = (
        Counter(label for slot in slots for label in (slot.label, "all"))
        for slots in (reference, found, reference & found)
    )
    scores = {
        label: {
            "slots": gold[label],
            "precision": round(right[label] / max(claimed[label], 1), 3),
            "recall": round(right[label] / gold[label], 3),
            "f": round(2 * right[label] / (gold[label] + claimed[label]), 3),
        }
        for label in sorted(gold)
    }
    scores["all"]["ser"] = round(_errors(reference, found) / len(reference), 3)
    return scores


def _errors(reference: set[Slot], found: set[Slot]) -> float:
    """An insertion or a deletion costs 1; wrong ends cost a half, and so does a wrong label."""
    spare, errors = found - reference, 0.0
    for slot in sorted(reference - found):
        costs = [
            (0.5 * (other[:3] != slot[:3]) + 0.5 * (other.label != slot.label), other)
            for other in spare
            if other.side == slot.side and other.start < slot.stop and slot.start < other.stop
        ]
        cost, partner = min(costs, default=(1.0, None))
        errors += cost
        spare -= {partner}
    return errors + len(spare)
