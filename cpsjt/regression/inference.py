"""Statistics that describe all rows. They do not validate a model."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from cpsjt.regression.dataset import Dataset


@dataclass(frozen=True)
class Coefficient:
    name: str
    value: float
    low: float
    high: float
    """With `low`, the 95% confidence interval."""
    p: float
    standardised: float | None
    vif: float | None


def coefficients(data: Dataset) -> list[Coefficient]:
    """The intercept and slopes. The features must be linearly independent."""
    count, spread = len(data.y), data.x.std(axis=0)
    design = np.column_stack([np.ones(count), data.x])
    inverse = np.linalg.pinv(design)
    values, variances = inverse @ data.y, (inverse**2).sum(axis=1)
    freedom = count - design.shape[1]
    errors = np.sqrt(variances * np.sum((data.y - design @ values) ** 2) / freedom) + 1e-300
    margins = special.stdtrit(freedom, 0.975) * errors
    p_values = 2 * special.stdtr(freedom, -np.abs(values / errors))
    return [
        Coefficient(
            name,
            values[i],
            values[i] - margins[i],
            values[i] + margins[i],
            p_values[i],
            values[i] * spread[i - 1] / data.y.std() if i else None,
            variances[i] * count * spread[i - 1] ** 2 if i else None,
        )
        for i, name in enumerate(("intercept", *data.names))
    ]
