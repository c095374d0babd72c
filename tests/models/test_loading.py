import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from disfl_stream.acoustic.errors import ModelError
from disfl_stream.acoustic.words import Word
from disfl_stream.models.description import read_description
from disfl_stream.models.labels import Kind, Label
from disfl_stream.models.loading import WEIGHTS, load_tagger
from disfl_stream.models.parsing import PARSER_FOLDER, RELATIONS, Parser


def words_of(text):
    return [Word(word) for word in text.split()]


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(WEIGHTS / "en" / "crf", tmp_path / "étiqueteur")


def test_the_span_gcn_is_the_default_for_any_spelling_of_english():
    assert {load_tagger("auto", language).name for language in ("en", "EN", "en-GB", "en_US")} == {"span-gcn"}
    assert load_tagger().reason is None
    assert load_tagger("crf").name == "crf"


@pytest.mark.parametrize(
    ("language", "text"), [("pt", "eu vi um carro"), ("de", "er kommt um zehn"), ("", "um")]
)
def test_a_language_without_a_tagger_passes_through(language, text):
    tagger = load_tagger("auto", language)
    assert tagger.name == "none"
    assert repr(language) in tagger.reason
    assert {tag.label for tag in tagger.tag(words_of(text))} == {Label.FLUENT}


def test_a_folder_is_a_tagger(folder):
    words = words_of("we we should go")
    assert load_tagger(str(folder)).tag(words) == load_tagger("crf").tag(words)


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"roles": ["fluent", "disfluent"]}, "its labels are fluent, disfluent"),
        ({"features": {"copy": {"same_next": 3}}}, "'copy' features differ"),
        ({"features": {"gaze": {"left": 2}}}, "'gaze' features differ"),
        ({"name": "lstm"}, "unknown type 'lstm'"),
        ({"sha256": "0"}, "is damaged"),
        ({"thresholds": {"remove": "high"}}, "does not describe a tagger"),
    ],
)
def test_weights_that_do_not_match_the_code_are_refused(folder, change, reason):
    path = folder / "meta.json"
    path.write_text(json.dumps(json.loads(path.read_text(encoding="utf-8")) | change))
    with pytest.raises(ModelError, match=reason):
        load_tagger(str(folder))


def test_a_path_that_is_no_tagger_names_the_choices(tmp_path):
    with pytest.raises(ModelError, match="auto, span-gcn, crf"):
        load_tagger(str(tmp_path / "missing"))


@pytest.mark.parametrize("name", ["span-gcn", "crf"])
def test_shipped_weights_describe_themselves_and_may_be_used_at_work(name):
    folder = WEIGHTS / "en" / name
    description = read_description(folder)
    assert description.scores
    assert description.known_failures
    assert description.data
    assert not any("NC" in credit for credit in description.data)
    assert all(path.stat().st_size < 40e6 for path in folder.rglob("*"))


@pytest.mark.parametrize("name", ["span-gcn", "crf"])
def test_each_tagger_gives_every_label(name):
    texts = ["Um, I I think it's, you know, fine.", "I want a flight to Boston, uh, I mean to Denver."]
    tags = [tag for part in load_tagger(name).tag_all([words_of(text) for text in texts]) for tag in part]
    assert {tag.label for tag in tags} == set(Label)
    assert {tag.kind for tag in tags} >= {Kind.REPETITION, Kind.CORRECTION}
    assert all(0 <= tag.p <= 1 for tag in tags)


@pytest.mark.parametrize("name", ["span-gcn", "crf"])
def test_streams_on_many_threads_get_the_labels_that_they_would_alone(name):
    def tag(number):
        return load_tagger(name).tag(words_of(f"we we need {number} of the the item{number}"), 0.1)

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(tag, range(40))) == [tag(number) for number in range(40)]


def test_tagging_does_not_import_torch():
    code = "import sys; from disfl_stream.text import clean; print(clean('we we go'), 'torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "we go False"


def test_the_parser_attaches_bare_words():
    (tree,) = Parser(WEIGHTS / "en" / "span-gcn" / PARSER_FOLDER).parse([["we", "need", "a", "new", "plan"]])
    assert tree.heads == [1, 1, 4, 4, 1]
    assert [RELATIONS[number] for number in tree.relations] == ["nsubj", "ROOT", "det", "amod", "obj"]
