"""`python -m bench.french DATA`: the shipped French tagger's accuracy on text, as JSON."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from bench.reporting import print_measures
from bench.tagging.workplace import measure_workplace
from bench.tagging.written import measure_parser
from disfl_stream.models.labels import Kind, Tagger
from disfl_stream.models.loading import WEIGHTS, load_tagger
from disfl_stream.models.parsing import PARSER_FOLDER
from disfl_stream.models.training.corpora.duel import read_duel
from disfl_stream.models.training.corpora.parisstories import read_parisstories
from disfl_stream.models.training.corpora.rhapsodie import read_rhapsodie
from disfl_stream.models.training.french_recipe import fluent_sentences, read_treebanks
from disfl_stream.models.training.scoring import evaluate
from disfl_stream.models.training.transcripts import Transcript, bare, fluent


def measure(data: Path) -> dict[str, Any]:
    """`data` holds `duel_fr`, `parisstories` and `rhapsodie`."""
    tagger = load_tagger("crf", "fr")
    sides = [side.tokens for side in read_rhapsodie(data / "rhapsodie", "test")]
    stories = read_parisstories(data / "parisstories", "test")
    voiceless = [[token._replace(prosody=None) for token in side] for side in sides]
    untimed = [[token._replace(start=None, end=None) for token in side] for side in voiceless]
    sentences = [fluent(" ".join(words)) for words in fluent_sentences([*sides, *stories])]
    return {
        "duel": _on_bare_words(tagger, read_duel(data / "duel_fr")),
        "parisstories": _on_bare_words(tagger, stories),
        "rhapsodie": _on_bare_words(tagger, sides),
        "rhapsodie_without_voice": _on_bare_words(tagger, voiceless),
        "rhapsodie_without_times": _on_bare_words(tagger, untimed),
        "fluent": _wrong_removals(tagger, sentences),
        "fluent_bare": _wrong_removals(tagger, [bare(sentence) for sentence in sentences]),
        "workplace": measure_workplace(tagger, is_bare=False, language="fr"),
        "workplace_bare": measure_workplace(tagger, is_bare=True, language="fr"),
        "rhapsodie_tune": _on_bare_words(
            tagger, [side.tokens for side in read_rhapsodie(data / "rhapsodie", "tune")]
        ),
        "parser": measure_parser(WEIGHTS / "fr" / PARSER_FOLDER, read_treebanks(data, "test")),
    }


def _on_bare_words(tagger: Tagger, transcripts: Sequence[Transcript]) -> dict[str, float]:
    tally = evaluate(tagger, [bare(transcript) for transcript in transcripts])
    return tally.summary() | {
        "recall_of_repetitions": round(tally.recall(Kind.REPETITION), 1),
        "reparandum_words": tally.gold.total(),
    }


def _wrong_removals(tagger: Tagger, sentences: Sequence[Transcript]) -> dict[str, float]:
    tally = evaluate(tagger, sentences)
    return {
        "words": tally.meant,
        "removed": tally.wrongly_removed,
        "wrong_removals_per_1000": round(tally.wrong_removals_per_1000(), 2),
    }


if __name__ == "__main__":
    print_measures("bench.french", measure)
