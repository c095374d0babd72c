import json
import subprocess
import sys

import ctranslate2
import numpy as np
import pytest
from faster_whisper import WhisperModel
from faster_whisper.feature_extractor import FeatureExtractor

from bench.speech import say, silence
from disfl_stream.acoustic.errors import InputError, ModelError
from disfl_stream.acoustic.whisper import loading
from disfl_stream.acoustic.whisper.alignment import align
from disfl_stream.acoustic.whisper.checkpoint import find_checkpoint
from disfl_stream.acoustic.whisper.engine import FRAME, WINDOW_FRAMES, Request
from disfl_stream.acoustic.whisper.loading import ctranslate2_folder, load_engine, onnx_folder
from disfl_stream.acoustic.whisper.network import Network
from tests.support import SENTENCE, caption, final_text, final_words, keys

LONGER = "The committee meets on Thursday, and everyone should bring a copy of the annual plan."


@pytest.fixture(scope="module")
def checkpoint():
    return find_checkpoint("base.en")


@pytest.fixture(scope="module")
def reference(checkpoint):
    return WhisperModel(str(ctranslate2_folder(checkpoint)), device="cpu", compute_type="int8", cpu_threads=1)


def request(samples, **changes):
    fields = {"start": 0, "context": [], "committed": [], "anchor_tokens": 0, "anchor_frame": 0, "draft": []}
    return Request(samples, budget=60, is_final=True, **fields | changes)


def test_the_graphs_give_faster_whispers_tokens_and_probabilities(checkpoint, reference):
    _, vocabulary = load_engine("base.en", ["en"])
    samples = say(LONGER)
    mel = FeatureExtractor()(np.pad(samples, (0, WINDOW_FRAMES * FRAME - len(samples))), padding=0)
    prefix = vocabulary.prefix([], [])
    suppressed = np.flatnonzero(vocabulary.suppression).tolist()
    (expected,) = reference.model.generate(
        reference.encode(mel),
        [prefix],
        beam_size=1,
        suppress_tokens=suppressed,
        return_scores=True,
        length_penalty=0,
    )
    tokens = expected.sequences_ids[0]

    network, no_bias = Network(onnx_folder(checkpoint)), np.zeros(WINDOW_FRAMES, np.float32)
    _, cross = network.encode(mel, range(WINDOW_FRAMES), network.no_frames, no_bias)
    _, _, past = network.decode(prefix[:1], network.no_tokens, cross, no_bias)
    logits, _, _ = network.decode(prefix[1:] + tokens, past, cross, no_bias, len(prefix) - 2)
    logits += vocabulary.suppression
    assert logits.argmax(axis=1).tolist() == [*tokens, vocabulary.end]
    log_chance = (logits.max(axis=1) - np.logaddexp.reduce(logits, axis=1)).sum()
    assert log_chance == pytest.approx(expected.scores[0], abs=0.5)


@pytest.mark.parametrize("voice", ["john", "ljspeech"])
def test_live_words_and_times_match_faster_whisper_on_the_whole_clip(reference, voice):
    samples = np.concatenate([silence(1), say(LONGER, voice), silence(1)])
    segments, _ = reference.transcribe(samples, language="en", word_timestamps=True)
    expected = [word for segment in segments for word in segment.words]
    words = final_words(caption(samples))
    assert keys(" ".join(word["text"] for word in words)) == keys(" ".join(word.word for word in expected))
    assert (
        np.median([abs(word["end"] - other.end) for word, other in zip(words, expected, strict=True)]) < 0.15
    )


@pytest.mark.parametrize("draft", [SENTENCE, "Please send the bucket of water", "Nothing like it"])
def test_a_draft_never_changes_the_result(draft):
    plain, vocabulary = load_engine("base.en", ["en"])
    drafted, _ = load_engine("base.en", ["en"])
    expected = plain.decode(request(say(SENTENCE)))
    assert drafted.decode(request(say(SENTENCE), draft=vocabulary.encode(draft))).tokens == expected.tokens


def test_the_conversion_is_identical_to_ctranslate2s_own(tmp_path):
    tiny = find_checkpoint("tiny")
    ctranslate2.converters.TransformersConverter("openai/whisper-tiny").convert(
        str(tmp_path), quantization="int8", force=True
    )
    ours = ctranslate2_folder(tiny)
    assert (ours / "model.bin").read_bytes() == (tmp_path / "model.bin").read_bytes()
    assert (ours / "vocabulary.json").read_bytes() == (tmp_path / "vocabulary.json").read_bytes()
    our_config, config = (json.loads((folder / "config.json").read_bytes()) for folder in (ours, tmp_path))
    assert our_config.items() <= config.items()


def test_a_ctranslate2_folder_runs_through_the_same_loop(checkpoint):
    events = caption(say(SENTENCE), piece=8000, model=str(ctranslate2_folder(checkpoint)))
    assert keys(final_text(events)) == keys(SENTENCE)


def test_a_first_start_needs_no_torch_and_a_damaged_cache_is_made_again(tmp_path, monkeypatch):
    find_checkpoint("tiny")
    monkeypatch.setenv("DISFL_CACHE", str(tmp_path))
    start = [
        sys.executable,
        "-c",
        "import sys, disfl_stream; disfl_stream.Captioner(model='tiny', tagger='crf');"
        "sys.exit('torch' in sys.modules)",
    ]
    assert subprocess.call(start) == 0
    (folder,) = tmp_path.iterdir()

    (folder / "decoder.onnx").write_bytes(b"half a file")
    loading._load.cache_clear()
    assert "report" in final_text(caption(say(SENTENCE), model="tiny"))


def test_damaged_weights_are_named(tmp_path, checkpoint):
    for path in checkpoint.folder.glob("*.json"):
        (tmp_path / path.name).write_bytes(path.read_bytes())
    (tmp_path / "model.safetensors").write_bytes(b"half a file")
    with pytest.raises(ModelError, match="Cannot load the model in"):
        load_engine(str(tmp_path), ["en"])


def test_an_english_model_refuses_another_language():
    with pytest.raises(InputError, match="only English"):
        load_engine("base.en", ["fr"])


def test_tokens_start_where_their_attention_rises():
    peaks = [10, 30, 38, 70]
    attention = np.exp(-0.5 * (np.arange(100) - np.array(peaks)[:, None]) ** 2)
    assert np.abs(np.array(align(attention)) - peaks).max() <= 1


def test_alignment_never_goes_back():
    for seed in range(20):
        starts = align(np.random.default_rng(seed).random((12, 1 + seed)))
        assert starts == sorted(starts)
        assert 0 <= starts[0] <= starts[-1] <= 1 + seed
