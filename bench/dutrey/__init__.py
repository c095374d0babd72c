"""Tables 5 to 8 of Dutrey et al. (2014), with each system as a setting of the product's CRF."""

from collections.abc import Collection, Mapping, Sequence
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from bench.dutrey.corpora import Side, parisstories, rhapsodie, switchboard
from bench.dutrey.patterns import ACOUSTIC, LINGUISTIC, Patterns
from bench.dutrey.slots import Labels, score, slots_of
from disfl_stream.models.crf import Crf
from disfl_stream.models.labels import Label, Tagger
from disfl_stream.models.lexicon import ENGLISH, FRENCH, Lexicon
from disfl_stream.models.loading import load_tagger
from disfl_stream.models.roles import Role
from disfl_stream.models.training.crf_training import train_crf
from disfl_stream.models.training.sampling import Example
from disfl_stream.models.training.transcripts import Token

# The label that each task gives to a reparandum, an editing phase and a repair.
Task = tuple[str, str, str | None]
TASKS: dict[str, Task] = {
    "T1XP1": ("Rpd-Edp", "Rpd-Edp", None),
    "T1XP2": ("Rpd", "Edp", None),
    "T2XP1": ("Rpd-Edp", "Rpd-Edp", "Rpr"),
    "T2XP2": ("Rpd", "Edp", "Rpr"),
}
SYSTEMS = {
    "BSL": ("words",),
    "CRF_L": LINGUISTIC,
    "CRF_A": ACOUSTIC,
    "CRF_LA": LINGUISTIC + ACOUSTIC,
}
OUR_ENGLISH = ("words", "shape", "copy", "timing")
OUR_FRENCH = (*OUR_ENGLISH, "french")  # chosen on the tuning recordings

_TRAINING_WORDS = 50_000  # A small corpus is gone through again, or the CRF's penalties would smother it.
_ROLES = (Role.CORRECTION, Role.EDIT, Role.REPAIR)

Scores = dict[str, dict[str, float]]


class Experiment:
    def __init__(
        self, training: Sequence[Side], test: Sequence[Side], lexicon: Lexicon, more: Sequence[Side] = ()
    ) -> None:
        """`more` is trained on too, but has no times or parts of speech."""
        self._training, self._test = [*training, *more], test
        self._patterns = Patterns(training, lexicon)

    def tables(self, systems: Mapping[str, Collection[str]]) -> dict[str, Any]:
        sizes = {"training_words": sum(map(len, self._training)), "test_words": sum(map(len, self._test))}
        return {
            system: sizes | dict(zip(TASKS, self.run(groups, *TASKS.values()), strict=True))
            for system, groups in systems.items()
        }

    def run(self, groups: Collection[str], *tasks: Task) -> list[Scores]:
        """Train a CRF on these feature groups for each task, and score it."""
        seen, unseen = (
            [self._patterns.window(side, groups) for side in sides] for sides in (self._training, self._test)
        )
        results = []
        for task in tasks:
            role_of = dict(zip(task, _ROLES, strict=True)) | {None: Role.FLUENT}
            label_of = {role: label for label, role in role_of.items()}
            crf = _train(
                [
                    Example(window, [Token("", role_of[label]) for label in _labels(side, task)])
                    for window, side in zip(seen, self._training, strict=True)
                ]
            )
            found = [[label_of[role] for role in scores.roles.argmax(axis=1)] for scores in crf.score(unseen)]
            results.append(self._score(found, task))
        return results

    def run_tagger(self, tagger: Tagger) -> Scores:
        """A tagger on the first task. Fillers that follow a reparandum are its editing phase."""
        task, found = TASKS["T1XP1"], []
        for tags in tagger.tag_all([[entry.token.word() for entry in side] for side in self._test]):
            labels: list[str | None] = [None]
            for tag in tags:
                is_removed = tag.label in (Label.REPARANDUM, Label.EDIT)
                labels.append(task[0] if is_removed else labels[-1] if tag.label is Label.FILLER else None)
            found.append(labels[1:])
        return self._score(found, task)

    def ablations(self, ours: Sequence[str]) -> dict[str, float]:
        """Slot F on the first task, without each of our groups and with each of the others."""
        settings = {"ours": ours}
        settings |= {f"-{group}": [other for other in ours if other != group] for group in ours[1:]}
        settings |= {
            f"+{group}": [*ours, group] for group in (*LINGUISTIC[1:], *ACOUSTIC, "voice", "french_repeats")
        }
        return {name: self.run(groups, TASKS["T1XP1"])[0]["all"]["f"] for name, groups in settings.items()}

    def _score(self, found: Sequence[Labels], task: Task) -> Scores:
        return score(slots_of(_labels(side, task) for side in self._test), slots_of(found))


def measure(data: Path) -> dict[str, Any]:
    """`data` holds `rhapsodie`, `parisstories` and `swbd_timings`."""
    training, tuning, test = (rhapsodie(data, split) for split in ("train", "tune", "test"))
    french = Experiment(training, test, FRENCH)
    with_stories = Experiment(training, test, FRENCH, parisstories(data))
    english = Experiment(switchboard(data, "heldout"), switchboard(data, "test"), ENGLISH)
    return {
        "rhapsodie": french.tables(SYSTEMS | {"ours": OUR_FRENCH})
        | with_stories.tables({"ours_with_parisstories": OUR_FRENCH})
        | {"shipped": {"T1XP1": french.run_tagger(load_tagger("crf", "fr"))}},
        "rhapsodie_tune_ablations": Experiment(training, tuning, FRENCH).ablations(OUR_FRENCH),
        "switchboard": english.tables(SYSTEMS | {"ours": OUR_ENGLISH}),
    }


def _labels(side: Side, task: Task) -> list[str | None]:
    by_role = dict(zip(_ROLES, task, strict=True))
    return [task[0] if entry.token.role.is_reparandum else by_role.get(entry.token.role) for entry in side]


def _train(examples: list[Example]) -> Crf:
    with TemporaryDirectory() as folder:
        path = Path(folder) / "model"
        train_crf(cycle(examples), _TRAINING_WORDS, path, lambda *_: None)
        return Crf(path.read_bytes())
