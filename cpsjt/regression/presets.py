"""Which models each paper compares, and how it validates them."""

from dataclasses import dataclass
from enum import StrEnum

PAPER_MODELS = ("linear", "ridge", "lasso", "elastic-net", "random-forest", "svr")
"""The six regressors of the spot-jog paper."""


class Scheme(StrEnum):
    KFOLD = "kfold"
    LOO = "loo"
    HOLDOUT = "holdout"


@dataclass(frozen=True)
class Preset:
    models: tuple[str, ...]
    scheme: Scheme = Scheme.KFOLD
    also_loo: bool = False
    """Whether to report the leave-one-out error beside the scheme's."""
    by_sex: bool = False
    """Whether to model each sex too."""


PRESETS = {
    "002": Preset(PAPER_MODELS, also_loo=True),
    "001": Preset(
        (
            "linear",
            "ridge",
            "lasso",
            "forward",
            "backward",
            "bidirectional",
            "lasso-selection",
            "mlp",
            "rbf-network",
        ),
        Scheme.LOO,
        by_sex=True,
    ),
    "000": Preset(
        (
            "backward-aic",
            "quantile",
            "ridge",
            "svr-linear",
            "svr",
            "svr-poly",
            "mlp-relu",
            "boosted-trees",
            "relieff-svr",
        ),
        Scheme.HOLDOUT,
        by_sex=True,
    ),
}
