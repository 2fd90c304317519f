"""How a personal model learns. A trained or tuned model of the plugin holds its own settings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from dayloom.plugin import Bounds
from dayloom_stress.features.measures import OWN, ROUTINE

LearnerName = Literal["bayes", "random_forest", "gradient_boosting", "xgboost"]
FeatureSet = Literal["all", "routine", "comparison"]


@dataclass(frozen=True)
class Settings:
    learner: LearnerName = "bayes"
    features: FeatureSet = "all"
    # Of Bayesian averaging:
    effect_size: float = 1.0  # The prior's standard deviation of a feature's Cohen's d.
    sharpness: float = 0.5  # The power of each feature's evidence. Below 1, more features share.
    # Of the trees:
    trees: int = 60
    max_depth: int = 3
    learning_rate: float = 0.1
    selected_share: float = 0.5  # Of the features, by the importance that a forest gives them.

    def allows(self, group: str) -> bool:
        """Whether the group is in the chosen set of features. Own measures are in every set."""
        if self.features == "all" or group.startswith(OWN):
            return True
        if self.features == "routine":
            return group.startswith(ROUTINE)
        return not group.startswith(ROUTINE)


VALID_SETTINGS: Mapping[str, Bounds | Sequence[str]] = {
    "learner": get_args(LearnerName),
    "features": get_args(FeatureSet),
    "effect_size": Bounds(above=0, at_most=10),
    "sharpness": Bounds(above=0, at_most=1),
    "trees": Bounds(at_least=1, at_most=500),
    "max_depth": Bounds(at_least=1, at_most=8),
    "learning_rate": Bounds(above=0, at_most=1),
    "selected_share": Bounds(above=0, at_most=1),
}
