import numpy as np

from bench.speech import say, silence
from disfl_stream.acoustic.echo import EchoCanceller
from tests.support import STORY


def cancel(call, microphone, piece=487):
    canceller, parts = EchoCanceller(), []
    for offset in range(0, len(call), piece):
        canceller.play(call[offset : offset + piece])
        parts.append(canceller.cancel(microphone[offset : offset + piece]))
    return np.concatenate(parts)


def test_an_echo_is_taken_out_and_no_sample_is_lost():
    call = say(STORY, "ljspeech")[:96_000]
    echo = 0.5 * np.concatenate([silence(0.08), call])[: len(call)]
    cancelled = cancel(call, echo)
    assert len(cancelled) == len(call)
    assert cancelled[32_000:].std() < 0.03 * echo.std()


def test_a_dead_microphone_stays_silent():
    assert not cancel(say(STORY, "ljspeech")[:32_000], silence(2)).any()
