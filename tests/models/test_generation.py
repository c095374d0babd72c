import random
from collections import Counter
from itertools import islice

import pytest

from disfl_stream.acoustic.words import word_key
from disfl_stream.models.features import CLOSED, GROUPS
from disfl_stream.models.lexicon import ENGLISH
from disfl_stream.models.roles import Role
from disfl_stream.models.tagging import WINDOW_WORDS
from disfl_stream.models.training.corpora.brackets import parse_brackets
from disfl_stream.models.training.corpora.treebank import read_ewt
from disfl_stream.models.training.generation.disfluencies import CONVERSATION, ERRANDS, Stumbler
from disfl_stream.models.training.generation.sentences import deceptive_sentence, everyday_sentence
from disfl_stream.models.training.recipe import DEFAULT_CORPORA, Recipe
from disfl_stream.models.training.sampling import SPEECH_VIEWS, Source, examples
from disfl_stream.models.training.transcripts import fluent
from disfl_stream.models.training.views import View, show


@pytest.mark.parametrize("make", [everyday_sentence, deceptive_sentence])
def test_every_pattern_is_filled_in(make):
    rng = random.Random(0)
    sentences = [make(rng) for _ in range(2000)]
    assert not [sentence for sentence in sentences if set(sentence) & set("{}()|@")]
    assert len(set(sentences)) > 1500


def test_deleting_what_was_put_in_restores_the_sentence(data):
    rng = random.Random(0)
    speech = [everyday_sentence(rng).split() for _ in range(200)]
    stumbler = Stumbler(read_ewt(data / "ud_english_ewt", "train")[0], speech)
    seen = Counter()
    for sentence in speech * 5:
        tokens = stumbler.stumble(sentence, 2, rng.choice((CONVERSATION, ERRANDS)), rng)
        kept = [token.key for token in tokens if token.role in (Role.FLUENT, Role.REPAIR)]
        assert [key for key in kept if not ENGLISH.filler.fullmatch(key)] == list(map(word_key, sentence))
        seen.update(token.role for token in tokens)
    assert set(seen) == set(Role)


def test_a_bare_view_gives_nothing_away():
    tokens = parse_brackets("Send it [ to Mark, + {sorry,} to Maria. ]")
    shown = show(tokens, View.BARE, False, ENGLISH, random.Random(0))
    assert " ".join(token.text for token in shown) == "send it to mark sorry to maria"
    assert [token.role for token in shown] == [token.role for token in tokens]


def test_prefixes_keep_the_labels_of_the_whole_and_are_never_shown_as_finished():
    source = Source("one", lambda _: [parse_brackets("go [ to Rome + to Paris ] now")], 1, {View.BARE: 1})
    drawn = list(islice(examples([source], GROUPS, ENGLISH, random.Random(0)), 300))
    prefixes = [example for example in drawn if example.window.keys == ["go", "to", "rome"]]
    assert prefixes
    for example in prefixes:
        assert example.tokens[-1].role is Role.CORRECTION
        assert example.window.features["ending"][-1] < 1 + 4 * CLOSED


def test_sources_are_mixed_by_their_share_of_the_words():
    sources = [
        Source("short", lambda _: [fluent("a a a")], 3, {View.BARE: 1}),
        Source("long", lambda _: [fluent("b " * 300)], 1, {View.BARE: 1}),
    ]
    drawn = list(islice(examples(sources, GROUPS, ENGLISH, random.Random(0)), 2000))
    counts = Counter(key for example in drawn for key in example.window.keys)
    assert counts["a"] / counts["b"] == pytest.approx(3, rel=0.05)
    assert max(len(example.tokens) for example in drawn) <= WINDOW_WORDS


def test_a_source_without_words_is_an_error_and_not_an_endless_search():
    source = Source("notes.txt", lambda _: [fluent("uh ...")], 1, SPEECH_VIEWS)
    with pytest.raises(ValueError, match="no words"):
        next(examples([source], GROUPS, ENGLISH, random.Random(0)))


def test_the_default_recipe_is_seeded(data):
    sources = Recipe(data).sources(DEFAULT_CORPORA)
    first, again, other = (
        list(islice(examples(sources, GROUPS, ENGLISH, random.Random(seed)), 50)) for seed in (1, 1, 2)
    )
    assert first == again != other
