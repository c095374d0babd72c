"""Writing a trained network as the int8 ONNX graph that runs without torch."""

import logging
import tempfile
import warnings
from pathlib import Path

import torch
from onnxruntime.quantization import QuantType, quantize_dynamic

from disfl_stream.models.description import WEIGHTS_FILES
from disfl_stream.models.features import SIZES, Window
from disfl_stream.models.span_gcn import TOKENIZER_FILE
from disfl_stream.models.training.network import Network
from disfl_stream.models.training.network_training import Trainer


class _Probabilities(torch.nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, *inputs: torch.Tensor) -> tuple[torch.Tensor, ...]:
        return tuple(logits.softmax(dim=-1) for logits in self.network(*inputs).values())


def export(trainer: Trainer, folder: Path) -> None:
    windows = [Window(["word"] * count, {name: [0] * count for name in SIZES}) for count in (5, 3)]
    inputs = trainer.tensors(windows, [False, False])
    outputs = list(trainer.architecture.outputs)
    axes = {name: {0: "windows", 1: f"{name}_count"} for name in (*inputs, *outputs)}
    logging.disable(logging.WARNING)  # the quantiser advises on steps that this graph does not need
    try:
        with tempfile.TemporaryDirectory() as scratch, warnings.catch_warnings(action="ignore"):
            exact = Path(scratch) / "float32.onnx"
            torch.onnx.export(
                _Probabilities(trainer.network).eval(),
                tuple(inputs.values()),
                exact,
                input_names=list(inputs),
                output_names=outputs,
                dynamic_axes=axes,
                opset_version=17,
                dynamo=False,
            )
            # Seven bits a weight, since eight overflow on processors without VNNI.
            quantize_dynamic(
                exact,
                folder / WEIGHTS_FILES["span-gcn"],
                op_types_to_quantize=["MatMul", "Gather"],
                per_channel=True,
                reduce_range=True,
                weight_type=QuantType.QInt8,
            )
    finally:
        logging.disable(logging.NOTSET)
    trainer.tokenizer.save(str(folder / TOKENIZER_FILE), pretty=False)
