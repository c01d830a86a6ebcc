"""A model as one TorchScript or ONNX file that needs nothing of gr-amr."""

import json
import logging
import warnings
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.torch_version import TorchVersion

from ..atomic import replacing
from ..errors import AmrError
from ..models.model_file import ModelInfo
from ..results import NOISE, UNKNOWN
from .pooling import SUREST_FRAME
from .split_complex import SplitComplex
from .students import Consensus

EXAMPLE_FRAMES = 3
OPSET = 18
ONNX_TORCH = "2.7"  # the exporter of an older one does not take these arguments


def reported_labels(info: ModelInfo) -> list[str]:
    """The labels that a block can give, with `unknown` last."""
    return [label for label in info.labels if label not in (NOISE, UNKNOWN)] + [UNKNOWN]


class _Graph(nn.Module):
    """`Classifier.classify` without a branch, so that it can be traced: every frame passes through the expert."""

    named: Tensor

    def __init__(self, network: Any, info: ModelInfo) -> None:
        super().__init__()
        self.network, self.info = network if hasattr(network, "expert") else Consensus(network), info
        self.register_buffer("named", torch.tensor([info.labels.index(name) for name in reported_labels(info)[:-1]]))

    def evidence(self, frames: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """`Classifier._run`."""
        if isinstance(self.network, Consensus):
            scores, uncertainty = self.network(frames)
            return scores, uncertainty, uncertainty < 0
        scores, uncertainty, embedding = self.network.fast(frames)
        doubtful = uncertainty > self.info.thresholds.get("expert", 0.0)
        return torch.where(doubtful[:, None], self.network.expert(frames, embedding), scores), uncertainty, doubtful

    def forward(self, frames: Tensor) -> Tensor:
        """`Judge.decide` for single frames."""
        labels, thresholds = self.info.labels, self.info.thresholds
        peaks = frames.abs().amax(dim=(1, 2), keepdim=True)
        is_finite = (frames * 0).sum(dim=(1, 2), keepdim=True) == 0  # NaN and infinity spoil the sum
        usable = is_finite & (peaks >= torch.finfo(torch.float32).tiny)
        scores, novelty, _ = self.evidence(torch.where(usable, frames / peaks, torch.ones_like(frames)))
        probabilities = (scores.clamp(min=SUREST_FRAME) / thresholds.get("temperature", 1.0)).softmax(dim=1)
        if UNKNOWN in labels:
            novelty = probabilities[:, labels.index(UNKNOWN)]
        named = probabilities.index_select(1, self.named)
        best = named.amax(dim=1)
        accepted = usable[:, 0, 0] & (best >= probabilities.amax(dim=1)) & (best >= thresholds.get("reject", 0.0))
        accepted = (accepted & (novelty <= thresholds.get("novelty", torch.inf))).float()[:, None]
        rest = torch.minimum((1 - named.sum(dim=1)).clamp(min=0), best * 0.999)[:, None]
        return torch.cat([named * accepted, rest * accepted + 1 - accepted], dim=1)


class _Scripted(nn.Module):
    """Tracing keeps no attributes, so they go on a scripted wrapper."""

    def __init__(self, traced: Any, info: ModelInfo) -> None:
        super().__init__()
        self.traced, self.gr_amr = traced, json.dumps(asdict(info))
        self.labels, self.frame_length, self.oversampling = reported_labels(info), info.frame_length, info.oversampling

    def forward(self, frames: Tensor) -> Tensor:
        return self.traced(frames)

    @torch.jit.export
    def evidence(self, frames: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        return self.traced.evidence(frames)


class _WithoutComplex(nn.Module):
    def __init__(self, graph: _Graph) -> None:
        super().__init__()
        self.inner = graph

    def forward(self, frames: Tensor) -> Tensor:
        with SplitComplex():
            return self.inner(frames)


def _write_torchscript(path: Path, graph: _Graph, example: Tensor) -> None:
    traced = torch.jit.trace_module(graph, {"forward": example, "evidence": example}, check_trace=False)
    with path.open("wb") as file:
        torch.jit.save(torch.jit.script(_Scripted(traced, graph.info)), file)


def _write_onnx(path: Path, graph: _Graph, example: Tensor) -> None:
    if TorchVersion(torch.__version__) < ONNX_TORCH:
        raise AmrError(f"ONNX export needs torch {ONNX_TORCH}, not {torch.__version__}; upgrade it, or export to .pt")
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)  # it remarks on optional packages
    program = torch.onnx.export(
        _WithoutComplex(graph).eval(),
        (example,),
        input_names=["frames"],
        output_names=["scores"],
        dynamic_shapes=[{0: "batch"}],
        opset_version=OPSET,
        dynamo=True,
        optimize=False,  # the optimiser takes a tiny constant for zero, and so removes the guards against 0 ÷ 0
        verbose=False,
    )
    assert program is not None
    for node in program.model.graph:
        node.metadata_props.clear()  # stack traces, with this machine's paths
    info = graph.info
    facts = {"labels": reported_labels(info), "frame_length": info.frame_length, "oversampling": info.oversampling}
    program.model.metadata_props.update({key: json.dumps(value) for key, value in facts.items()})
    path.write_bytes(program.model_proto.SerializeToString())


WRITERS: dict[str, Callable[[Path, _Graph, Tensor], None]] = {"torchscript": _write_torchscript, "onnx": _write_onnx}


def export(path: Path, network: nn.Module, info: ModelInfo, kind: str) -> None:
    """`kind` is a key of WRITERS."""
    graph = _Graph(network, info).eval().requires_grad_(False)
    with replacing(path) as partial, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # torch's deprecation notices are not the user's concern
        WRITERS[kind](partial, graph, torch.ones(EXAMPLE_FRAMES, 2, info.frame_length))
