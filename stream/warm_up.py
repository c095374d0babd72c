"""Loads the models, and times them to see how many speakers the machine can carry."""

from concurrent.futures import ThreadPoolExecutor

from disfl_stream.acoustic.whisper.sizing import CORES, TIMED_AUDIO_S, time_pass
from disfl_stream.acoustic.words import Word
from disfl_stream.audio_pipeline import engine_for
from disfl_stream.models.loading import load_tagger
from disfl_stream.settings import Settings

# A real pass also decodes its words and labels them, and a full server needs slack or it skips audio.
_PASS_IN_TIMED_PASSES = 5.3


def warm_up(settings: Settings) -> int:
    """Gives the number of speakers that fit when each takes its longest step."""
    language = settings.first_language
    with ThreadPoolExecutor(1) as pool:
        tagging = pool.submit(lambda: load_tagger(settings.tagger, language).tag([Word("ready")]))
        engine, _ = engine_for(settings)
        tagging.result()
    return max(int(CORES * TIMED_AUDIO_S / (time_pass(engine) * _PASS_IN_TIMED_PASSES)), 2)
