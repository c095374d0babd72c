"""The core for use from Python: audio or words in, events out."""

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from disfl_stream.acoustic.errors import InputError
from disfl_stream.acoustic.samples import checked
from disfl_stream.acoustic.words import Seconds
from disfl_stream.events import Event, EventView
from disfl_stream.levels import Level
from disfl_stream.outside_words import OutsideWords
from disfl_stream.settings import TURN_PAUSE_S, Settings
from disfl_stream.updates import Origin, Update

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from disfl_stream.audio_pipeline import AudioPipeline


class _Captioner:
    _pipeline: "AudioPipeline | OutsideWords"
    _view: EventView

    def advance(self, seconds: Seconds) -> list[Event]:
        """Report time that passed without input, so that the last words settle."""
        if not 0 <= seconds < math.inf:
            raise InputError(f"Time cannot advance by {seconds} seconds.")
        return self._events(self._pipeline.advance(seconds))

    def flush(self) -> list[Event]:
        """Settle everything now, and go on."""
        return self._events(self._pipeline.flush())

    def finish(self) -> list[Event]:
        """Settle everything, and end."""
        return self._events(self._pipeline.finish())

    def _events(self, updates: list[Update]) -> list[Event]:
        return [event for update in updates if (event := self._view.show(update))]


class Captioner(_Captioner):
    """Captions one stream of audio. Captioners share their models, and each may have a thread."""

    _pipeline: "AudioPipeline"

    def __init__(
        self,
        language: str = "en",
        *,
        level: str = Level.STANDARD,
        model: str = "auto",
        device: str = "cpu",
        tagger: str = "auto",
        prosody: bool = False,
        keyterms: Sequence[str] = (),
        speaker: str | None = None,
        turn_pause: Seconds = TURN_PAUSE_S,
        live: bool = True,
    ) -> None:
        from disfl_stream.audio_pipeline import AudioPipeline

        terms = (keyterms,) if isinstance(keyterms, str) else tuple(keyterms)
        self._view = EventView(Level.parse(level), with_prosody=prosody)
        settings = Settings(language, model, device, tagger, prosody, terms, turn_pause, live)
        self._pipeline = AudioPipeline(settings, Origin(speaker=speaker))

    def feed(self, samples: "ArrayLike") -> list[Event]:
        """Take any number of samples: floats from -1 to 1, mono, at 16 kHz."""
        return self._events(self._pipeline.feed(checked(samples)))


class WordCaptioner(_Captioner):
    """Cleans the words of another recogniser, and loads none itself."""

    _pipeline: OutsideWords

    def __init__(
        self,
        language: str = "en",
        *,
        level: str = Level.STANDARD,
        tagger: str = "auto",
        speaker: str | None = None,
        turn_pause: Seconds = TURN_PAUSE_S,
    ) -> None:
        self._view = EventView(Level.parse(level))
        settings = Settings(language, tagger=tagger, turn_pause_s=turn_pause)
        self._pipeline = OutsideWords(settings, Origin(speaker=speaker))

    def feed(
        self, words: Sequence[str | Mapping[str, Any]], start: int | None = None, committed: int | None = None
    ) -> list[Event]:
        """Replace the words from index `start` on; the first `committed` will not be revised.

        A word is its text, or a mapping with `text`, `start` and `end`. By default `words` follow the
        committed ones, and are committed themselves.
        """
        return self._events(self._pipeline.feed(words, start, committed))
