"""Labelling AMI's other meetings with a teacher that sees what a live tagger cannot.

Transcribers marked where speakers broke off, wrote down cut-off words, and punctuated meant repeats. A
teacher reads those marks; its pupil then learns the same labels from the words alone.
"""

from disfl_stream.models.decoding import Thresholds, decode
from disfl_stream.models.features import spoken_words
from disfl_stream.models.labels import Label, Tag
from disfl_stream.models.lexicon import ENGLISH
from disfl_stream.models.roles import REPARANDA, Role
from disfl_stream.models.tagging import ModelTagger
from disfl_stream.models.training.corpora.ami import Meeting
from disfl_stream.models.training.transcripts import Transcript
from disfl_stream.models.training.views import as_transcribed

_THRESHOLDS = Thresholds(remove=0.5, remove_weighty=0.5)
_DOUBTFUL_P = 0.3  # a word kept, though this likely to be a reparandum, is not trained on


def self_label(meeting: Meeting, teacher: ModelTagger) -> Meeting:
    return [_label(speaker, teacher) for speaker in meeting]


def _label(transcript: Transcript, teacher: ModelTagger) -> Transcript:
    words = [token.word() for token in as_transcribed(transcript)]
    spoken = spoken_words(words, ENGLISH)
    scores = teacher.score([spoken])[0]
    tags = decode(words, spoken, scores, ENGLISH, _THRESHOLDS)
    tokens = list(transcript)
    for entry, p in zip(spoken, scores.roles[:, REPARANDA].sum(axis=1).tolist(), strict=True):
        role = _role(tags[entry.index])
        tokens[entry.index] = tokens[entry.index]._replace(
            role=role, is_sure=role.is_reparandum or p < _DOUBTFUL_P
        )
    return tokens


def _role(tag: Tag) -> Role:
    return Role[tag.kind.name if tag.kind and tag.label is Label.REPARANDUM else tag.label.name]
