"""The students with everything that changes as they learn: optimiser, loss scale and averaged weights."""

import copy
from typing import Any

import torch
from torch import Tensor, nn

from ..checkpoint import Groups
from ..optimising import moments, restore_moments
from .cluster import Cluster
from .settings import Settings


class Learner:
    """`kept` is the network to validate and to keep: the moving average if there is one, else the students."""

    def __init__(self, students: nn.Module, settings: Settings, steps: int, cluster: Cluster) -> None:
        self.students = students.to(cluster.device)
        self.kept = copy.deepcopy(students).to(cluster.device) if settings.averaging else students
        self.best: dict[str, Tensor] = {}
        self._parallel = cluster.parallel(students)
        self._span = max(settings.averaging * steps, 1)
        self._cuda = cluster.device.type == "cuda"
        native = self._cuda and torch.cuda.is_bf16_supported(including_emulation=False)
        self._half = torch.bfloat16 if native else torch.float16
        self._scaler = torch.amp.GradScaler("cuda", enabled=self._cuda and not native)
        learned = [parameter for parameter in students.parameters() if parameter.requires_grad]
        self._optimiser = torch.optim.AdamW(learned, weight_decay=settings.weight_decay, fused=True)
        self._pairs = [
            (mean, value)
            for mean, value in zip(self.kept.state_dict().values(), students.state_dict().values(), strict=True)
            if settings.averaging and mean.is_floating_point()
        ]

    def logits(self, frames: Tensor) -> Tensor:
        """Float32 logits for training, computed in mixed precision under CUDA."""
        with torch.autocast("cuda", self._half, enabled=self._cuda):
            return self._parallel(frames).float()

    def descend(self, loss: Tensor, learning_rate: float, step: int) -> None:
        self._optimiser.param_groups[0]["lr"] = learning_rate
        self._optimiser.zero_grad()
        self._scaler.scale(loss).backward()
        self._scaler.step(self._optimiser)
        self._scaler.update()
        for mean, value in self._pairs:
            mean.lerp_(value, 1 / min(step + 1, self._span))

    def mark_best(self) -> None:
        self.best = copy.deepcopy(self.kept.state_dict())

    def finish(self) -> None:
        """Leave the weights to keep in the students."""
        self.students.load_state_dict(self.best or self.kept.state_dict())
        self.students.eval()

    def state(self) -> tuple[Groups, dict[str, Any]]:
        groups = {"students": self.students.state_dict(), "kept": copy.deepcopy(self.kept.state_dict())}
        return {**groups, "best": self.best, **moments(self._optimiser, "moments")}, self._scaler.state_dict()

    def restore(self, groups: Groups, scaler: dict[str, Any]) -> None:
        self.students.load_state_dict(groups["students"])
        self.kept.load_state_dict(groups["kept"])
        self.best = groups.get("best", {})
        restore_moments(self._optimiser, groups, "moments")
        if scaler:  # empty in a checkpoint that a CPU wrote
            self._scaler.load_state_dict(scaler)
