"""`disfl-stream train`, with an encoder small enough to train in seconds."""

import random
import shutil
import string
from dataclasses import replace

import numpy as np
import pytest
import torch
from tokenizers import Tokenizer, models, pre_tokenizers, processors
from transformers import BertConfig, BertModel, PreTrainedTokenizerFast

from bench import ghosh
from disfl_stream.acoustic.words import Word
from disfl_stream.cli.train import main
from disfl_stream.models.description import read_description
from disfl_stream.models.features import Window, spoken_words
from disfl_stream.models.lexicon import ENGLISH
from disfl_stream.models.loading import load_folder
from disfl_stream.models.parsing import PARSER_FOLDER, Parser
from disfl_stream.models.roles import Role
from disfl_stream.models.tagging import ModelTagger
from disfl_stream.models.training import network_training
from disfl_stream.models.training.corpora.brackets import parse_brackets
from disfl_stream.models.training.network_training import CHECKPOINT_FILE, Trainer, targets
from disfl_stream.models.training.sampling import Example
from disfl_stream.models.training.settings import Architecture
from disfl_stream.text import clean

VOCABULARY = ["we", "need", "the", "red", "blue", "plan", "today", "send", "it", "to", "them", "now"]


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("encoder")
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "zap", *VOCABULARY, *string.ascii_lowercase]
    tokenizer = Tokenizer(
        models.WordPiece({piece: number for number, piece in enumerate(pieces)}, unk_token="[UNK]")
    )
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    PreTrainedTokenizerFast(tokenizer_object=tokenizer).save_pretrained(folder)
    torch.manual_seed(0)
    torch.set_num_threads(1)
    config = BertConfig(
        vocab_size=len(pieces),
        hidden_size=32,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=64,
    )
    BertModel(config).save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def own_text(tmp_path_factory):
    rng, lines = random.Random(0), []
    for _ in range(300):
        words = rng.sample(VOCABULARY, 8)
        at = rng.randrange(7)
        words[at] = f"[ {words[at]} + {rng.choice(('', '{zap}'))} {words[at]} ]"
        lines.append(" ".join(words))
    path = tmp_path_factory.mktemp("text") / "own.txt"
    path.write_text("\n".join(lines))
    return path


@pytest.fixture(scope="module")
def run(encoder, own_text):
    def run(output, *options, words=1000):
        arguments = ["--text", own_text, "--encoder", encoder, "--output", output, "--words", words]
        return main([str(part) for part in (*arguments, "--learning-rate", 0.003, *options)])

    return run


@pytest.fixture(scope="module")
def trained(run, tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained")
    assert run(folder, words=70_000) == 0
    return folder


def weights_in(folder):
    return torch.load(folder / CHECKPOINT_FILE)["network"]["word_head.weight"]


def test_a_network_learns_from_own_text_and_loads_by_path(trained):
    assert clean("we need the the plan zap plan today", tagger=str(trained)) == "we need the plan today"
    assert read_description(trained).data == ["own.txt"]


def test_the_int8_graph_gives_the_labels_of_the_torch_model(trained, encoder, own_text):
    trainer = Trainer(Architecture(str(encoder)), Parser(trained / PARSER_FOLDER))
    trainer.start_from(trained / CHECKPOINT_FILE)
    exact, exported = ModelTagger(trainer, read_description(trained)), load_folder(trained)
    words = [token.word() for token in parse_brackets(own_text.read_text())]
    passages = [words[:1], words[:9], words[20:50], words[50:800]]
    labels = [
        [tag.label for tags in tagger.tag_all(passages) for tag in tags] for tagger in (exact, exported)
    ]
    assert labels[0].count("reparandum") > 50
    assert np.mean(np.equal(*labels)) >= 0.99
    spoken = [spoken_words(passage, ENGLISH) for passage in passages]
    for one, two in zip(exact.score(spoken), exported.score(spoken), strict=True):
        assert np.abs(one.roles - two.roles).mean() < 0.005


def test_the_parse_changes_what_the_network_says(trained, encoder):
    spoken = [spoken_words([Word(word) for word in VOCABULARY], ENGLISH)]
    scores = []
    for parser in (Parser(trained / PARSER_FOLDER), None):
        trainer = Trainer(Architecture(str(encoder)), parser)
        trainer.start_from(trained / CHECKPOINT_FILE)
        scores.append(ModelTagger(trainer, read_description(trained)).score(spoken)[0].roles)
    assert not np.allclose(*scores, atol=0)


def test_a_token_head_without_a_parse_is_a_setting_and_training_is_seeded(run, tmp_path):
    for name, seed in (("first", 1), ("again", 1), ("other", 2)):
        assert run(tmp_path / name, "--head", "token", "--no-gcn", "--features", "copy", "--seed", seed) == 0
    assert torch.equal(weights_in(tmp_path / "first"), weights_in(tmp_path / "again"))
    assert not torch.equal(weights_in(tmp_path / "first"), weights_in(tmp_path / "other"))
    assert not (tmp_path / "first" / PARSER_FOLDER).exists()
    assert clean("we need it", tagger=str(tmp_path / "first")) == "we need it"


@pytest.mark.parametrize("head", ["token-crf", "linear-span"])
def test_the_papers_heads_learn_and_run_without_torch(head, run, tmp_path):
    assert run(tmp_path, "--head", head, "--no-gcn", words=30_000) == 0
    assert clean("we need the the plan today", tagger=str(tmp_path)) == "we need the plan today"


def test_a_checkpoint_of_format_1_is_trained_further(run, trained, tmp_path):
    state = torch.load(trained / CHECKPOINT_FILE)
    del state["format"], state["architecture"]["head"]
    state["architecture"]["spans"] = True
    torch.save(state, tmp_path / CHECKPOINT_FILE)
    assert run(tmp_path, words=state["words"]) == 0
    assert clean("we need the the plan", tagger=str(tmp_path)) == "we need the plan"


def test_the_papers_table_trains_each_row_once_and_compares_them(data, encoder, tmp_path, monkeypatch):
    names = ["token", "span"]
    for name in names:
        row = ghosh.ROWS[name]
        small = replace(row.architecture, encoder=str(encoder))
        monkeypatch.setitem(ghosh.ROWS, name, row._replace(architecture=small, learning_rate=0.003))
    table = ghosh.measure(data, tmp_path, names, epochs=1500)
    assert list(table) == [*names, "shipped"]
    assert [table["token"][key] for key in ("encoder", "recall", "training_words")] == [
        str(encoder),
        100,
        15_000,
    ]
    assert table["span"]["gain_interval"] == [round(table["span"]["f1"] - table["token"]["f1"], 1)] * 2
    monkeypatch.delattr(ghosh, "train")
    assert ghosh.measure(data, tmp_path, names) == table


def test_an_interrupted_run_goes_on_from_its_checkpoint(run, tmp_path, monkeypatch, capsys):
    save, saved = Trainer._save, []

    def save_and_stop(self, checkpoint, optimizer, words):
        save(self, checkpoint, optimizer, words)
        saved.append(words)
        if len(saved) == 1:
            raise KeyboardInterrupt

    monkeypatch.setattr(network_training, "_CHECKPOINT_WORDS", 2000)
    monkeypatch.setattr(Trainer, "_save", save_and_stop)
    assert run(tmp_path, "--no-gcn", words=4000) == 130
    capsys.readouterr()
    assert run(tmp_path, "--no-gcn", words=4000) == 0
    assert len(saved) == 2
    assert saved[0] < 4000 <= saved[1]
    assert "100%" in capsys.readouterr().err


def test_a_checkpoint_of_other_settings_is_not_overwritten(run, trained, tmp_path, capsys):
    folder = shutil.copytree(trained, tmp_path / "copy")
    assert run(folder, "--head", "token") == 1
    assert "trained with other settings" in capsys.readouterr().err
    assert torch.equal(weights_in(folder), weights_in(trained))


def test_a_crf_trains_on_the_corpora_with_a_teacher(data, trained, tmp_path, capsys):
    options = ["--model", "crf", "--data", data, "--teacher", trained, "--words", 5000, "--output", tmp_path]
    assert main([str(option) for option in options]) == 0
    assert "ami_tune: precision" in capsys.readouterr().out
    assert clean("we we need a plan", tagger=str(tmp_path)) == "we need a plan"
    assert len(read_description(tmp_path).data) == 4


def test_a_parser_trains_on_a_treebank(data, tmp_path):
    treebank = data / "ud_english_ewt" / "sources" / "one.conllu"
    assert main(["--model", "parser", "--treebank", *[str(treebank)] * 12, "--output", str(tmp_path)]) == 0
    assert Parser(tmp_path).parse([["we", "don't", "need", "new", "plans"]])[0].heads == [2, 2, 2, 4, 2]


def test_only_a_whole_run_of_one_role_is_a_span():
    tokens = parse_brackets("go [ to Rome + {no} home ] now")
    tokens[-1] = tokens[-1]._replace(is_sure=False)
    by_word, by_span = targets([Example(Window([], {}), tokens)])
    assert by_word.tolist() == [[0, Role.CORRECTION, Role.CORRECTION, Role.EDIT, Role.REPAIR, -100]]
    assert (by_span[0] > 0).nonzero().tolist() == [[1, 1], [3, 0], [4, 0]]
    assert by_span[0, 4, :2].tolist() == [Role.REPAIR, -100]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("", "Nothing to train on"),
        ("--model parser", "Nothing to train the parser on"),
        ("--text missing.txt", "Cannot read missing.txt"),
        ("--data missing", "No AMI meetings"),
        ("--corpora ami", "need --data"),
        ("--data . --corpora timit", "'timit' is not one of"),
        ("--words 0", "0 is not above 0"),
        ("--threshold 2", "below 1"),
        ("--text {text} --language xx", "No parser in"),
        ("--text {text} --encoder {text}", "Cannot load the encoder"),
        ("--text {text} --model crf --output {text}", "Cannot make the folder"),
    ],
)
def test_bad_usage_gives_one_line(options, cause, own_text, tmp_path, capsys):
    assert main(["--output", str(tmp_path), *(part.format(text=own_text) for part in options.split())]) == 1
    *progress, message = capsys.readouterr().err.splitlines()
    assert cause in message
    assert progress in ([], ["Reading"])
