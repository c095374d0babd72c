"""`--text` on one transcript."""

import json
import subprocess
import sys
import unicodedata

import pytest

from disfl_stream import WordCaptioner, clean
from tests.files import (
    CLEANED,
    LOG,
    PLAIN,
    SAMPLES,
    SRT,
    TEAMS,
    WHISPER,
    ZOOM,
    log_of,
    words_event,
)
from tests.files import cli as cli
from tests.support import assert_one_line_error, final_text, final_words, of_type, run, timed


@pytest.fixture
def cleaned(cli):
    def read(name, content, *arguments):
        done = cli("--text", name, *arguments, files={name: content})
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout

    return read


def test_plain_text_keeps_its_lines_times_and_speakers(cleaned):
    assert cleaned("a.txt", PLAIN) == (
        "Meeting notes\n\n[00:01:02] Zoé Müller: I think we should go\nto the café on Friday.\nBob: Yes.\n"
    )


def test_plain_text_is_cleaned_as_in_python(cleaned):
    text = "Um, we we need\r\nthe the plan.\r\n\r\n  It is, uh, late.\r\n"
    assert cleaned("a.txt", text) == clean(text, tagger="crf") != text


@pytest.mark.parametrize(
    "text",
    [
        "Ann: Monday?\nBob: No, Tuesday.\n",
        "Ann: I like the\nBob: the plan is good\n",
        "ann: yes\nbob: really\nann: yes\n",
        "- the plan\n- the plan for May\n",
        "  Two  spaces,\ta tab\u00a0and\r\n\r\n\r\nno last break",
        "10:30 suits me: see https://example.org/a:b\n",
    ],
)
def test_fluent_text_is_unchanged(cleaned, text):
    assert cleaned("a.txt", text) == text


def test_a_disfluency_reaches_across_a_backchannel(cleaned):
    text = "Ann: We should go to the\nBob: Mm-hm.\nAnn: to the office.\n"
    assert cleaned("a.txt", text) == "Ann: We should go\nBob: Mm-hm.\nAnn: to the office.\n"


def test_a_clause_before_a_colon_is_not_a_name(cleaned):
    assert cleaned("a.txt", "Um, the the problem is: time.\n") == "The problem is: time.\n"


def test_zoom_vtt_is_cleaned_in_place(cleaned):
    expected = ZOOM.replace("Um, I I", "I").replace("go to the", "go")
    assert cleaned("a.vtt", ZOOM) == expected.replace("3\n00:00:06.500 --> 00:00:07.000\nBob: Uh.\n\n", "")


def test_teams_vtt_keeps_its_ids_settings_voices_and_notes(cleaned):
    expected = TEAMS.replace("<i>Um,</i> I I", "I").replace("go to the<", "go<")
    assert cleaned("a.vtt", TEAMS) == expected.replace(
        "9d1c/13-0\n00:00:06.500 --> 00:00:07.000\n<v Bob>Uh.</v>\n\n", ""
    )


def test_srt_is_counted_anew_and_a_name_outlives_its_cue(cleaned):
    assert cleaned("a.srt", SRT) == (
        "1\n00:00:01,000 --> 00:00:04,000\nZoé Müller: <i>I think we should\ngo</i>\n\n"
        "2\n00:00:04,100 --> 00:00:06,000\nto the café on Friday.\n\n"
        "3\n00:00:07,500 --> 00:00:09,000\nBob: Yes.\n"
    )


@pytest.mark.parametrize(
    ("payload", "expected"),
    [
        ("- Yes.\n- Yes.", "- Yes.\n- Yes."),
        ("<v Ann>Um.</v>\n<v Bob>Yes.</v>", "<v Bob>Yes.</v>"),
        ("We need\num\nmore.", "We need\nmore."),
        ("Um, r&amp;d &lt;b&gt;", "R&amp;d &lt;b&gt;"),
        ("<i>We need, um,</i> more.", "<i>We need</i> more."),
        ("Um,&nbsp;yes.", "Yes."),
    ],
)
def test_markup_in_a_cue(cleaned, payload, expected):
    head = "WEBVTT\n\n00:01.000 --> 00:02.000\n"
    assert cleaned("a.vtt", f"{head}{payload}\n") == f"{head}{expected}\n"


def test_whisper_json_keeps_its_shape_and_word_times(cleaned):
    result = json.loads(cleaned("a.json", WHISPER))
    assert result["text"] == " I think we should go to the café on Friday. Yes."
    assert [(each["start"], each["speaker"]) for each in result["segments"]] == [
        (1, "Zoé Müller"),
        (3.5, "Zoé Müller"),
        (7.5, "Bob"),
    ]
    for each in result["segments"]:
        assert "".join(word["word"] for word in each["words"]) == each["text"]
    assert result["segments"][0]["words"][0] == {"word": " I", "start": 1.5, "end": 1.75}


@pytest.mark.parametrize(
    ("document", "expected"),
    [
        ({"text": "Um, yes."}, {"text": "Yes."}),
        ([{"start": 0, "end": 1, "text": "Um, yes."}], [{"start": 0, "end": 1, "text": "Yes."}]),
        (
            {"language": "english", "text": "Um, yes.", "words": [{"word": "Um"}, {"word": "yes"}]},
            {"language": "english", "text": "Yes.", "words": [{"word": "yes"}]},
        ),
        (
            {"transcription": [{"offsets": {"from": 0, "to": 900}, "text": " Um, yes."}]},
            {"transcription": [{"offsets": {"from": 0, "to": 900}, "text": " Yes."}]},
        ),
        (
            {"text": " Um, yes.", "chunks": [{"timestamp": [0, None], "text": " Um, yes."}]},
            {"text": " Yes.", "chunks": [{"timestamp": [0, None], "text": " Yes."}]},
        ),
        (
            {"text": "Um, go-to.", "words": [{"word": "Um,"}, {"word": " go"}, {"word": "-to.", "end": 2}]},
            {"text": "Go-to.", "words": [{"word": " Go-to.", "end": 2}]},
        ),
    ],
)
def test_other_programs_whisper_json(cleaned, document, expected):
    assert json.loads(cleaned("a.json", json.dumps(document))) == expected


@pytest.mark.parametrize("name", ["zoom.vtt", "teams.vtt", "a.srt", "whisper.json"])
def test_verbatim_is_byte_for_byte(cleaned, name):
    text = SAMPLES[name].replace("\n", "\r\n")
    assert cleaned(name, text, "--level", "verbatim") == text


SAVED_OTHERWISE = {
    "as it is": lambda text: text,
    "byte-order mark": lambda text: "\ufeff" + text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "blank lines": lambda text: "\n \n" + text.replace("\n\n", "\n\n\n \n") + "\n\n",
    "double spacing": lambda text: text if "STYLE" in text else text.replace("\n", "\n\n"),
    "trailing spaces": lambda text: text.replace("\n", "  \n"),
    "no last break": str.rstrip,
    "accents apart": lambda text: text.replace("Zoé", unicodedata.normalize("NFD", "Zoé"), 1),
}


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.parametrize("change", SAVED_OTHERWISE)
def test_the_same_words_however_a_file_is_saved(cleaned, name, change):
    assert cleaned(name.upper(), SAVED_OTHERWISE[change](SAMPLES[name]), "--format", "text") == CLEANED


@pytest.mark.parametrize("name", SAMPLES)
def test_the_format_is_known_without_an_extension(cleaned, name):
    assert cleaned("export", SAMPLES[name], "--format", "text") == CLEANED


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.parametrize("form", ["vtt", "srt", "jsonl"])
def test_conversions_keep_words_and_speakers(cleaned, name, form):
    converted = cleaned(name, SAMPLES[name], "--format", form)
    assert cleaned(f"b.{form}", converted, "--format", "text") == CLEANED


def test_converted_cues_keep_their_times(cleaned):
    converted = cleaned("a.vtt", ZOOM, "--format", "srt")
    assert [line for line in converted.splitlines() if "-->" in line] == [
        "00:00:01,000 --> 00:00:04,000",
        "00:00:04,100 --> 00:00:06,000",
        "00:00:07,500 --> 00:00:09,000",
    ]


def test_a_live_log_is_labelled_again(cleaned):
    captioner = WordCaptioner(level="verbatim", tagger="crf", speaker="Ann")
    words, events = timed("Um, we we need the plan. It is late."), []
    for count in range(1, len(words) + 1):
        events += captioner.feed([*words[: count - 1], "hiss"], 0, count - 1)
    events += captioner.feed(words, 0) + captioner.finish()
    again = [json.loads(line) for line in cleaned("a.jsonl", log_of(*events)).splitlines()]
    assert final_text(again) == "We need the plan. It is late."
    assert [(word["text"], word["start"]) for word in final_words(again)] == [
        (word["text"], round(word["start"], 3)) for word in words
    ]
    assert {event["speaker"] for event in of_type(again, "caption")} == {"Ann"}


def test_appended_runs_follow_each_other_and_a_cut_line_is_reported(cli):
    second = log_of({"type": "hello", "epoch": "b"}, words_event(0, 0, "Later words.", 0))
    content = (LOG + '{"type":"wor\n' + second + '{"type":"words","text":"é').encode()[:-1]
    done = cli("--text", "a.jsonl", "--format", "srt", files={"a.jsonl": content})
    assert done.returncode == 0
    assert "Bob: Yes." in done.stdout
    assert done.stdout.endswith("00:00:07,500 --> 00:00:08,333\nLater words.\n\n")
    assert [line.split(": ")[1] for line in done.stderr.splitlines()] == [
        "a.jsonl, line 8",
        "a.jsonl, line 11",
    ]


def test_a_log_keeps_its_gaps_and_prosody(cleaned):
    event = words_event(0, 0, "Yes.", 9)
    measures = {"duration_s": 0.25, "relative_duration": 1, "energy_db": -20, "relative_energy_db": 0}
    event["words"][0]["prosody"] = measures
    log = log_of({"type": "gap", "source": 0, "start": 1, "end": 4, "reason": "Too slow."}, event)
    again = [json.loads(line) for line in cleaned("a.jsonl", log).splitlines()]
    assert of_type(again, "gap")[0]["end"] == 4
    assert final_words(again)[0]["prosody"].items() >= measures.items()


def test_a_french_log_keeps_its_punctuation_on_its_words(cleaned):
    captioner = WordCaptioner("fr", tagger="crf")
    events = captioner.feed(timed("On part demain, euh? Oui!")) + captioner.finish()
    for kept in (events, [event for event in events if event["type"] != "words"]):
        assert cleaned("a.jsonl", log_of(*kept), "--format", "text").endswith("\u00a0?\nOui\u00a0!\n")
    assert "euh" not in cleaned("a.jsonl", log_of(*events), "--format", "text")


@pytest.mark.parametrize("mark", ["\v", "\x85", "\x1f"])
def test_a_control_character_between_words_does_not_join_them(cleaned, mark):
    assert cleaned("a.txt", f"Um, the plan{mark}is ready.\n") == "The plan is ready.\n"


def test_a_subscribers_log_has_only_captions(cleaned):
    caption = {"type": "caption", "source": 0, "speaker": "Ann", "line": 3, "range": [40, 42]}
    log = log_of(caption | {"settled": "Good"}, caption | {"settled": "Good morning.", "done": True})
    assert cleaned("a.jsonl", log, "--format", "text") == "Ann: Good morning.\n"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", '{"language": "pt", "text": "Eu vi um carro."}'),
        ("a.vtt", "WEBVTT\nLanguage: pt-BR\n\n00:01.000 --> 00:02.000\nEu vi um carro.\n"),
        ("a.jsonl", log_of({"type": "status", "language": "pt"}, words_event(0, 0, "Eu vi um carro.", 0))),
    ],
)
def test_a_stated_language_is_believed(cli, name, content):
    done = cli("--text", name, "--format", "text", files={name: content})
    assert done.stdout == "Eu vi um carro.\n"
    assert "no tagger for the language 'pt" in done.stderr
    assert cli("--text", name, "--format", "text", "--language", "en").stdout == "Eu vi carro.\n"
    assert cli("--text", name, "--format", "text", "--language", "auto").stdout == done.stdout


@pytest.mark.parametrize("language", ["auto", "en,fr"])
def test_a_language_is_not_guessed_from_text(cli, language):
    done = cli("--text", "a.txt", "--language", language, files={"a.txt": PLAIN})
    assert_one_line_error(done, "a.txt: it does not state its language")


@pytest.mark.parametrize("form", [(), ("--format", "text"), ("--format", "csv"), ("--format", "brackets")])
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "\x1b]0;title\x07Ann: \x1b[31mUm, red\x1b[0m \x9b\x08text\n"),
        ("a.vtt", "WEBVTT\n\n00:01.000 --> 00:02.000\n<v A&#27;>Um, red &#x81;\x1btext\n"),
        ("a.json", r'{"text": "Um, \u001b[31mred \ud800text", "speaker": "\u009b", "é": "\u009b\ud800"}'),
    ],
)
def test_no_control_character_comes_out(cleaned, name, content, form):
    output = cleaned(name, content, *form)
    assert output.replace("\n", "").isprintable()
    assert "31m" not in output


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", b"fine\r\ncaf\xe9\n", "a.txt, line 2: this is not UTF-8"),
        ("a.txt", "hello".encode("utf-16"), "line 1: this is not UTF-8"),
        ("a.txt", "hello".encode("utf-16-le"), "line 1: this is not UTF-8"),
        ("a.txt", "", "is empty"),
        ("a.vtt", "hello\n", "line 1: a WebVTT file starts with WEBVTT"),
        ("a.vtt", ZOOM.replace("04.100 -->", "04.100 ->"), "line 8: expected a cue's times"),
        ("a.vtt", ZOOM.replace("00:00:04.100", "00:00:xx.100"), "line 8: expected a cue's times"),
        ("a.vtt", ZOOM.replace("00:00:04.100", "00:00:74.100"), "line 8: expected a cue's times"),
        ("a.vtt", ZOOM.replace("00:00:04.100", "00:00:07.100"), "line 8: the cue ends before it starts"),
        ("a.vtt", TEAMS.replace("00:00:04.100 --> 00:00:06.000\n", ""), "line 15: expected a cue's times"),
        ("a.srt", SRT.replace("00:00:04,100 --> 00:00:06,000\n", ""), "line 7: expected a cue's times"),
        ("a.srt", "Just some text.\n", "line 1: expected a cue's times"),
        ("a.json", '{\n"text": "a",\n}', "line 3: this is not valid JSON"),
        ("a.json", '{"results": []}', "not Whisper's"),
        (
            "a.json",
            '{"segments": [\n{"text": "a"},\n{"text": 1}]}',
            "line 3: segment 2: 'text' must be a string",
        ),
        ("a.json", '{"text": "a", "start": NaN}', "a time must be a number"),
        ("a.json", "[" * 100_000, "nested more than 32"),
        ("a.json", "[" * 33 + "]" * 33, "nested more than 32"),
        ("a.json", "[" + "[]," * 13_000_000, "more than 25,000,000 values"),
        ("a.json", "1" * 5_000, "too many digits"),
        ("a.jsonl", LOG + "oops\n" + LOG, "line 8: this is not valid JSON"),
        ("a.jsonl", LOG + '{"type":"words","from":-1}\n', "line 8: 'from' must be a whole number"),
        ("a.jsonl", '{"type":"Results","channel":{}}\n', "none of its events"),
        ("a.txt", "a " * 2_000_001, "more than 2,000,000 words"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_a_bad_transcript_gets_its_cause_and_line(cli, name, content, message):
    done = cli("--text", name, "--output", "out.csv", files={name: content})
    assert_one_line_error(done, message)
    assert done.stdout == ""


def test_a_conversion_that_lacks_times_says_so_and_writes_nothing(cli, tmp_path):
    done = cli("--text", "a.txt", "--output", "b.txt", "--output", "b.srt", files={"a.txt": PLAIN})
    assert_one_line_error(done, "lacks the times that srt needs")
    assert [path.name for path in tmp_path.iterdir()] == ["a.txt"]


def test_standard_input_with_the_default_tagger():
    done = run("--text", "-", stdin=b"Um, I I think so.\r\n")
    assert (done.returncode, done.stdout, done.stderr) == (0, "I think so.\r\n", "")


def test_no_recogniser_is_imported():
    script = (
        "import sys; from disfl_stream.cli.main import main; main(['--text', '-', '--tagger', 'crf']);"
        "print(sorted({'av', 'ctranslate2', 'faster_whisper', 'onnxruntime', 'spacy'} & set(sys.modules)))"
    )
    done = subprocess.run([sys.executable, "-c", script], input="Um, yes.\n", capture_output=True, text=True)
    assert done.stdout == "Yes.\n[]\n"
