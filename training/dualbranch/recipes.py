"""The recipes: a backbone, its views and the loop's settings."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from .losses import Objective
from .own_network import OwnNetwork
from .settings import Settings
from .views import Views, default_views, paper_views, turning_views


@dataclass(frozen=True)
class Recipe:
    """One way to train a `StudentPair`."""

    name: str
    backbone: str
    views: Callable[[float], Views]  # of the samples a symbol
    settings: Settings
    network: OwnNetwork | None = None  # in place of the backbone

    def with_network(self, network: OwnNetwork) -> "Recipe":
        """The default views leave the phase alone, which only the compact backbone can afford."""
        return replace(self, network=network, views=turning_views if self.views is default_views else self.views)

    def with_settings(self, **changes: Any) -> "Recipe":
        return replace(self, settings=replace(self.settings, **changes))

    def with_objective(self, **changes: Any) -> "Recipe":
        return self.with_settings(objective=replace(self.settings.objective, **changes))

    def labels_only(self) -> "Recipe":
        """The same training without the unlabelled frames."""
        return self.with_objective(dual_student=False, stability=False, consistency=False)

    def with_paper_loss(self) -> "Recipe":
        """The same training with Eq. 18 and 19 as they stand, ξ rising over this recipe's number of epochs."""
        return self.with_settings(objective=Objective(threshold_epochs=self.settings.objective.threshold_epochs))


DEFAULT_SETTINGS = Settings(
    objective=Objective(hard_weight=3.0, first_threshold=0.7, last_threshold=0.9, threshold_epochs=8),
    epochs=30,
    epoch_steps=100,
    labelled_batch=128,
    unlabelled_batch=128,
    learning_rate=3e-3,
    weight_decay=0.05,
    cosine=True,
    ramp=0.2,
    averaging=0.1,
    patience=None,
)

RECIPES = {
    "default": Recipe("default", "compact", default_views, DEFAULT_SETTINGS),
    "paper": Recipe("paper", "mcldnn", paper_views, Settings()),
}
