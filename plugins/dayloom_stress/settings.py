"""How a personal model learns. A trained or tuned model of the plugin holds its own settings."""

from dataclasses import dataclass
from typing import Literal, get_args

from dayloom.errors import InputError
from dayloom_stress.measures import OWN, ROUTINE

LearnerName = Literal["bayes", "random_forest", "gradient_boosting", "xgboost"]
FeatureSet = Literal["all", "routine", "comparison"]


@dataclass(frozen=True)
class Settings:
    learner: LearnerName = "bayes"
    features: FeatureSet = "all"
    # Of Bayesian averaging:
    effect_size: float = 1.0  # The prior's deviation of a feature's difference, in its spreads.
    sharpness: float = 0.5  # The power of each feature's evidence. Below 1, more features share.
    # Of the trees:
    trees: int = 60
    max_depth: int = 3
    learning_rate: float = 0.1
    selected_share: float = 0.5  # Of the features, by the importance that a forest gives them.

    def __post_init__(self) -> None:
        for name, choices in (
            ("learner", get_args(LearnerName)),
            ("features", get_args(FeatureSet)),
        ):
            if getattr(self, name) not in choices:
                raise InputError(f"{name} must be one of {', '.join(choices)}")
        for name, most in _MOST.items():
            if not 0 < getattr(self, name) <= most:
                raise InputError(f"{name} must be above 0 and at most {most}")

    def allows(self, group: str) -> bool:
        if self.features == "all" or group.startswith(OWN):
            return True
        return group.startswith(ROUTINE) == (self.features == "routine")


_MOST = {
    "effect_size": 10,
    "sharpness": 1,
    "trees": 500,
    "max_depth": 8,
    "learning_rate": 1,
    "selected_share": 1,
}
