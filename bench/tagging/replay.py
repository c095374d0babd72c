"""Words replayed at their own times through the settling rule, with a recogniser's lags."""

import time
from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate

import numpy as np

from disfl_stream.levels import LabelledWord, Level
from disfl_stream.models.labels import Label, Tag, Tagger
from disfl_stream.models.training.scoring import count
from disfl_stream.models.training.transcripts import Transcript
from disfl_stream.settling import DEADLINE_S, Settler

PASS_S = 0.35
COMMIT_MARGIN_S = 0.6  # with the wait for the next pass, a word is committed about 0.75 s after its end
_LONGEST_PAUSE_IN_SPEECH_S = 0.45


@dataclass(slots=True)
class Replay:
    """One speaker's words as they settled."""

    words: list[LabelledWord] = field(default_factory=list)
    delays_s: list[float] = field(default_factory=list)
    flips: int = 0  # times that a shown word vanished, or came back


def replay(transcript: Transcript, tagger: Tagger, deadline_s: float = DEADLINE_S) -> Replay:
    words = [token.word() for token in transcript]
    ends = list(accumulate((word.end or 0.0 for word in words), max))
    settler, result = Settler(tagger, deadline_s), Replay()
    now, shown, settled = 0.0, 0, 0
    while settled < len(words):
        now += PASS_S
        if settled == shown:
            now += max((ends[shown] - now) // PASS_S, 0) * PASS_S
        heard = bisect(ends, now)
        settler.revise(shown, words[shown:heard], bisect(ends, now - COMMIT_MARGIN_S))
        shown = heard
        revision = settler.settle(now)
        if revision is not None:
            for old, new in zip(result.words[revision.start :], revision.words, strict=False):
                result.flips += old.is_kept(Level.STANDARD) != new.is_kept(Level.STANDARD)
            result.words[revision.start :] = revision.words
            result.delays_s += [now - end for end in ends[settled : revision.settled]]
            settled = revision.settled
    return result


def measure_replay(
    transcripts: Sequence[Transcript], tagger: Tagger, deadline_s: float = DEADLINE_S
) -> dict[str, float]:
    began = time.process_time()
    replays = [replay(transcript, tagger, deadline_s) for transcript in transcripts]
    cpu_s = time.process_time() - began
    delays = [delay for result in replays for delay in result.delays_s]
    return count(transcripts, (_as_tags(result.words) for result in replays)).summary() | {
        "deadline_s": deadline_s,
        "delay_median_s": round(float(np.median(delays)), 2),
        "delay_p90_s": round(float(np.percentile(delays, 90)), 2),
        "flips_per_1000": round(1000 * sum(result.flips for result in replays) / len(delays), 1),
        "cpu_s_per_speech_s": round(cpu_s / sum(map(_speech_s, transcripts)), 4),
    }


def _as_tags(words: Sequence[LabelledWord]) -> list[Tag]:
    """What was done, not what the tagger thought: a reparandum that had to stay is a miss.

    Where the first of two copies had settled and the second went in its place, the text is the same as if
    the first had gone. It is still counted by position, as one miss and one wrong removal.
    """
    return [
        Tag(Label.FLUENT if entry.is_kept(Level.STANDARD) else entry.label, entry.p, entry.kind)
        for entry in words
    ]


def _speech_s(transcript: Transcript) -> float:
    total, last_end = 0.0, 0.0
    for token in transcript:
        start, end = token.start or 0.0, token.end or 0.0
        total += end - (last_end if start - last_end < _LONGEST_PAUSE_IN_SPEECH_S else start)
        last_end = end
    return total
