import pytest

from bench.dutrey import SYSTEMS, TASKS, Experiment
from bench.dutrey.corpora import Entry
from bench.dutrey.parts_of_speech import PartsOfSpeech
from bench.dutrey.slots import score, slots_of
from bench.scoring import errors
from disfl_stream import clean
from disfl_stream.acoustic.errors import InputError
from disfl_stream.cli.train import main
from disfl_stream.models.lexicon import FRENCH
from disfl_stream.models.loading import WEIGHTS
from disfl_stream.models.parsing import PARSER_FOLDER, Parser
from disfl_stream.models.roles import Role
from disfl_stream.models.training.corpora.brackets import parse_brackets
from disfl_stream.models.training.corpora.duel import read_duel
from disfl_stream.models.training.corpora.rhapsodie import read_rhapsodie
from disfl_stream.models.training.corpora.spoken_treebank import read_utterances
from disfl_stream.models.training.french_recipe import read_treebanks

# Id, form, part of speech, head and relation.
SENTENCE = """1 j' PRON 2 nsubj|2 ai VERB 7 reparandum|3 , PUNCT 2 punct|4 euh INTJ 7 discourse
|5 , PUNCT 4 punct|6 j' PRON 7 nsubj|7 ai VERB 0 root|8-9 du _ _ _|8 de ADP 10 case|9 le DET 10 det
|10 pain NOUN 7 obj|11 . PUNCT 7 punct"""
FLUENT = "1 on PRON 2 nsubj|2 prend VERB 0 root|3 le DET 4 det|4 train NOUN 2 obj|5 . PUNCT 2 punct"


def conllu(name, sentence=SENTENCE):
    lines = [f"# sent_id = {name}"]
    for number, form, tag, head, relation in map(str.split, sentence.split("|")):
        begin = 100 * int(number.split("-")[0])
        extras = f"AlignBegin={begin}|AlignEnd={begin + 100}" + "|SpaceAfter=No" * form.endswith("'")
        lines.append("\t".join([number, form, "_", tag, "_", "_", head, relation, "_", extras]))
    return "\n".join(lines) + "\n\n"


def syllable(begin, f0):
    return "1.1" + "\t_" * 8 + f"\tAlignBegin={begin}|AlignEnd={begin + 100}|MeanF0={f0}|AvgAmplitude=40\n"


@pytest.fixture
def data(tmp_path):
    files = {
        "rhapsodie/ud/fr_rhapsodie-ud-train.conllu": conllu("A-1"),
        "rhapsodie/ud/fr_rhapsodie-ud-dev.conllu": conllu("B-1"),
        "rhapsodie/ud/fr_rhapsodie-ud-test.conllu": conllu("B-2"),
        "rhapsodie/sud_prosody_pauses/A.conllu": "# sent_id = A-1\n"
        + syllable(200, 100)
        + syllable(400, 200),
        "rhapsodie/sud_prosody_pauses/B.conllu": "",
        "parisstories/fr_parisstories-ud-train.conllu": conllu("story_1"),
        "parisstories/fr_parisstories-ud-dev.conllu": conllu("tale_1", FLUENT),
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text, encoding="utf-8")
    return tmp_path


def test_a_treebank_gives_words_as_a_recogniser_writes_them(data):
    (side,) = read_rhapsodie(data / "rhapsodie", "train")
    assert [(token.text, token.role) for token in side.tokens] == [
        ("j'ai,", Role.REPETITION),
        ("euh,", Role.EDIT),
        ("j'ai", Role.REPAIR),
        ("du", Role.FLUENT),
        ("pain.", Role.FLUENT),
    ]
    assert (side.tokens[0].start, side.tokens[0].end) == (0.1, 0.3)
    assert [token.prosody.relative_f0_semitones for token in side.tokens[:2]] == pytest.approx([0, 12])
    assert side.tokens[2].prosody is None


def test_no_recording_is_in_two_splits(data):
    assert read_rhapsodie(data / "rhapsodie", "tune") == []
    assert len(read_rhapsodie(data / "rhapsodie", "test")[0].utterances) == 2


def test_a_bad_treebank_is_named(tmp_path):
    (tmp_path / "bad.conllu").write_text("# sent_id = 1\n1 oui\n")
    with pytest.raises(InputError, match="line 2"):
        read_utterances(tmp_path / "bad.conllu")


def test_duel_loses_its_annotators_marks(tmp_path):
    (tmp_path / "r1").mkdir()
    (tmp_path / "r1" / "r1_1.TextGrid").write_text(
        'name = "A-turns"\ntext = "pas ça"\nname = "A-utts"\n'
        "text = \"<v='il faut'> 'faut </v> (un:. +{F euh:} une) <laughter/> (<p='clé'> c- </p> + clé)?\"\n",
        encoding="utf-8",
    )
    (side,) = read_duel(tmp_path)
    assert [token.text for token in side] == ["il", "faut", "un", "euh", "une", "c-", "clé"]
    assert [token.text for token in side if token.role.is_reparandum] == ["un", "c-"]


def test_one_command_trains_a_french_tagger(data):
    options = ["--language", "fr", "--model", "crf", "--words", "3000"]
    assert main([*options, "--data", str(data), "--output", str(data / "tagger")]) == 0
    assert clean("j'ai euh j'ai du pain", tagger=str(data / "tagger")) == "j'ai du pain"


def test_the_parser_learns_from_french_trees_without_their_fillers(data):
    documents = read_treebanks(data, "train")
    assert [word.text for word in documents[0][0] if word.text][:3] == ["j'ai", ",", ","]
    assert len(documents) == 3
    options = ["--language", "fr", "--model", "parser", "--data", str(data)]
    assert main([*options, "--output", str(data / "parser")]) == 0


def test_the_shipped_french_parser_attaches_bare_words():
    (tree,) = Parser(WEIGHTS / "fr" / PARSER_FOLDER).parse([["on", "prend", "le", "train"]])
    assert tree.heads == [1, 1, 3, 1]


def test_french_fillers_are_no_recognition_errors():
    assert errors("il a euh eu peur", "Euh, il a eu peur.") == (0, 4)


def test_a_slot_is_right_only_with_both_ends_and_its_label():
    reference = slots_of([["a", "a", None, "a", None, "b", None, "a", None]])
    found = slots_of([["a", None, None, "a", None, None, None, "b", None], ["a"]])
    # Wrong ends, right, deleted, a wrong label, and one inserted.
    assert score(reference, found)["all"] == {
        "slots": 4,
        "precision": 0.25,
        "recall": 0.25,
        "f": 0.25,
        "ser": 0.75,
    }


def test_a_new_word_is_not_taken_for_a_common_one_with_its_ending():
    tagged = [("les", "DET")] * 9 + [("pommes", "NOUN"), ("tables", "NOUN"), ("chantes", "VERB")]
    assert list(map(PartsOfSpeech(tagged), ("les", "parties", "chantes", "riz"))) == ["DET"] + ["NOUN"] * 3


def test_the_papers_systems_learn_each_task(monkeypatch):
    monkeypatch.setattr("bench.dutrey._TRAINING_WORDS", 200)
    tokens = parse_brackets("je paie [ par + {euh enfin} avec ] une carte")
    side = [Entry(token._replace(start=at, end=at + 0.5), "X") for at, token in enumerate(tokens)]
    tables = Experiment([side], [side], FRENCH).tables(SYSTEMS)
    assert set(tables["BSL"]["T2XP2"]) == {"Rpd", "Edp", "Rpr", "all"}
    assert set(tables["BSL"]["T1XP1"]) == {"Rpd-Edp", "all"}
    assert [tables["CRF_LA"][task]["all"]["f"] for task in TASKS] == [1.0] * 4
