"""From corpora to a folder that `--tagger` loads."""

import random
import shutil
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from disfl_stream.acoustic.errors import InputError, OutputError
from disfl_stream.models.decoding import Thresholds
from disfl_stream.models.description import WEIGHTS_FILES, Description, checksum
from disfl_stream.models.features import GROUPS
from disfl_stream.models.lexicon import lexicon_for
from disfl_stream.models.loading import WEIGHTS, load_folder
from disfl_stream.models.parsing import PARSER_FOLDER, Parser
from disfl_stream.models.training import crf_training, french_recipe
from disfl_stream.models.training.corpora.ami import Meeting, read_ami, speakers
from disfl_stream.models.training.corpora.brackets import read_brackets
from disfl_stream.models.training.corpora.rhapsodie import read_rhapsodie
from disfl_stream.models.training.corpora.treebank import read_conllu
from disfl_stream.models.training.recipe import CREDITS, Recipe
from disfl_stream.models.training.sampling import TEXT_VIEWS, Source, examples
from disfl_stream.models.training.scoring import evaluate
from disfl_stream.models.training.self_labelling import self_label
from disfl_stream.models.training.settings import Architecture, Schedule
from disfl_stream.models.training.transcripts import Transcript, bare

_OWN_TEXT_SHARE = 30  # beside about 100 for the default corpora
_PARSER_EPOCHS = 8

# What is being done, how much of it is done, out of how much, and the loss if there is one.
Report = Callable[[str, int, int, float | None], None]


@dataclass(frozen=True, slots=True)
class Job:
    model: str
    output: Path
    architecture: Architecture
    schedule: Schedule
    thresholds: Thresholds
    language: str = "en"
    data: Path | None = None
    corpora: tuple[str, ...] = ()
    texts: tuple[Path, ...] = ()
    treebanks: tuple[Path, ...] = ()
    parser: Path | None = None
    teacher: Path | None = None
    start_from: Path | None = None


def train(job: Job, report: Report) -> Description | None:
    """The description of the tagger that was written; a parser has none."""
    if job.model == "parser":
        _train_parser(job, report)
        return None
    sources = _sources(job, report)
    _make_folder(job.output)
    (_train_crf if job.model == "crf" else _train_network)(job, sources, report)
    description = Description(
        job.model,
        job.language,
        {group: GROUPS[group] for group in job.architecture.groups},
        checksum((job.output / WEIGHTS_FILES[job.model]).read_bytes()),
        job.thresholds,
        training=_settings(job),
        data=[CREDITS[name] for name in job.corpora] + [path.name for path in job.texts],
    )
    description.save(job.output)
    if tuning := _tuning_splits(job):
        report("Scoring", 0, 1, None)
        tagger = load_folder(job.output)
        scores = {name: evaluate(tagger, list(map(bare, split))).summary() for name, split in tuning.items()}
        description = replace(description, scores=scores)
        description.save(job.output)
    return description


def _tuning_splits(job: Job) -> dict[str, list[Transcript]]:
    splits = {}
    if job.data is not None and "ami" in job.corpora:
        splits["ami_tune"] = speakers(read_ami(job.data / "ami", "tune"))
    if job.data is not None and "rhapsodie" in job.corpora:
        splits["rhapsodie_tune"] = [side.tokens for side in read_rhapsodie(job.data / "rhapsodie", "tune")]
    return splits


def _sources(job: Job, report: Report) -> list[Source]:
    report("Reading", 0, 1, None)
    own = [transcript for path in job.texts for transcript in read_brackets(path)]
    sources = [Source("own text", lambda _: own, _OWN_TEXT_SHARE, TEXT_VIEWS, 0.3)] if own else []
    if job.data is not None:
        labelled: list[Meeting] = []
        if job.teacher is not None:
            teacher, meetings = load_folder(job.teacher), read_ami(job.data / "ami", "unlabelled")
            for meeting in meetings:
                report("Labelling meetings", len(labelled), len(meetings), None)
                labelled.append(self_label(meeting, teacher))
        sources += Recipe(job.data, labelled).sources(job.corpora)
    if not sources:
        raise InputError("Nothing to train on: give --data FOLDER or --text FILE.")
    return sources


def _train_crf(job: Job, sources: list[Source], report: Report) -> None:
    rng = random.Random(job.schedule.seed)
    crf_training.train_crf(
        examples(sources, job.architecture.groups, lexicon_for(job.language), rng),
        job.schedule.words,
        job.output / WEIGHTS_FILES["crf"],
        lambda done, loss: report("Training", done, crf_training.ITERATIONS, loss),
        french_recipe.PENALTIES if job.language == "fr" else crf_training.USUAL_PENALTIES,
    )


def _train_network(job: Job, sources: list[Source], report: Report) -> None:
    from disfl_stream.models.training.export import export
    from disfl_stream.models.training.network_training import CHECKPOINT_FILE, Trainer

    parser = None
    if job.architecture.gcn:
        shipped = WEIGHTS / job.language  # a parser is in its span-gcn's folder, if the language has one
        folder = job.parser or next(shipped.glob(f"span-gcn/{PARSER_FOLDER}"), shipped / PARSER_FOLDER)
        if not folder.is_dir():
            raise InputError(f"No parser in {folder}: train one with --model parser, or use --no-gcn.")
        parser = Parser(folder)
        if folder.resolve() != (job.output / PARSER_FOLDER).resolve():
            shutil.copytree(folder, job.output / PARSER_FOLDER, dirs_exist_ok=True)
    trainer = Trainer(job.architecture, parser, job.schedule.seed)
    if job.start_from is not None:
        trainer.start_from(job.start_from / CHECKPOINT_FILE)
    trainer.train(
        sources,
        lexicon_for(job.language),
        job.schedule,
        job.output,
        lambda done, loss: report("Training", done, job.schedule.words, loss),
    )
    report("Exporting", 0, 1, None)
    export(trainer, job.output)


def _train_parser(job: Job, report: Report) -> None:
    from disfl_stream.models.training.parser_training import train_parser

    documents = [read_conllu(path) for path in job.treebanks]
    if job.data and not documents:
        is_french = job.language == "fr"
        documents = (
            french_recipe.read_treebanks(job.data, "train") if is_french else Recipe(job.data).treebank
        )
    if not any(documents):
        raise InputError("Nothing to train the parser on: give --data FOLDER or --treebank FILE.")
    _make_folder(job.output)
    train_parser(
        documents,
        job.output,
        _PARSER_EPOCHS,
        job.schedule.seed,
        lambda done, loss: report("Training", done, _PARSER_EPOCHS, loss),
    )


def _make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise OutputError(f"Cannot make the folder {folder}: {error.strerror}.") from None


def _settings(job: Job) -> dict[str, Any]:
    if job.model == "crf":
        return {"words": job.schedule.words, "seed": job.schedule.seed}
    return asdict(job.architecture) | asdict(job.schedule)
