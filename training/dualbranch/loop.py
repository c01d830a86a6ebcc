"""The training loop, for any pair of students and any views."""

import math
import time
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
import torch
from rich.console import Console
from rich.progress import Progress
from torch import Tensor, nn

from ...errors import AmrError
from ..checkpoint import Checkpoint
from ..scoring import in_batches
from ..stored_frames import Frames
from .batches import Batches, TrainingData, mix_seed
from .cluster import Cluster
from .learner import Learner
from .losses import labelled_loss, unlabelled_loss
from .settings import Settings
from .views import Views

SCORING_BATCH = 256


@dataclass
class _Position:
    """How far a run has come."""

    step: int = 0
    history: list[dict[str, Any]] = field(default_factory=list)


def predict_logits(students: nn.Module, frames: Frames, device: torch.device) -> Tensor:
    """Frames × 2 students × classes, on the CPU."""
    return in_batches(students.eval(), frames, SCORING_BATCH, device).cpu()


class _Run:
    def __init__(
        self, students: nn.Module, data: TrainingData, views: Views, settings: Settings, seed: int, cluster: Cluster
    ) -> None:
        self.data, self.views, self.settings, self.seed, self.cluster = data, views, settings, seed, cluster
        frames = max(len(data.labelled), len(data.unlabelled))
        self.epoch_steps = settings.epoch_steps or math.ceil(frames / settings.unlabelled_batch)
        self.steps = settings.epochs * self.epoch_steps
        self.batches = Batches(data, cluster.device, seed)
        self.learner = Learner(students, settings, self.steps, cluster)
        self.generator = torch.Generator(cluster.device)
        self.tally = torch.zeros(4, dtype=torch.float64, device=cluster.device)  # loss; frames seen, taught, right
        self.at = _Position()

    def step(self) -> None:
        """Algorithm 1 for one batch."""
        settings, cluster, generator, step = self.settings, self.cluster, self.generator, self.at.step
        progress = (step + 0.5) / self.steps
        generator.manual_seed(mix_seed(self.seed, step, cluster.rank, 1))
        labelled, classes = self.batches.labelled(math.ceil(settings.labelled_batch / cluster.size), generator)
        inputs = [self.views.labelled(labelled, generator)]
        if settings.objective.uses_unlabelled and len(self.data.unlabelled):
            size = math.ceil(settings.unlabelled_batch / cluster.size)
            unlabelled, hidden = self.batches.unlabelled((step * cluster.size + cluster.rank) * size, size)
            inputs += [self.views.weak(unlabelled, generator), self.views.strong(unlabelled, generator)]

        _seed_dropout(cluster.device, mix_seed(self.seed, step, cluster.rank, 2))
        logits = self.learner.logits(torch.cat(inputs)).split([len(part) for part in inputs])
        loss = labelled_loss(logits[0], classes)
        tally = torch.zeros_like(self.tally)
        if len(logits) > 1:
            extra, teaches = unlabelled_loss(logits[1], logits[2], settings.objective, step // self.epoch_steps)
            loss = loss + settings.ramp_at(progress) * extra
            tally[1], tally[2] = teaches.numel(), teaches.sum()
            tally[3] = (teaches & (logits[1].argmax(2) == hidden[:, None])).sum()
        tally[0] = loss.detach() / cluster.size
        self.learner.descend(loss, settings.rate_at(progress), step)
        self.tally += cluster.total(tally)
        self.at.step += 1

    def end_epoch(self) -> None:
        epoch, (loss, seen, taught, right) = len(self.at.history), self.tally.tolist()
        if not math.isfinite(loss):
            raise AmrError(f"the loss is {loss} in epoch {epoch}; check the frames, or lower the learning rate")
        self.tally.zero_()
        record: dict[str, Any] = {"epoch": epoch, "loss": loss / self.epoch_steps}
        if seen:
            record["threshold"] = self.settings.objective.threshold(epoch)
            record["pseudo_labels"], record["pseudo_label_share"] = taught / 2, taught / seen
            known = taught and self.data.hidden_classes is not None
            record["pseudo_label_accuracy"] = right / taught if known else None
        self.at.history.append(record)
        if self.settings.patience is not None and self.data.validation is not None:
            record["validation_loss"] = self._validation_loss(*self.data.validation)
            if self._epochs_since_best() == 0:
                self.learner.mark_best()

    def _validation_loss(self, frames: Frames, classes: np.ndarray) -> float:
        mine = np.arange(self.cluster.rank, len(frames), self.cluster.size)
        logits = predict_logits(self.learner.kept, frames.take(mine, axis=0), self.cluster.device)
        self.learner.students.train()
        loss = labelled_loss(logits, torch.as_tensor(classes[mine], dtype=torch.long)) * len(logits)
        return self.cluster.total(loss.to(self.cluster.device)).item() / len(frames)

    def _epochs_since_best(self) -> int:
        losses = [record["validation_loss"] for record in self.at.history if "validation_loss" in record]
        return len(losses) - 1 - int(np.argmin(losses)) if losses else 0

    def finished(self) -> bool:
        patience = self.settings.patience
        return self.at.step >= self.steps or (patience is not None and self._epochs_since_best() > patience)

    def save(self, checkpoint: Checkpoint) -> None:
        groups, scaler = self.learner.state()
        checkpoint.write(groups, {"position": asdict(self.at), "tally": self.tally.tolist(), "scaler": scaler})

    def resume(self, checkpoint: Checkpoint) -> None:
        if saved := self.cluster.from_leader(checkpoint.read):
            groups, state = saved
            with checkpoint.understanding():
                self.learner.restore(groups, state["scaler"])
                self.at, self.tally = _Position(**state["position"]), self.tally.new_tensor(state["tally"])


def _seed_dropout(device: torch.device, seed: int) -> None:
    """Dropout takes no generator but its device's own."""
    if device.type == "cuda":
        torch.cuda.manual_seed(seed)
    else:
        torch.default_generator.manual_seed(seed)


def train(
    students: nn.Module,
    data: TrainingData,
    views: Views,
    settings: Settings,
    seed: int = 0,
    cluster: Cluster | None = None,
    checkpoint: Checkpoint | None = None,
    title: str | None = "training",
) -> list[dict[str, Any]]:
    """Train `students` in place and return one record an epoch.

    `students` maps what `views` make of `data`'s rows to logits of batch × 2 students × classes. The run resumes from
    `checkpoint` if its file exists; deleting the file afterwards is the caller's job. No `title` shows no progress.
    """
    cluster = cluster or Cluster(torch.device("cpu"))
    run = _Run(students.train(), data, views, settings, seed, cluster)
    if checkpoint:
        run.resume(checkpoint)
    saved = time.monotonic()
    with Progress(console=Console(stderr=True), disable=not (cluster.leads and title)) as bar:
        task = bar.add_task(f"{title}, resumed" if run.at.step else title or "", total=run.steps, completed=run.at.step)
        while not run.finished():
            run.step()
            if run.at.step % run.epoch_steps == 0:
                run.end_epoch()
            if checkpoint and cluster.leads and time.monotonic() - saved >= checkpoint.interval:
                run.save(checkpoint)
                saved = time.monotonic()
            bar.advance(task)
    run.learner.finish()
    return run.at.history
