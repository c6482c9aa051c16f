"""Statistics that describe all rows, treating each as independent. They validate nothing."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import stats
from statsmodels.regression.linear_model import OLS

from cpsjt.arrays import Floats
from cpsjt.regression.dataset import Dataset
from cpsjt.regression.estimators import quantile_regression

_QUANTILES = (0.1, 0.25, 0.5, 0.75, 0.9)


@dataclass(frozen=True)
class Coefficient:
    name: str
    value: float
    """In units of the target for each unit of the feature."""
    low: float
    high: float
    """With `low`, the 95% confidence interval."""
    p: float
    standardised: float | None
    vif: float | None
    """The variance inflation factor. Like `standardised`, it is None for the intercept."""


class Correlation(NamedTuple):
    r: float
    p: float


def coefficients(data: Dataset) -> list[Coefficient]:
    """The least-squares intercept, then the slopes. The features must be linearly independent."""
    design = np.column_stack([np.ones(len(data.y)), data.x])
    fit = OLS(data.y, design).fit()
    with np.errstate(divide="ignore", invalid="ignore"):  # An exact fit has no standard errors.
        p_values = np.nan_to_num(fit.pvalues, nan=1)
    intervals = fit.conf_int()
    spreads = design.std(axis=0)
    standardised = fit.params * spreads / data.y.std()
    # The same as regressing each feature on the others, without a fit for each.
    vifs = fit.normalized_cov_params.diagonal() * len(data.y) * spreads**2
    return [
        Coefficient(
            name=name,
            value=fit.params[term],
            low=intervals[term, 0],
            high=intervals[term, 1],
            p=p_values[term],
            standardised=standardised[term] if term > 0 else None,
            vif=vifs[term] if term > 0 else None,
        )
        for term, name in enumerate(("intercept", *data.names))
    ]


def quantile_coefficients(data: Dataset) -> dict[float, dict[str, float]]:
    """For each of five quantiles of the target, the intercept and the slopes by name."""
    by_quantile = {}
    for quantile in _QUANTILES:
        fit = quantile_regression(quantile).fit(data.x, data.y)
        slopes = dict(zip(data.names, fit.coef_, strict=True))
        by_quantile[quantile] = {"intercept": fit.intercept_, **slopes}
    return by_quantile


def correlations(columns: Mapping[str, Floats], target: Floats) -> dict[str, Correlation]:
    """Pearson's r with the target, for each column that has three values or more and varies."""
    found = {}
    for name, values in columns.items():
        known = np.isfinite(values)
        if known.sum() > 2 and np.ptp(values[known]) > 0 and np.ptp(target[known]) > 0:
            r, p = stats.pearsonr(values[known], target[known])
            found[name] = Correlation(float(r), float(p))
    return found
