"""What a training run may vary."""

from dataclasses import dataclass

from disfl_stream.models.features import GROUPS

# Each head, and what it scores.
HEADS = {"span": ("words", "spans"), "linear-span": ("spans",), "token": ("words",), "token-crf": ("words",)}


@dataclass(frozen=True, slots=True)
class Architecture:
    """The CRF takes only `groups` from this."""

    encoder: str = "sentence-transformers/all-MiniLM-L6-v2"
    groups: tuple[str, ...] = ("shape", "punctuation", "copy", "timing")
    head: str = "span"
    gcn: bool = True

    @property
    def outputs(self) -> tuple[str, ...]:
        return HEADS[self.head]

    @property
    def feature_sizes(self) -> dict[str, int]:
        return {name: size for group in self.groups for name, size in GROUPS[group].items()}


@dataclass(frozen=True, slots=True)
class Schedule:
    words: int
    learning_rate: float = 2.5e-4
    seed: int = 0
    batch_pieces: int = 640
    unparsed_share: float = 0.5  # the network must not lean on a parser that disfluent speech confuses
