"""Training the network: seeded, resumable, and on a GPU if there is one."""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict
from itertools import groupby, islice
from pathlib import Path
from pickle import UnpicklingError
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from transformers import AutoModel, AutoTokenizer

from disfl_stream.acoustic.errors import InputError, ModelError
from disfl_stream.models.features import Window
from disfl_stream.models.inputs import LONGEST_SPAN, InputEncoder, read_outputs
from disfl_stream.models.lexicon import Lexicon
from disfl_stream.models.parsing import Parser, Tree
from disfl_stream.models.roles import Role, Scores
from disfl_stream.models.training.network import Network
from disfl_stream.models.training.sampling import Example, Source, examples
from disfl_stream.models.training.settings import Architecture, Schedule

CHECKPOINT_FILE = "checkpoint.pt"
_CHECKPOINT_FORMAT = 2
_IGNORED = -100
_POOL_WINDOWS = 600  # sorted by length before they are batched, so that little is padding
_HEAD_SPEEDUP = 6  # new layers learn faster than the pretrained encoder
_WARM_UP = 0.03
_CHECKPOINT_WORDS = 100_000


class Trainer:
    """Also a model that scores windows, so that it can be measured and exported as it stands."""

    def __init__(self, architecture: Architecture, parser: Parser | None, seed: int = 0) -> None:
        torch.manual_seed(seed)
        try:
            encoder = AutoModel.from_pretrained(architecture.encoder)
            self.tokenizer = AutoTokenizer.from_pretrained(architecture.encoder).backend_tokenizer
        except (OSError, ValueError) as error:
            cause = str(error).strip().partition("\n")[0]
            raise ModelError(f"Cannot load the encoder {architecture.encoder!r}: {cause}") from None
        if getattr(encoder, "pooler", None) is not None:
            encoder.pooler = None
        self.architecture = architecture
        self.device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        # Dropout stays off: it is slow on a CPU, and the views of the data bring noise of their own.
        self.network = Network(encoder, architecture).to(self.device).eval()
        self.inputs = InputEncoder(self.tokenizer, list(architecture.feature_sizes))
        self._parser = parser

    def start_from(self, checkpoint: Path) -> None:
        self.network.load_state_dict(self._read(checkpoint)["network"])

    def train(
        self,
        sources: Sequence[Source],
        lexicon: Lexicon,
        schedule: Schedule,
        folder: Path,
        report: Callable[[int, float], None],
    ) -> None:
        """Go on from any checkpoint in `folder`. `report` gets the words done and the loss."""
        optimizer = self._optimizer()
        checkpoint, done = folder / CHECKPOINT_FILE, 0
        if checkpoint.exists():
            state = self._read(checkpoint)
            self.network.load_state_dict(state["network"])
            optimizer.load_state_dict(state["optimizer"])
            done = state["words"]
        rng = random.Random(f"{schedule.seed} {done}")
        saved = done
        batches = self._batches(examples(sources, self.architecture.groups, lexicon, rng), schedule, rng)
        while done < schedule.words:
            batch = next(batches)
            words = sum(len(example.tokens) for example in batch)
            progress = (done + words / 2) / schedule.words
            rate = schedule.learning_rate * max(min(progress / _WARM_UP, 1 - progress), 0)
            for group, speedup in zip(optimizer.param_groups, (1, _HEAD_SPEEDUP), strict=True):
                group["lr"] = rate * speedup
            loss = self._loss(batch, [rng.random() >= schedule.unparsed_share for _ in batch]) / words
            loss.backward()  # type: ignore[no-untyped-call]
            torch.nn.utils.clip_grad_norm_(self.network.parameters(), 1.0)
            optimizer.step()
            optimizer.zero_grad()
            done += words
            if done - saved >= _CHECKPOINT_WORDS or done >= schedule.words:
                self._save(checkpoint, optimizer, done)
                saved = done
            report(done, loss.item())

    def score(self, windows: Sequence[Window]) -> list[Scores]:
        with torch.no_grad():
            logits = self.network(**self.tensors(windows, [True] * len(windows)))
        outputs = {name: part.softmax(dim=-1).cpu().numpy() for name, part in logits.items()}
        return read_outputs(windows, outputs)

    def tensors(self, windows: Sequence[Window], is_parsed: Sequence[bool]) -> dict[str, Tensor]:
        trees = [Tree.without_arcs(len(window.keys)) for window in windows]
        if self._parser is not None:
            chosen = [index for index, flag in enumerate(is_parsed) if flag]
            for index, tree in zip(
                chosen, self._parser.parse([windows[at].keys for at in chosen]), strict=True
            ):
                trees[index] = tree
        arrays = self.inputs.encode(windows, trees)
        return {name: torch.from_numpy(array).to(self.device) for name, array in arrays.items()}

    def _optimizer(self) -> torch.optim.Optimizer:
        trained = [
            (name, weights) for name, weights in self.network.named_parameters() if weights.requires_grad
        ]
        groups = [
            {"params": [weights for name, weights in trained if name.startswith("encoder.") == is_encoder]}
            for is_encoder in (True, False)
        ]
        return torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.01, fused=True)

    def _batches(
        self, stream: Iterator[Example], schedule: Schedule, rng: random.Random
    ) -> Iterator[list[Example]]:
        while True:
            batches: list[list[Example]] = [[]]
            for example in sorted(
                islice(stream, _POOL_WINDOWS), key=lambda one: self.inputs.length(one.window)
            ):
                if len(batches[-1]) * self.inputs.length(example.window) >= schedule.batch_pieces:
                    batches.append([])
                batches[-1].append(example)
            rng.shuffle(batches)
            yield from batches

    def _loss(self, batch: Sequence[Example], is_parsed: Sequence[bool]) -> Tensor:
        by_word, by_span = (target.to(self.device) for target in targets(batch))
        inputs = self.tensors([example.window for example in batch], is_parsed)
        wanted = {"words": by_word, "spans": by_span}
        losses = [
            functional.cross_entropy(logits.flatten(0, -2), wanted[name].flatten(), reduction="sum")
            for name, logits in self.network(**inputs, roles=by_word.clamp(min=Role.FLUENT)).items()
        ]
        return torch.stack(losses).sum()

    def _save(self, checkpoint: Path, optimizer: torch.optim.Optimizer, words: int) -> None:
        state = {"network": self.network.state_dict(), "optimizer": optimizer.state_dict(), "words": words}
        partial = checkpoint.with_suffix(".partial")
        torch.save(state | {"architecture": asdict(self.architecture), "format": _CHECKPOINT_FORMAT}, partial)
        partial.replace(checkpoint)

    def _read(self, checkpoint: Path) -> dict[str, Any]:
        try:
            state: dict[str, Any] = torch.load(checkpoint, self.device, weights_only=True)
        except (OSError, RuntimeError, EOFError, UnpicklingError):
            raise InputError(f"{checkpoint} is missing, or is not a checkpoint.") from None
        architecture = state.get("architecture", {})
        if "format" not in state:  # format 1 had two heads, and a flag to choose between them
            architecture["head"] = "span" if architecture.pop("spans", True) else "token"
        if architecture != asdict(self.architecture):
            raise InputError(f"{checkpoint} was trained with other settings; choose another folder.")
        return state


def targets(batch: Sequence[Example]) -> tuple[Tensor, Tensor]:
    """Each word's role, and each span's: a span has a role only if it is one whole run of that role."""
    width = max(len(example.tokens) for example in batch)
    by_word = np.full((len(batch), width + LONGEST_SPAN), _IGNORED)
    by_span = np.zeros((len(batch), width, LONGEST_SPAN), np.int64)
    for row, example in enumerate(batch):
        roles = [token.role for token in example.tokens]
        by_word[row, : len(roles)] = [token.role if token.is_sure else _IGNORED for token in example.tokens]
        start = 0
        for _, group in groupby(roles, key=lambda role: role.is_reparandum or str(role)):
            run = list(group)
            if len(run) <= LONGEST_SPAN:
                by_span[row, start, len(run) - 1] = max(run)
            start += len(run)
    unknown = np.lib.stride_tricks.sliding_window_view(by_word == _IGNORED, LONGEST_SPAN, axis=1)[:, :width]
    by_span[np.logical_or.accumulate(unknown, axis=2)] = _IGNORED
    return torch.from_numpy(by_word[:, :width].copy()), torch.from_numpy(by_span)
