"""Writes a torch module in the form that OpenVINO runs."""

from pathlib import Path

import torch

from retrieval.encoders.quiet_openvino import openvino


def save_for_openvino(module: torch.nn.Module, path: Path, **examples: torch.Tensor) -> None:
    """The inputs go by name, since the converter orders them by their first use and drops those that have none."""
    with torch.no_grad():
        converted = openvino.convert_model(torch.export.export(module.eval(), (), examples))
    for port in converted.inputs:
        port.tensor.set_names(port.names & examples.keys())  # One that is used as it comes has other names too.
    converted.reshape({port: list(examples[port.any_name].shape) for port in converted.inputs})
    openvino.save_model(converted, path, compress_to_fp16=False)
