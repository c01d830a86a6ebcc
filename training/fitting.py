"""The supervised training loop: Adam under a cosine schedule, resumable after every epoch."""

import copy
import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import torch
from rich.console import Console
from rich.progress import Progress
from torch import Tensor, nn

from .checkpoint import Checkpoint
from .optimising import moments, restore_moments, warm_cosine

CPU_FEATURES = Path("/proc/cpuinfo")


@dataclass(frozen=True)
class Schedule:
    batch: int
    learning_rate: float
    epochs: int = 1
    seed: int = 0
    weight_decay: float = 0.0
    warm_up: float = 0.0  # of the steps
    longest_gradient: float = math.inf
    patience: float = math.inf  # epochs without a better validation score

    def rate(self, done: float) -> float:
        return self.learning_rate * warm_cosine(done, self.warm_up, first=0.01)


@cache
def _cpu_has_bfloat16() -> bool:
    """oneDNN's own test also passes any processor with AVX-512, where it emulates the type and is slower for it."""
    features = set(CPU_FEATURES.read_text().split()) if CPU_FEATURES.exists() else set()
    return torch.backends.mkldnn.is_available() and not features.isdisjoint({"avx512_bf16", "amx_bf16", "bf16"})


def reduced_precision(device: torch.device, wanted: bool = True) -> torch.autocast:
    """bfloat16 where the hardware has instructions for it."""
    able = torch.cuda.is_bf16_supported(including_emulation=False) if device.type == "cuda" else _cpu_has_bfloat16()
    return torch.autocast(device.type, torch.bfloat16, enabled=wanted and able)


def fit(
    name: str,
    network: nn.Module,
    loss: Callable[[Tensor], Tensor],
    rows: Tensor,
    schedule: Schedule,
    checkpoint: Checkpoint | None = None,
    before_epoch: Callable[[int, bool], None] | None = None,
    validate: Callable[[], float] | None = None,
) -> None:
    """Lower `loss` of batches of `rows`, and leave `network` in evaluation mode.

    `before_epoch` gets the epoch and whether it is this run's first. With `validate`, the weights that score highest
    are kept.
    """
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=schedule.weight_decay, fused=True)
    first, best, scores = 0, {}, []
    if checkpoint and (saved := checkpoint.read()):
        groups, state = saved
        with checkpoint.understanding():
            first, best, scores = state["epochs"], groups.pop("best", {}), state.get("scores", [])
            network.load_state_dict(groups.pop("network"))
            restore_moments(optimiser, groups)
    steps = max(1, len(rows) // schedule.batch)
    with Progress(console=Console(stderr=True)) as progress:
        task = progress.add_task(f"training {name}", total=schedule.epochs * steps, completed=first * steps)
        for epoch in range(first, schedule.epochs):
            if scores and scores[::-1].index(max(scores)) >= schedule.patience:
                break
            torch.manual_seed(schedule.seed << 20 | epoch)
            if before_epoch:
                before_epoch(epoch, epoch == first)
            network.train()
            for step, chosen in enumerate(rows[torch.randperm(len(rows))].tensor_split(steps)):
                optimiser.param_groups[0]["lr"] = schedule.rate((epoch + step / steps) / schedule.epochs)
                optimiser.zero_grad()
                loss(chosen[: schedule.batch]).backward()  # one shape, so that convolutions are planned once
                if schedule.longest_gradient < math.inf:
                    nn.utils.clip_grad_norm_(network.parameters(), schedule.longest_gradient)
                optimiser.step()
                progress.advance(task)
            if validate:
                network.eval()
                scores.append(validate())
                best = copy.deepcopy(network.state_dict()) if scores[-1] == max(scores) else best
                progress.update(task, description=f"training {name}, validation {max(scores):.2%}")
            if checkpoint:
                groups = {"network": network.state_dict(), "best": best, **moments(optimiser)}
                checkpoint.write(groups, {"epochs": epoch + 1, "scores": scores})
    if best:
        network.load_state_dict(best)
    network.eval()
