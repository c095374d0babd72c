"""The span-GCN of Ghosh et al., run by ONNX Runtime."""

import threading
from collections.abc import Sequence
from pathlib import Path

import onnxruntime
from tokenizers import Tokenizer

from disfl_stream.acoustic.errors import ModelError
from disfl_stream.models.description import Description
from disfl_stream.models.features import Window
from disfl_stream.models.inputs import InputEncoder, read_outputs
from disfl_stream.models.parsing import PARSER_FOLDER, Parser, Tree
from disfl_stream.models.roles import Scores

TOKENIZER_FILE = "tokenizer.json"
_BATCH_WINDOWS = 4  # more are no faster, as their activations no longer fit the cache


class SpanGcn:
    """One instance serves every stream, from any thread."""

    def __init__(self, folder: Path, description: Description, weights: bytes) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 4
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        try:
            self._session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
            tokenizer = Tokenizer.from_file(str(folder / TOKENIZER_FILE))
        except Exception as error:  # neither library has a base class of its own
            raise ModelError(f"Cannot load the span-gcn in {folder}: {_first_line(error)}") from None
        self._input_names = [entry.name for entry in self._session.get_inputs()]
        self._output_names = [entry.name for entry in self._session.get_outputs()]
        self._encoder = InputEncoder(
            tokenizer, [name for group in description.features.values() for name in group]
        )
        self._parser = Parser(folder / PARSER_FOLDER) if "heads" in self._input_names else None
        self._parsing = threading.Lock()

    def score(self, windows: Sequence[Window]) -> list[Scores]:
        trees = self._parse(windows)
        order = sorted(range(len(windows)), key=lambda index: self._encoder.length(windows[index]))
        scores: dict[int, Scores] = {}
        for at in range(0, len(order), _BATCH_WINDOWS):
            chosen = order[at : at + _BATCH_WINDOWS]
            batch = [windows[index] for index in chosen]
            arrays = self._encoder.encode(batch, [trees[index] for index in chosen])
            try:
                outputs = self._session.run(None, {name: arrays[name] for name in self._input_names})
            except Exception as error:
                raise ModelError(f"The span-gcn failed: {_first_line(error)}") from None
            named = dict(zip(self._output_names, outputs, strict=True))
            scores.update(zip(chosen, read_outputs(batch, named), strict=True))
        return [scores[index] for index in range(len(windows))]

    def _parse(self, windows: Sequence[Window]) -> list[Tree]:
        if self._parser is None:
            return [Tree.without_arcs(len(window.keys)) for window in windows]
        with self._parsing:
            return self._parser.parse([window.keys for window in windows])


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0]
