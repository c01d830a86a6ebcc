"""One run on a dataset: split it, hide all but N labels a cell, train, score, and write the model and its report."""

import hashlib
import json
import time
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn

from ...errors import AmrError
from ...inference.export import export
from ...models.model_file import ModelInfo, write_model
from ...models.student_pair import StudentPair
from ...models.symbol_statistics import ROLL_OFF
from ..checkpoint import Checkpoint
from ..dataset import Dataset
from ..evaluation.metrics import score
from ..report import dataset_digest, read_report, report_path, write_report
from ..splits import by_class, choose_labelled, split_dataset
from .batches import TrainingData
from .cluster import Cluster
from .loop import predict_logits, train
from .recipes import Recipe


@dataclass(frozen=True)
class Run:
    """What to train, and where to put it."""

    recipe: Recipe
    labels_per_cell: int | None  # None: every training frame keeps its label
    seed: int
    output: Path


class Experiment:
    """Runs on one dataset. `command` goes into each model's metadata; `force` lets runs replace other runs' files.

    With `labels_from_snr`, a run's labels are counted for each class and not each cell, and come from that SNR up.
    """

    def __init__(
        self,
        dataset: Dataset,
        cluster: Cluster,
        samples_per_symbol: float | None = None,
        command: str = "",
        force: bool = False,
        labels_from_snr: float | None = None,
    ) -> None:
        self.dataset, self.cluster, self.command, self.force = dataset, cluster, command, force
        self.samples_per_symbol = dataset.samples_per_symbol if samples_per_symbol is None else samples_per_symbol
        self.labels_from_snr = labels_from_snr
        self.split, self.digest = split_dataset(dataset), dataset_digest(dataset)
        if cluster.from_leader(lambda: self.digest) != self.digest:
            raise AmrError(f"process {cluster.rank} has another dataset than process 0; give every host the same file")

    def _describe(self, run: Run) -> dict[str, Any]:
        """Everything that decides a run's outcome."""
        return {
            "dataset_sha256": self.digest,
            "recipe": run.recipe.name,
            "samples_per_symbol": float(self.samples_per_symbol),
            "settings": asdict(run.recipe.settings),
            "labels_per_cell": run.labels_per_cell,
            "seed": run.seed,
            **({"arch": run.recipe.network.identity} if run.recipe.network else {}),
            **({"labels_from_snr": self.labels_from_snr} if self.labels_from_snr is not None else {}),
        }

    def check(self, run: Run) -> dict[str, Any] | None:
        """Refuse a run that cannot be done or would replace other files. Return its report if it is finished."""
        self._labelled_rows(run)
        self._students(run)
        return self.cluster.from_leader(lambda: self._finished(run))

    def _finished(self, run: Run) -> dict[str, Any] | None:
        self._checkpoint(run).read()
        if self.force:
            return None
        if (report := read_report(run.output)) and report.get("run") == self._describe(run):
            return report
        for path in (run.output, report_path(run.output)):
            if path.exists():
                raise AmrError(f"{path} exists and is not this run's; choose another name or give --force")
        return None

    def _checkpoint(self, run: Run) -> Checkpoint:
        identity = hashlib.sha256(json.dumps(self._describe(run)).encode()).hexdigest()
        return Checkpoint.beside(run.output, identity)

    def _labelled_rows(self, run: Run) -> np.ndarray:
        groups = self.split.train
        if self.labels_from_snr is not None and run.labels_per_cell is not None:
            groups = by_class(self.dataset, np.concatenate(groups), self.labels_from_snr)
        return choose_labelled(groups, run.labels_per_cell, np.random.default_rng(run.seed))

    def _students(self, run: Run) -> tuple[nn.Module, ModelInfo]:
        labels, length, symbol = self.dataset.labels, self.dataset.frames.shape[2], self.samples_per_symbol
        config: dict[str, Any] = {"backbone": run.recipe.backbone, "frame_length": length, "samples_per_symbol": symbol}
        info = ModelInfo("student_pair", labels, length, symbol / (1 + ROLL_OFF), config, {}, self.command, run.seed)
        torch.manual_seed(run.seed)
        if own := run.recipe.network:
            return own.pair(len(labels), length), replace(info, architecture="torchscript", config={})
        return StudentPair(len(labels), **config), info

    def _training_data(self, run: Run) -> TrainingData:
        labelled, unlabelled = map(self.dataset.take, (self._labelled_rows(run), np.concatenate(self.split.train)))
        held_out = None if run.recipe.settings.patience is None else self.dataset.take(self.split.validation)
        validation = None if held_out is None else (held_out.frames, held_out.classes)
        return TrainingData(labelled.frames, labelled.classes, unlabelled.frames, unlabelled.classes, validation)

    def _score(self, students: nn.Module, rows: np.ndarray) -> dict[str, Any]:
        part = self.dataset.take(rows)
        probabilities = predict_logits(students, part.frames, self.cluster.device).softmax(2).numpy()
        mean = probabilities.mean(1)
        scores = score(part.labels, part.classes, part.snr, part.labels, mean.argmax(1), mean.max(1))
        alone = (probabilities.argmax(2) == part.classes[:, None]).mean(0)
        return {**scores, "student_accuracy": alone.tolist()}

    def run(self, run: Run) -> dict[str, Any]:
        """The run's report. A killed run resumes, and a finished one is not repeated."""
        if report := self.check(run):
            return report
        (students, info), checkpoint, started = self._students(run), self._checkpoint(run), time.monotonic()
        data, views = self._training_data(run), run.recipe.views(self.samples_per_symbol)
        history = train(students, data, views, run.recipe.settings, run.seed, self.cluster, checkpoint, run.output.stem)
        seconds = round(time.monotonic() - started, 1)

        def finish() -> dict[str, Any]:
            test = self._score(students, self.split.test)
            report = {"run": self._describe(run), "seconds": seconds, "test": test, "history": history}
            if run.recipe.network:  # a model file holds no code
                export(run.output, students.cpu(), info, "torchscript")
            else:
                write_model(run.output, students, info)
            write_report(run.output, report)
            checkpoint.remove()
            return report

        return self.cluster.from_leader(finish)
