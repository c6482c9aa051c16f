"""Several models on one table, with the analyses of each paper."""

from collections.abc import Callable, Mapping, Sequence
from itertools import count

import numpy as np
from sklearn.metrics import root_mean_squared_error

from cpsjt.arrays import Flags, Floats
from cpsjt.errors import InputError
from cpsjt.progress import Progress
from cpsjt.regression import inference, selection
from cpsjt.regression.cross_validation import cross_validate, importance
from cpsjt.regression.dataset import DEMOGRAPHICS, Dataset
from cpsjt.regression.models import BASELINES, SELECTORS, require_model
from cpsjt.regression.presets import Preset, Scheme
from cpsjt.regression.results import Comparison, ModelResult
from cpsjt.regression.scores import score

FEWEST_PEOPLE = 10
_FEWEST_FOR_HOLDOUT = 50


def compare_models(
    data: Dataset,
    described: Mapping[str, Floats],
    features: Sequence[str],
    preset: Preset,
    seed: int,
    progress: Progress,
) -> tuple[list[Comparison], list[str]]:
    """Compare models on all rows and, if the preset says so, on each sex. Also returns notices.

    Args:
        data: The features, and any other demographics, which only their baseline may use.
        described: Further columns to correlate with the target.
        features: The names in `data` that the models may use.
        preset: The models and their validation.
        seed: Fixes the folds and anything random in the models.
        progress: Told as each model begins.
    """
    for name in preset.models:
        require_model(name)
    if shortage := _shortage(data, preset.scheme):
        raise InputError(shortage)
    populations, notices = _populations(data, preset)
    total_steps = len(populations) * (len(preset.models) + len(BASELINES))
    steps = count()

    def announce(doing: str) -> None:
        progress(doing, next(steps), total_steps)

    comparisons = []
    for population, rows in populations.items():
        own_described = {name: values[rows] for name, values in described.items()}
        comparisons.append(
            _compare(population, data.rows(rows), own_described, features, preset, seed, announce)
        )
    return comparisons, notices


def _populations(data: Dataset, preset: Preset) -> tuple[dict[str, Flags], list[str]]:
    """The rows of each population to model, and a notice for any that cannot be."""
    populations = {"all": np.ones(len(data.y), bool)}
    if not preset.by_sex:
        return populations, []
    if data.male is None or np.ptp(data.male) == 0:
        notice = "The table has no sex column or only one sex, so there are no models by sex."
        return populations, [notice]
    notices = []
    for sex, rows in (("female", data.male == 0), ("male", data.male == 1)):
        if shortage := _shortage(data.rows(rows), preset.scheme):
            notices.append(f"No {sex} models. {shortage}")
        else:
            populations[sex] = rows
    return populations, notices


def _shortage(data: Dataset, scheme: Scheme) -> str | None:
    people = data.people_count
    needed = _FEWEST_FOR_HOLDOUT if scheme is Scheme.HOLDOUT else FEWEST_PEOPLE
    if people >= needed:
        return None
    remedy = "Use --cv kfold." if people >= FEWEST_PEOPLE else "Add more people."
    return f"Too few rows: {people} people, and --cv {scheme} needs {needed}. {remedy}"


def _compare(
    population: str,
    with_demographics: Dataset,
    described: Mapping[str, Floats],
    features: Sequence[str],
    preset: Preset,
    seed: int,
    announce: Callable[[str], None],
) -> Comparison:
    names = with_demographics.names
    varying = np.flatnonzero(np.ptp(with_demographics.x, axis=0)).tolist()
    data = with_demographics.columns([column for column in varying if names[column] in features])
    if not data.names or np.ptp(data.y) == 0:
        raise InputError(
            f"Among {population} rows the target or every feature is constant. Choose others."
        )
    has_demographics = any(names[column] in DEMOGRAPHICS for column in varying)
    models = []
    for name in dict.fromkeys([*preset.models, *BASELINES]):
        announce(f"{name} ({population})")
        if name == "demographics" and not has_demographics:
            continue
        allowed = with_demographics if name in BASELINES else data
        models.append(_evaluate(name, allowed, preset, seed))
    requested = [model for model in models if model.name in preset.models]
    best = min(requested, key=lambda model: model.scores.rmse)

    select = selection.backward_by_aic if "backward-aic" in preset.models else selection.independent
    linear_terms = data.columns(select(data))
    quantiles = {}
    if "quantile" in preset.models and linear_terms.names:
        quantiles = inference.quantile_coefficients(linear_terms)
    relieff = {}
    if "relieff-svr" in preset.models:
        relieff = data.ranking(selection.relieff_weights(data.x, data.y, seed))
    feature_columns = dict(zip(data.names, data.x.T, strict=True))
    return Comparison(
        population=population,
        data=data,
        scheme=preset.scheme,
        models=models,
        best=best,
        importance=importance(best.name, data, preset.scheme, seed),
        correlations=inference.correlations({**feature_columns, **described}, data.y),
        coefficients=inference.coefficients(linear_terms),
        quantiles=quantiles,
        relieff=relieff,
    )


def _evaluate(name: str, data: Dataset, preset: Preset, seed: int) -> ModelResult:
    validated = cross_validate(name, data, preset.scheme, seed)
    loo_rmse = None
    if preset.also_loo and preset.scheme is not Scheme.LOO:
        left_out = cross_validate(name, data, Scheme.LOO, seed)
        loo_rmse = root_mean_squared_error(data.y, left_out.predicted)
    selected = None
    if name in SELECTORS:
        selected = [data.names[column] for column in SELECTORS[name](data, seed)]
    scores = score(validated.predicted, data, seed)
    return ModelResult(name, scores, validated.training_r, loo_rmse, selected, validated.predicted)
