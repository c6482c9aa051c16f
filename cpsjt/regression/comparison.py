"""Several models on one table, with the analyses of each paper."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from scipy import stats

from cpsjt.arrays import Floats
from cpsjt.errors import InputError
from cpsjt.progress import Progress
from cpsjt.regression import selection
from cpsjt.regression.cross_validation import cross_validate, importance
from cpsjt.regression.dataset import DEMOGRAPHICS, Dataset
from cpsjt.regression.inference import coefficients
from cpsjt.regression.models import BASELINES, SELECTORS, model_named, quantile_regression
from cpsjt.regression.presets import Preset, Scheme
from cpsjt.regression.results import Comparison, ModelResult
from cpsjt.regression.scores import score

FEWEST_PEOPLE = 10
_FEWEST_FOR_HOLDOUT = 50
_QUANTILES = (0.1, 0.25, 0.5, 0.75, 0.9)


def compare_models(
    data: Dataset,
    described: Mapping[str, Floats],
    features: Sequence[str],
    preset: Preset,
    seed: int,
    progress: Progress,
) -> tuple[list[Comparison], list[str]]:
    """Compare on all rows and, if the preset says so, on each sex. Also returns notices.

    `data` holds `features` and any other demographics, which only their baseline may use.
    `described` holds further columns to correlate with the target.
    """
    for name in preset.models:
        model_named(name)
    if shortage := _shortage(data, preset.scheme):
        raise InputError(shortage)
    populations, notices = {"all": np.ones(len(data.y), bool)}, []
    for sex, code in (("female", 0), ("male", 1)) if preset.by_sex else ():
        if data.male is None or len(np.unique(data.male)) < 2:
            notices = [
                "The table has no sex column or only one sex, so there are no models by sex."
            ]
        elif shortage := _shortage(data.rows(data.male == code), preset.scheme):
            notices.append(f"No {sex} models. {shortage}")
        else:
            populations[sex] = data.male == code
    steps = iter(range(total := len(populations) * (len(preset.models) + len(BASELINES))))
    return [
        _compare(
            population,
            data.rows(rows),
            {name: values[rows] for name, values in described.items()},
            features,
            preset,
            seed,
            lambda doing: progress(doing, next(steps), total),
        )
        for population, rows in populations.items()
    ], notices


def _shortage(data: Dataset, scheme: Scheme) -> str | None:
    people = len(np.unique(data.people))
    needed = _FEWEST_FOR_HOLDOUT if scheme is Scheme.HOLDOUT else FEWEST_PEOPLE
    if people >= needed:
        return None
    remedy = "Use --cv kfold." if people >= FEWEST_PEOPLE else "Add more people."
    return f"Too few rows: {people} people, and --cv {scheme} needs {needed}. {remedy}"


def _compare(
    population: str,
    everything: Dataset,
    described: Mapping[str, Floats],
    features: Sequence[str],
    preset: Preset,
    seed: int,
    announce: Callable[[str], None],
) -> Comparison:
    varying = [i for i, spread in enumerate(np.ptp(everything.x, axis=0)) if spread]
    data = everything.columns([i for i in varying if everything.names[i] in features])
    if not data.names or not np.ptp(data.y):
        raise InputError(
            f"Among {population} rows the target or every feature is constant. Choose others."
        )
    has_demographics = any(everything.names[i] in DEMOGRAPHICS for i in varying)
    models = []
    for name in dict.fromkeys([*preset.models, *BASELINES]):
        announce(f"{name} ({population})")
        if name != "demographics" or has_demographics:
            models.append(_evaluate(name, everything if name in BASELINES else data, preset, seed))
    best = min((m for m in models if m.name in preset.models), key=lambda m: m.scores.rmse)

    select = selection.backward_by_aic if "backward-aic" in preset.models else selection.independent
    linear = data.columns(select(data))
    quantiles = {}
    for quantile in _QUANTILES if "quantile" in preset.models and linear.names else ():
        fit = quantile_regression(quantile).fit(linear.x, linear.y)
        quantiles[quantile] = dict(
            zip(("intercept", *linear.names), [fit.intercept_, *fit.coef_], strict=True)
        )
    weights = (
        selection.relieff_weights(data, seed) if "relieff-svr" in preset.models else np.empty(0)
    )
    return Comparison(
        population,
        data,
        preset.scheme,
        models,
        best,
        importance(best.name, data, preset.scheme, seed),
        _correlations(dict(zip(data.names, data.x.T, strict=True)) | dict(described), data.y),
        coefficients(linear),
        quantiles,
        dict(sorted(zip(data.names, weights, strict=False), key=lambda item: -item[1])),
    )


def _evaluate(name: str, data: Dataset, preset: Preset, seed: int) -> ModelResult:
    validated, loo_rmse = cross_validate(name, data, preset.scheme, seed), None
    if preset.also_loo and preset.scheme is not Scheme.LOO:
        errors = cross_validate(name, data, Scheme.LOO, seed).predicted - data.y
        loo_rmse = float(np.sqrt(np.mean(errors**2)))
    selected = [data.names[i] for i in SELECTORS[name](data, seed)] if name in SELECTORS else None
    scores = score(validated.predicted, data, seed)
    return ModelResult(name, scores, validated.training_r, loo_rmse, selected, validated.predicted)


def _correlations(columns: Mapping[str, Floats], y: Floats) -> dict[str, tuple[float, float]]:
    correlations = {}
    for name, values in columns.items():
        known = np.isfinite(values)
        if known.sum() > 2 and np.ptp(values[known]) and np.ptp(y[known]):
            r, p = stats.pearsonr(values[known], y[known])
            correlations[name] = (float(r), float(p))
    return correlations
