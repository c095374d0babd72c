import random
from itertools import pairwise

import numpy as np
import pytest

from bench.tagging.workplace import measure_workplace
from disfl_stream import WordCaptioner, clean
from disfl_stream.acoustic.words import Word
from disfl_stream.models.features import CLOSED, SIZES, describe, spoken_words
from disfl_stream.models.french import parts
from disfl_stream.models.lexicon import FRENCH
from disfl_stream.models.loading import load_tagger
from disfl_stream.models.roles import Role
from disfl_stream.models.training.generation.french_disfluencies import FrenchStumbler
from disfl_stream.models.training.generation.french_sentences import deceptive_sentence, everyday_sentence
from disfl_stream.typography import typeset
from tests.acoustic.test_language import say_in_french
from tests.support import caption, final_text, final_words, keys, of_type

SPACE = "\N{NO-BREAK SPACE}"


@pytest.mark.parametrize(
    ("said", "meant"),
    [
        ("Euh, je je voudrais un café.", "Je voudrais un café."),
        ("Parce que je je je je savais pas.", "Parce que je savais pas."),
        ("Je voudrais, je voudrais un café.", "Je voudrais un café."),
        ("Je j'ai perdu la la clé.", "J'ai perdu la clé."),
        ("l' l'école est fermée", "l'école est fermée"),
        ("Un vol pour Boston, euh, je veux dire pour Denver.", "Un vol pour Denver."),
        ("On part samedi non dimanche", "On part dimanche"),
        ("Tu viens, euh ?", "Tu viens ?"),
        ("Il a dit : « Euh, je je viens. »", "Il a dit : « Je viens. »"),
    ],
)
def test_disfluencies_go(said, meant):
    assert clean(said, language="fr") == meant


@pytest.mark.parametrize(
    "text",
    [
        "Nous nous levons tôt.",
        "vous vous trompez",
        "On a gagné, on a gagné !",
        "Oh la la, quel travail.",
        "Elle est très, très contente !",
        "Il a eu un accident ; il est enfin rentré.",
        "Il m'a dit non, il ne viendra pas.",
        "Le devis non signé est l’un des trois.",
        f"Pourquoi{SPACE}? Pour ceci\N{NARROW NO-BREAK SPACE}: «{SPACE}rien{SPACE}». Quoi?",
    ],
)
def test_fluent_text_is_unchanged(text):
    assert clean(text, language="fr") == text


def test_markers_go_only_when_tidy():
    text = "Ben, du coup, on a pris un bon gâteau."
    assert clean(text, language="fr") == text
    assert clean(text, "tidy", "fr") == "On a pris un bon gâteau."


def test_fillers_belong_to_their_language():
    assert clean("euh um", language="fr") == "um"
    assert clean("euh um", language="en", tagger="crf") == "euh"


@pytest.mark.parametrize(
    ("said", "language", "meant"),
    [
        ("Send it to, um... Les Brown.", "en", "Send it to Les Brown."),
        ("Il part avec, euh... Les clés.", "fr", "Il part avec les clés."),
        ("Écris à, euh... Will Smith.", "fr", "Écris à Will Smith."),
        ("S'il pleut, euh, on reste.", "fr", "S'il pleut, on reste."),
    ],
)
def test_text_is_mended_by_the_words_of_its_own_language(said, language, meant):
    assert clean(said, language=language, tagger="crf") == meant


def test_the_workplace_sentences():
    counts = measure_workplace(load_tagger("auto", "fr"), is_bare=False, language="fr")
    assert (counts["fluent"], counts["disfluent"], counts["fluent_changed"]) == (100, 100, 0)
    assert counts["disfluent_right"] >= 60


@pytest.mark.parametrize(
    ("heard", "printed"),
    [
        ("quoi?", "quoi ?"),
        ("«Quoi?!»", "« Quoi ?! »"),
        ("voici:", "voici :"),
        ("10:30,", "10:30,"),
        ("?", "?"),
    ],
)
def test_typesetting(heard, printed):
    word = typeset(Word(heard), "fr")
    assert word.text == printed.replace(" ", SPACE)
    assert (typeset(word, "fr"), word.key) == (word, Word(heard).key)
    assert typeset(Word(heard), "en").text == heard


def test_a_removed_filler_hands_on_its_spaced_mark():
    captioner = WordCaptioner("fr")
    events = captioner.feed(["Vous", "venez,", "euh?"]) + captioner.finish()
    assert final_text(events) == f"Vous venez{SPACE}?"


def test_synthesised_speech_comes_out_clean(tmp_path):
    sentences = (
        "Nous allons commencer la, la réunion.",
        "Je pense que, que c'est possible.",
        "Merci pour, pour votre travail.",
        "Il est dans, dans la maison.",
        "Je suis avec, avec mon ami.",
        "C'est une, une bonne idée.",
    )
    pause = np.zeros(16_000, np.float32)
    samples = np.concatenate([part for said in sentences for part in (say_in_french(said, tmp_path), pause)])
    events = caption(samples, piece=16_000, language="fr")
    status = of_type(events, "status")[-1]
    assert (status["language"], status["tagger"]) == ("fr", "crf")
    # This voice is hard to recognise, so no one stutter is relied on.
    heard, shown = keys(" ".join(word["text"] for word in final_words(events))), keys(final_text(events))
    stutters = [sum(one == two for one, two in pairwise(words)) for words in (heard, shown)]
    assert stutters[1] < stutters[0]
    remaining = iter(heard)
    assert all(key in remaining for key in shown)
    assert len(shown) > len(heard) / 2


def test_elided_words_come_apart():
    assert [parts(key) for key in ("qu'il", "s'il", "s'est", "qu'c'est", "l", "aujourd'hui")] == [
        ("que", "il"),
        ("si", "il"),
        ("se", "est"),
        ("que", "ce", "est"),
        ("le",),
        ("aujourd'hui",),
    ]


def test_generated_disfluencies_leave_the_sentence_and_give_features_in_range():
    rng = random.Random(0)
    sentences = [make(rng) for make in (everyday_sentence, deceptive_sentence) for _ in range(150)]
    stumbler, roles = FrenchStumbler(sentences), set()
    for sentence in sentences:
        tokens = stumbler.stumble(sentence, 2, rng)
        roles |= {token.role for token in tokens}
        kept = [token.key for token in tokens if token.role in (Role.FLUENT, Role.REPAIR)]
        assert [key for key in kept if not FRENCH.filler.fullmatch(key)] == [
            key for text in sentence if (key := Word(text).key)
        ]
        spoken = spoken_words([token.word() for token in tokens], FRENCH)
        window = describe(spoken, CLOSED, ["french", "french_repeats"])
        assert all(max(values) < SIZES[name] for name, values in window.features.items())
    assert roles == set(Role)
