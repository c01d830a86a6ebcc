"""`gr_amr export`."""

import argparse
from pathlib import Path

from ..errors import AmrError
from .arguments import add_force, check_output
from .extras import require


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a shipped model's name, or a model file")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="FILE", help="NAME.pt or NAME.onnx")
    add_force(parser)


def run(options: argparse.Namespace) -> None:
    from ..inference.export import export
    from ..inference.torchscript import SUFFIXES
    from ..models.model_file import read_model

    suffix = options.output.suffix.lower()
    if suffix not in (*SUFFIXES, ".onnx"):
        raise AmrError(f"cannot tell the format from {options.output}; end it in .pt for TorchScript or .onnx for ONNX")
    if suffix == ".onnx":
        require("onnx", "onnxscript")
    check_output(options.output, options.force)
    export(options.output, *read_model(options.model), "onnx" if suffix == ".onnx" else "torchscript")
