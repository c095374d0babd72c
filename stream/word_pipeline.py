"""The core's second half: a recogniser's words in, updates out. It has no I/O and no clock."""

import math
from collections.abc import Sequence
from dataclasses import replace

from disfl_stream.acoustic.errors import InputError
from disfl_stream.acoustic.words import Seconds, Word
from disfl_stream.levels import LabelledWord
from disfl_stream.lines import LineCutter, apply_revision
from disfl_stream.models.labels import Label
from disfl_stream.models.loading import load_tagger
from disfl_stream.settings import Settings
from disfl_stream.settling import Revision, Settler
from disfl_stream.typography import typeset
from disfl_stream.updates import End, Origin, State, Status, Turn, Update, Words

HESITATION_S = 1.2  # Someone who has just said "uh" or "I mean" gets this much longer to go on.
LONGEST_TURN_WORDS = 5_000


class WordPipeline:
    """Times are on the room's clock."""

    def __init__(self, settings: Settings, origin: Origin) -> None:
        self.origin = origin
        self.now = origin.joined_s
        self._settings = settings
        self._language = settings.language
        # Until the language is detected there are no words, so any tagger will do.
        self._settler = Settler(load_tagger(settings.tagger, settings.first_language))
        self._lines = LineCutter(origin)
        self._status: Status | None = None
        self._state, self._lag_s = State.LISTENING, 0.0
        self._turn: list[LabelledWord] = []
        self._turn_first = 0
        self._settled = 0
        self._last_end = self.now
        self._is_finished = False

    @property
    def first_open(self) -> Word | None:
        """The first word that has not settled."""
        return next((entry.word for entry in self._turn[self._settled - self._turn_first :]), None)

    def set_language(self, language: str) -> None:
        if language != self._language:
            self._language = language
            self._settler.tagger = load_tagger(self._settings.tagger, language)

    def revise(self, start: int, words: Sequence[Word], committed: int) -> None:
        """Takes effect at the next `tick` or `flush`."""
        self._settler.revise(start, [typeset(word, self._language) for word in words], committed)

    def tick(self, now: Seconds, is_quiet: bool = True) -> list[Update]:
        """Settle what can be by `now`. `is_quiet` says that no unrecognised speech has begun."""
        self.now = now
        updates = self._settle(self.now)
        if self.first_open is None:
            updates += self._pause(self.now - self._last_end if is_quiet else 0.0)
        return updates

    def flush(self) -> list[Update]:
        return self._settle(None) + self._pause(math.inf)

    def finish(self) -> list[Update]:
        updates = [*self.flush(), End(self.origin)]
        self._is_finished = True
        return updates

    def report(self, state: State, lag_s: Seconds = 0.0) -> list[Update]:
        self._state, self._lag_s = state, lag_s
        return self._changed_status()

    def _changed_status(self) -> list[Update]:
        if self._is_finished:
            raise InputError("This captioner has finished. Make a new one for more speech.")
        tagger = self._settler.tagger
        status = Status(self.origin, self._state, self._language, tagger.name, tagger.reason, self._lag_s)
        # Lag counts as a change only by whole seconds, or every pass would send a status.
        old = self._status
        if old and replace(old, lag_s=status.lag_s) == status and abs(old.lag_s - status.lag_s) < 1:
            return []
        self._status = status
        return [status]

    def _settle(self, now: Seconds | None) -> list[Update]:
        revision = self._settler.settle(now)
        updates = self._changed_status()
        if revision:
            self._extend_turn(revision)
            updates += [Words(self.origin, revision, self.now + self._lag_s), *self._lines.revise(revision)]
        return updates

    def _extend_turn(self, revision: Revision) -> None:
        apply_revision(revision, self._turn, self._turn_first)
        self._settled = revision.settled
        if self._turn:
            end = self._turn[-1].word.end
            self._last_end = self.now if end is None else end

    def _pause(self, silence_s: Seconds) -> list[Update]:
        updates: list[Update] = [*self._lines.pause(silence_s)]
        if self._turn:
            hesitates = self._turn[-1].label in (Label.FILLER, Label.EDIT, Label.REPARANDUM)
            needed_s = self._settings.turn_pause_s + HESITATION_S * hesitates
            if (silence_s and silence_s >= needed_s) or len(self._turn) >= LONGEST_TURN_WORDS:
                updates.append(Turn(self.origin, tuple(self._turn)))
                self._turn, self._turn_first = [], self._settled
        return updates
