"""Every regressor of the three papers. Each scales, tunes and selects on its own rows only."""

import math
import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from sklearn import config_context, linear_model
from sklearn.cluster import KMeans
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.neural_network import MLPRegressor
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeRegressor

from cpsjt.errors import InputError
from cpsjt.regression import selection
from cpsjt.regression.dataset import DEMOGRAPHICS, Dataset, Predict
from cpsjt.regression.folds import assign_folds, splits
from cpsjt.regression.least_squares import fit_least_squares

Fit = Callable[[Dataset, int], Predict]
"""Fits rows with a seed."""
Select = Callable[[Dataset, int], list[int]]

_INNER_FOLDS = 3
_MOST_TUNING_ROWS = 900
"""Kernel methods cost the square of the rows, so settings are compared on a sample."""
_MOST_TREES = 1000
_FOREST_TREES = 100


def standardised(fit: Fit) -> Fit:
    def fit_scaled(data: Dataset, seed: int) -> Predict:
        centre, spread = data.x.mean(axis=0), data.x.std(axis=0)
        spread[spread < 1e-12] = 1
        level, scale = data.y.mean(), data.y.std() or 1
        scaled = replace(data, x=(data.x - centre) / spread, y=(data.y - level) / scale)
        unchecked = config_context(assume_finite=True, skip_parameter_validation=True)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning), unchecked:
            predict = fit(scaled, seed)
        return lambda x: level + scale * predict((x - centre) / spread)

    return fit_scaled


def tuned(candidates: Sequence[Fit]) -> Fit:
    """Whichever candidate cross-validates best within the training rows."""

    def fit(data: Dataset, seed: int) -> Predict:
        sample = data.rows(
            assign_folds(data, math.ceil(len(data.y) / _MOST_TUNING_ROWS), seed) == 0
        )
        inner = [(sample.rows(a), sample.rows(b)) for a, b in _inner_splits(sample, seed)]

        def error(candidate: Fit) -> float:
            return sum(np.sum((candidate(a, seed)(b.x) - b.y) ** 2) for a, b in inner)

        return min(candidates, key=error)(data, seed)

    return fit


def on_features(select: Select, fit: Fit) -> Fit:
    def fit_selected(data: Dataset, seed: int) -> Predict:
        chosen = select(data, seed)
        predict = fit(data.columns(chosen), seed)
        return lambda x: predict(x[:, chosen])

    return fit_selected


def _inner_splits(data: Dataset, seed: int) -> list[Any]:
    return splits(assign_folds(data, _INNER_FOLDS, seed))


def _sklearn(estimator: type, *, seeded: bool = False, **settings: Any) -> Fit:
    def fit(data: Dataset, seed: int) -> Predict:
        model = estimator(**settings, **({"random_state": seed} if seeded else {}))
        predict: Predict = model.fit(data.x, data.y).predict
        return predict

    return fit


def _linear(data: Dataset, _: int) -> Predict:
    return fit_least_squares(data.x, data.y)


def _elastic_net(data: Dataset, seed: int, l1_ratio: list[float]) -> Any:
    model = linear_model.ElasticNetCV(l1_ratio=l1_ratio, alphas=20, cv=_inner_splits(data, seed))
    return model.fit(data.x, data.y)


def _ridge(penalty: float, data: Dataset, _: int) -> Predict:
    centre, level = data.x.mean(axis=0), data.y.mean()
    x = data.x - centre
    slopes = np.linalg.solve(x.T @ x + penalty * np.eye(x.shape[1]), x.T @ (data.y - level))
    return lambda new: level + (new - centre) @ slopes


def _svr(kernel: str, widths: Sequence[float], **more: Any) -> list[Fit]:
    def fit(cost: float, width: float, data: Dataset, seed: int) -> Predict:
        gamma = width / len(data.names)
        return _sklearn(SVR, kernel=kernel, C=cost, gamma=gamma, epsilon=0.1, coef0=1, **more)(
            data, seed
        )

    return [partial(fit, cost, width) for cost in (0.25, 1, 4) for width in widths]


def _mlp(activation: str, sizes: Sequence[int]) -> Fit:
    settings = {"activation": activation, "solver": "lbfgs", "alpha": 1.0, "max_iter": 100}
    return tuned(
        [_sklearn(MLPRegressor, seeded=True, hidden_layer_sizes=[n], **settings) for n in sizes]
    )


def _rbf_network(units: int, data: Dataset, seed: int) -> Predict:
    """Gaussian units on k-means centres, and a linear output layer."""
    centres = (
        KMeans(min(units, len(data.y)), n_init=1, random_state=seed).fit(data.x).cluster_centers_
    )
    hidden = partial(rbf_kernel, Y=centres, gamma=0.125 / len(data.names))
    output = _ridge(1e-3, replace(data, x=hidden(data.x)), seed)
    return lambda x: output(hidden(x))


def _random_forest(data: Dataset, seed: int) -> Predict:
    """RandomForestRegressor's method. On few rows it spends most of its time cloning its trees."""
    rng, x, count = np.random.RandomState(seed), data.x.astype(np.float32), len(data.y)
    trees = [
        DecisionTreeRegressor(min_samples_leaf=2, max_features=0.5, random_state=rng).fit(
            x, data.y, np.bincount(drawn, minlength=count).astype(np.float64), check_input=False
        )
        for drawn in rng.randint(count, size=(_FOREST_TREES, count))
    ]
    return lambda new: np.mean(
        [tree.tree_.predict(new.astype(np.float32))[:, 0] for tree in trees], axis=0
    )


def _boosted_trees(data: Dataset, seed: int) -> Predict:
    leaf = min(max(len(data.y) // 15, 2), 20)
    trees = partial(
        HistGradientBoostingRegressor, max_depth=3, min_samples_leaf=leaf, random_state=seed
    )
    train, test = _inner_splits(data, seed)[0]
    trial = trees(max_iter=_MOST_TREES, early_stopping=True, n_iter_no_change=20)
    trial.fit(data.x[train], data.y[train], X_val=data.x[test], y_val=data.y[test])
    count = max(int(np.argmax(trial.validation_score_)), 1)
    predict: Predict = trees(max_iter=count, early_stopping=False).fit(data.x, data.y).predict
    return predict


def _relieff_subsets(data: Dataset, seed: int) -> Predict:
    """SVR on the best of the nested subsets that the ReliefF ranking gives."""

    def top(count: int, rows: Dataset, seed: int) -> list[int]:
        return list(np.argsort(-selection.relieff_weights(rows, seed))[:count])

    sizes = np.unique(np.linspace(1, len(data.names), 12).round().astype(int))
    return tuned([on_features(partial(top, size), _sklearn(SVR)) for size in sizes])(data, seed)


def quantile_regression(quantile: float) -> Any:
    return linear_model.QuantileRegressor(quantile=quantile, alpha=0, solver="highs-ipm")


def _lasso_selection(data: Dataset, seed: int) -> list[int]:
    x = (data.x - data.x.mean(axis=0)) / np.maximum(data.x.std(axis=0), 1e-12)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return list(np.flatnonzero(_elastic_net(replace(data, x=x), seed, [1.0]).coef_))


SELECTORS: dict[str, Select] = {
    "forward": lambda data, _: selection.stepwise(data, forward=True, backward=False),
    "backward": lambda data, _: selection.stepwise(data, forward=False, backward=True),
    "bidirectional": lambda data, _: selection.stepwise(data, forward=True, backward=True),
    "lasso-selection": _lasso_selection,
    "backward-aic": lambda data, _: selection.backward_by_aic(data),
}
_NEED_SCALING: dict[str, Fit] = {
    "ridge": tuned([partial(_ridge, penalty) for penalty in np.geomspace(0.01, 1000, 16)]),
    "lasso": lambda data, seed: _elastic_net(data, seed, [1.0]).predict,
    "elastic-net": lambda data, seed: _elastic_net(data, seed, [0.2, 0.7]).predict,
    "random-forest": _random_forest,
    "svr": tuned(_svr("rbf", (0.1, 0.3, 1))),
    "svr-linear": tuned(_svr("linear", (1,))),
    "svr-poly": tuned([fit for degree in (2, 3, 4) for fit in _svr("poly", (0.3,), degree=degree)]),
    "mlp": _mlp("logistic", (2, 3, 5, 8, 11)),
    "mlp-relu": _mlp("relu", (3, 4, 6, 8)),
    "rbf-network": tuned([partial(_rbf_network, units) for units in (2, 3, 5, 8, 11)]),
    "quantile": lambda data, _: quantile_regression(0.5).fit(data.x, data.y).predict,
    "boosted-trees": _boosted_trees,
    "relieff-svr": _relieff_subsets,
}
MODELS: dict[str, Fit] = {
    "linear": _linear,
    **{name: standardised(fit) for name, fit in _NEED_SCALING.items()},
    **{name: on_features(select, _linear) for name, select in SELECTORS.items()},
}
BASELINES: dict[str, Fit] = {
    "mean": on_features(lambda data, _: [], _linear),
    "demographics": on_features(
        lambda data, _: [i for i, name in enumerate(data.names) if name in DEMOGRAPHICS], _linear
    ),
}


def model_named(name: str) -> Fit:
    if fit := (MODELS | BASELINES).get(name):
        return fit
    raise InputError(f"No model is called {name!r}. Choose from: {', '.join(MODELS)}.")
