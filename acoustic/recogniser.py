"""Streaming recognition: when to run Whisper, and which of its words to commit."""

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace

from disfl_stream.acoustic.buffer import SpeechBuffer
from disfl_stream.acoustic.guards import count_sound
from disfl_stream.acoustic.heard import Heard, read_words, spell, tokens_of
from disfl_stream.acoustic.language import LanguageChoice
from disfl_stream.acoustic.samples import Floats, to_samples, to_seconds
from disfl_stream.acoustic.whisper.engine import EDGE_FRAMES, FRAME, Engine, Request
from disfl_stream.acoustic.whisper.vocabulary import CONTEXT_TOKENS, Vocabulary
from disfl_stream.acoustic.words import Seconds, Word

PRE_ROLL_S = 0.3
MOST_NEW_AUDIO_S = 1.5  # Under load the step grows up to this, and no queue does.
LONG_PAUSE_S = 1.5  # The buffer is kept over shorter ones.
KEPT_S = 1.5  # committed audio that stays in the buffer at a cut
BRIEF_STALL_S = 0.3  # speech that Whisper may leave without words
STALL_S = 1.5
LONGEST_TAIL_S = 0.5  # Speech this soon after an utterance's last word is the rest of that word.
LONGEST_OPEN_S = 18.0
LONGEST_BUFFER_S = 24.0
RECENT_WORDS = 64


@dataclass(frozen=True, slots=True)
class Pace:
    step_s: Seconds  # speech between passes
    step_at_pause_s: Seconds  # the same once the voice stops, since a word has just ended
    pause_s: Seconds  # a pause that commits every word
    margin_s: Seconds  # audio that must follow a word before it is committed
    patience_s: Seconds  # uncommitted audio after which two passes need not agree
    cut_at_s: Seconds


LIVE = Pace(step_s=0.35, step_at_pause_s=0.1, pause_s=0.4, margin_s=0.5, patience_s=4.0, cut_at_s=7.0)
RECORDED = Pace(step_s=12.0, step_at_pause_s=12.0, pause_s=0.5, margin_s=1.5, patience_s=0.0, cut_at_s=0.0)


@dataclass(frozen=True, slots=True)
class Recognition:
    """Replaces the words from index `start` on. The first `committed` will not be revised.

    The last committed word comes again, because the punctuation after it is a guess until the next word.
    """

    start: int
    words: tuple[Word, ...]
    committed: int
    now: Seconds
    language: str


class Recogniser:
    def __init__(
        self, engine: Engine, vocabulary: Vocabulary, pace: Pace = LIVE, choice: LanguageChoice | None = None
    ) -> None:
        self.buffer = SpeechBuffer()
        self.is_speaking = False
        self._engine = engine
        self._vocabulary = vocabulary
        self._pace = pace
        self._choice = choice  # until the language is decided
        self._chosen_until = 0
        self._passed_at = 0
        self._spoke_at = -to_samples(LONG_PAUSE_S)
        self._context: list[int] = []
        self._recent: deque[Word] = deque(maxlen=RECENT_WORDS)
        self._committed: list[Heard] = []
        self._committed_count = 0
        self._draft: list[Heard] = []

    @property
    def committed_until(self) -> int:
        """No word is still to come from the audio before this."""
        return self._open_from() if self.is_speaking else self.buffer.now

    @property
    def until_pass_s(self) -> Seconds:
        """How much more audio makes a pass due, if the speech goes on."""
        has_paused = self._spoke_at < self.buffer.now
        if not self.is_speaking or (has_paused and self._spoke_at <= self._passed_at):
            return math.inf
        step_s = self._pace.step_at_pause_s if has_paused else self._pace.step_s
        return step_s - to_seconds(self.buffer.now - self._passed_at)

    def feed(self, samples: Floats) -> Iterator[Recognition]:
        buffer, piece = self.buffer, to_samples(MOST_NEW_AUDIO_S)
        for offset in range(0, len(samples), piece):
            for is_speech in buffer.extend(samples[offset : offset + piece]):
                if is_speech:
                    if not self.is_speaking:
                        self.is_speaking, self._passed_at = True, buffer.now
                    self._spoke_at = buffer.now
                quiet_s = to_seconds(buffer.now - self._spoke_at)
                if quiet_s >= self._pace.pause_s:
                    yield from self.flush()
                if quiet_s >= LONG_PAUSE_S:
                    self.forget_audio(buffer.now - to_samples(PRE_ROLL_S))
            if self.until_pass_s <= 0:
                # In a language without spaces, a word can grow until the speaker stops.
                is_overdue = to_seconds(buffer.now - self._open_from()) >= LONGEST_OPEN_S
                yield from self._run_pass(is_final=is_overdue)

    def flush(self) -> Iterator[Recognition]:
        """Commit all that has been said."""
        if self.is_speaking:
            self.is_speaking = False
            yield from self._run_pass(is_final=True)
            self._recent.clear()

    def forget_audio(self, until: int) -> None:
        """Drop the audio of every committed word, and any more before `until`."""
        self._cut(len(self._committed), until)

    def _run_pass(self, is_final: bool) -> Iterator[Recognition]:
        self._passed_at = self.buffer.now
        if self._choice:
            self._choose_language(self._choice, is_final)
        while True:
            was_fresh = not (self._context or self._committed)
            heard = self._hear(is_final)
            sound = count_sound(self._recent, [entry.word for entry in heard], self._vocabulary.prompt)
            yield self._commit(self._before_hole(heard[:sound]), is_final)
            reached = self._draft[-1].end if self._draft else self._open_from()
            unheard_s = to_seconds(self.buffer.speech_between(reached, self.buffer.now))
            is_astray = sound < len(heard) or unheard_s >= STALL_S
            if not is_astray and (unheard_s < BRIEF_STALL_S or self._draft or not self._committed):
                break
            # Whisper hears the rest again without the audio before it, and at worst without the text too.
            is_stuck = was_fresh and (sound < len(heard) or self._open_from() == self.buffer.start)
            if is_astray:
                self._start_afresh()
            else:
                self.forget_audio(self._open_from())
            if is_stuck:
                break
        self._shorten_buffer()

    def _choose_language(self, choice: LanguageChoice, is_final: bool) -> None:
        fresh = self._chosen_until, self.buffer.now
        self._chosen_until = self.buffer.now
        choice.hear(self.buffer.audio(*fresh), self.buffer.speech_between(*fresh), is_final)
        if choice.language != self._vocabulary.language:
            self._vocabulary.set_language(choice.language)
            self._start_afresh()
        if choice.is_decided:
            self._choice = None

    def _start_afresh(self) -> None:
        self.forget_audio(self._open_from())
        self._context.clear()
        self._recent.clear()

    def _hear(self, is_final: bool) -> list[Heard]:
        """The words after the committed ones. The last of those gets its punctuation anew."""
        buffer, vocabulary = self.buffer, self._vocabulary
        anchor = self._committed[-1] if self._committed else None
        open_s = to_seconds(buffer.now - self._open_from())
        committed = [*tokens_of(self._committed[:-1]), *anchor.body] if anchor else []
        budget = min(int(8 + 10 * open_s), vocabulary.room_after(self._context, committed))
        request = Request(
            audio=buffer.audio(buffer.start, buffer.now if is_final else buffer.end),
            start=buffer.start,
            context=self._context,
            committed=committed,
            anchor_tokens=len(anchor.body) if anchor else 0,
            anchor_frame=max(anchor.start - buffer.start, 0) // FRAME if anchor else 0,
            draft=[*(anchor.punctuation if anchor else ()), *tokens_of(self._draft)][:budget],
            budget=budget,
            is_final=is_final,
        )
        if len(request.audio) < EDGE_FRAMES * FRAME:
            return []
        punctuation, heard = read_words(self._engine.decode(request), vocabulary, buffer, self._open_from())
        if anchor:
            self._committed[-1] = spell(vocabulary, anchor.body, punctuation, anchor.start, anchor.end)
        if is_final and heard and 0 < self._spoke_at - heard[-1].end <= to_samples(LONGEST_TAIL_S):
            heard[-1] = replace(heard[-1], end=self._spoke_at)
        return heard

    def _before_hole(self, heard: list[Heard]) -> list[Heard]:
        """Whisper can jump over speech, above all over a sentence that is said again."""
        ends = [self._open_from(), *(entry.end for entry in heard)]
        for index in range(0 if self._committed else 1, len(heard)):
            if to_seconds(self.buffer.speech_between(ends[index], heard[index].start)) >= STALL_S:
                return heard[:index]
        return heard

    def _commit(self, heard: list[Heard], is_final: bool) -> Recognition:
        now = self.buffer.now
        count = len(heard) if is_final else self._count_stable(heard)
        again = self._committed[-1:]
        start = self._committed_count - len(again)
        self._committed += heard[:count]
        self._recent.extend(entry.word for entry in heard[:count])
        self._committed_count += count
        self._draft = heard[count:]
        return Recognition(
            start,
            tuple(entry.word for entry in again + heard),
            self._committed_count,
            to_seconds(now),
            self._vocabulary.language,
        )

    def _count_stable(self, heard: list[Heard]) -> int:
        if self._choice:
            return 0
        needs_agreement = to_seconds(self.buffer.now - self._open_from()) < self._pace.patience_s
        latest_end = self.buffer.now - to_samples(self._pace.margin_s)
        for index, entry in enumerate(heard):
            agrees = index < len(self._draft) and self._draft[index].word.key == entry.word.key
            if entry.end > latest_end or (needs_agreement and not agrees):
                return index
        return len(heard)

    def _open_from(self) -> int:
        return self._committed[-1].end if self._committed else self.buffer.start

    def _shorten_buffer(self) -> None:
        buffer = self.buffer
        if to_seconds(buffer.now - buffer.start) >= self._pace.cut_at_s:
            kept_from = self._open_from() - to_samples(KEPT_S)
            if count := sum(entry.end <= kept_from for entry in self._committed):
                self._cut(count, self._committed[count - 1].end)
        # Sound in which Whisper finds no words must not fill its window.
        room = to_samples(LONGEST_BUFFER_S - self._pace.step_s - MOST_NEW_AUDIO_S)
        if buffer.now - buffer.start > room:
            self.forget_audio(max(buffer.now - room // 2, self._open_from()))

    def _cut(self, count: int, position: int) -> None:
        """Drop the audio before `position`. Its `count` words become context."""
        self._context = (self._context + tokens_of(self._committed[:count]))[-CONTEXT_TOKENS:]
        del self._committed[:count]
        self.buffer.drop_before(position)
