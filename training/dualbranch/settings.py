"""What the training loop is told."""

from dataclasses import dataclass, field

from ..optimising import warm_cosine
from .losses import Objective

WARM_UP = 0.03  # share of training


@dataclass(frozen=True)
class Settings:
    """The defaults are the paper's. Batches are totals over all processes."""

    objective: Objective = field(default_factory=Objective)
    epochs: int = 200
    epoch_steps: int | None = None  # None: one pass over the training frames
    labelled_batch: int = 256
    unlabelled_batch: int = 256
    learning_rate: float = 3e-4
    weight_decay: float = 0.0
    cosine: bool = False  # warm the learning rate up, then let it fall to zero
    ramp: float = 0.0  # share of training over which the unlabelled loss fades in
    averaging: float = 0.0  # share of training that the moving average of the weights spans; 0 keeps the last weights
    patience: int | None = 20  # epochs without a better validation loss; None uses no validation frames

    def rate_at(self, progress: float) -> float:
        """The learning rate when `progress`, from 0 to 1, of training is done."""
        return self.learning_rate * (warm_cosine(progress, WARM_UP) if self.cosine else 1)

    def ramp_at(self, progress: float) -> float:
        return min(progress / self.ramp, 1.0) if self.ramp else 1.0
