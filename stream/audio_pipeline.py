"""The whole core: samples in, updates out. It has no I/O and no clock."""

import math
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from disfl_stream.acoustic.language import LanguageChoice
from disfl_stream.acoustic.listener import Listener
from disfl_stream.acoustic.recogniser import (
    LIVE,
    LONG_PAUSE_S,
    MOST_NEW_AUDIO_S,
    RECORDED,
    Recogniser,
    Recognition,
)
from disfl_stream.acoustic.samples import Floats, to_samples, to_seconds
from disfl_stream.acoustic.whisper.engine import Engine
from disfl_stream.acoustic.whisper.loading import Runtime, load_engine
from disfl_stream.acoustic.whisper.vocabulary import Vocabulary
from disfl_stream.acoustic.words import Seconds
from disfl_stream.settings import Settings
from disfl_stream.updates import Gap, Origin, State, Update
from disfl_stream.word_pipeline import WordPipeline

NO_SOUND_S = 3.0
BEHIND_S = 2.0
TICK_S = 0.1
_SMALLEST_FEED_S = 0.02
_QUIET_FEED_S = 0.12
_REMEMBERED_SPELLS = 16
_FULL_STOP_S = LONG_PAUSE_S + 0.5  # silence after which the recogniser holds no speech


def engine_for(settings: Settings) -> tuple[Engine, Vocabulary]:
    runtime = Runtime(settings.device, settings.threads)
    return load_engine(settings.model, settings.languages, runtime, settings.keyterms)


class AudioPipeline:
    def __init__(self, settings: Settings, origin: Origin) -> None:
        self.origin = origin
        self.lag_s = 0.0  # how long the audio being fed has waited; set by whoever has the clock
        self._is_paused = False
        engine, vocabulary = engine_for(settings)
        languages = settings.languages
        choice = None if len(languages) == 1 else LanguageChoice(engine, languages, vocabulary.language)
        self._recogniser = Recogniser(engine, vocabulary, LIVE if settings.is_live else RECORDED, choice)
        self._listener = Listener(self._recogniser, settings.prosody)
        self._words = WordPipeline(settings, origin)
        self._offset_s = origin.joined_s  # from the recogniser's clock to the room's
        self._idle_spells: list[tuple[Seconds, Seconds]] = []
        self._all_idle_s = 0.0
        self._heard = 0  # what the recogniser got, made-up silence included
        self._silent_s = 0.0
        self._idle_s = 0.0

    @property
    def now(self) -> Seconds:
        return self._offset_s + to_seconds(self._heard)

    @property
    def settled_until(self) -> Seconds:
        """Every word before this time is settled."""
        settled_until = self._offset_s + to_seconds(self._recogniser.committed_until)
        if (word := self._words.first_open) and word.start is not None:
            settled_until = min(settled_until, word.start)
        return settled_until

    @property
    def wanted_s(self) -> Seconds:
        """Feeding less audio than this costs more than it gains."""
        return min(max(self._recogniser.until_pass_s, _SMALLEST_FEED_S), _QUIET_FEED_S)

    def audio_time(self, time: Seconds) -> Seconds:
        """Where a recent time on the room's clock lies in the audio fed, which lacks the idle spells."""
        spells = self._idle_spells
        later_idle_s = sum(end - max(start, time) for start, end in spells if end > time)
        return max(time - self.origin.joined_s - self._all_idle_s + later_idle_s, 0.0)

    def feed(self, samples: Floats) -> list[Update]:
        if self._is_paused:
            return self._pass_silence(to_seconds(len(samples)))
        if len(samples):
            self._idle_s = 0.0
            self._silent_s = 0.0 if samples.any() else self._silent_s + to_seconds(len(samples))
        return self._report() + self._hear(samples)

    def advance(self, seconds: Seconds) -> list[Update]:
        """Time that passes without input counts as silence."""
        spells, start, end = self._idle_spells[-_REMEMBERED_SPELLS:], self.now, self.now + seconds
        if spells and math.isclose(spells[-1][1], start):
            start = spells.pop()[0]
        self._idle_spells, self._all_idle_s = [*spells, (start, end)], self._all_idle_s + seconds
        return self._pass_silence(seconds)

    def _pass_silence(self, seconds: Seconds) -> list[Update]:
        """The recogniser needs only its start."""
        heard = to_samples(min(seconds, max(_FULL_STOP_S - self._idle_s, 0.0)))
        self._idle_s += seconds
        self._silent_s += seconds
        updates = self._report() + self._hear(np.zeros(heard, np.float32))
        self._offset_s += seconds - to_seconds(heard)
        return updates + self._tick()

    def set_paused(self, is_paused: bool) -> list[Update]:
        """While paused, audio only moves the clock."""
        self._is_paused = is_paused
        return self.flush() + self._report()

    def skip(self, samples: int, reason: str) -> list[Update]:
        updates = self._report() + self.flush()
        start = self.now
        self._recogniser.forget_audio(self._recogniser.buffer.now)
        self._offset_s += to_seconds(samples)
        return [*updates, Gap(self.origin, start, self.now, reason)]

    def flush(self) -> list[Update]:
        return self._take(self._listener.flush()) + self._words.flush()

    def finish(self) -> list[Update]:
        return self._take(self._listener.flush()) + self._words.finish()

    def _hear(self, samples: Floats) -> list[Update]:
        updates: list[Update] = []
        for offset in range(0, len(samples), to_samples(MOST_NEW_AUDIO_S)):
            piece = samples[offset : offset + to_samples(MOST_NEW_AUDIO_S)]
            self._heard += len(piece)
            updates += self._take(self._listener.feed(piece))
            if not self._recogniser.is_speaking and self.now - self._words.now >= TICK_S:
                updates += self._tick()
        return updates

    def _take(self, recognitions: Iterable[Recognition]) -> list[Update]:
        updates, shift = [], self._offset_s
        for heard in recognitions:
            words = [
                replace(word, start=(word.start or 0) + shift, end=(word.end or 0) + shift)
                for word in heard.words
            ]
            self._words.set_language(heard.language)
            self._words.revise(heard.start, words, heard.committed)
            updates += self._words.tick(heard.now + shift, is_quiet=False)
        return updates

    def _tick(self) -> list[Update]:
        return [] if self._recogniser.is_speaking else self._words.tick(self.now)

    def _report(self) -> list[Update]:
        if self._is_paused:
            state = State.PAUSED
        elif self.lag_s >= BEHIND_S:
            state = State.BEHIND
        else:
            state = State.NO_SOUND if self._silent_s >= NO_SOUND_S else State.LISTENING
        return self._words.report(state, self.lag_s)
