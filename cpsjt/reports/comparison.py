"""The report of `cpsjt compare`."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from cpsjt.regression.results import Comparison
from cpsjt.reports.page import GOLD, GREY, INK, TEAL, data_url, plot_style, write_page
from cpsjt.study.modelling import Compared

_MOST_POINTS, _MOST_BARS = 1500, 15


def write_comparison_report(path: Path, table: str, target: str, compared: Compared) -> Path:
    with plot_style():
        sections = [(each, _agreement(each), _weights(each)) for each in compared.populations]
    values = {"notices": compared.notices, "simulated": compared.simulated}
    return write_page(
        path, "comparison.html", table=table, target=target, sections=sections, **values
    )


def _agreement(comparison: Comparison) -> str:
    tested = np.isfinite(comparison.best.predicted)
    predicted, measured = comparison.best.predicted[tested], comparison.data.y[tested]
    errors = predicted - measured
    figure = Figure(figsize=(8.4, 3.3))
    against, altman = figure.subplots(1, 2)
    dots = {
        "s": 14,
        "color": TEAL,
        "alpha": 0.6,
        "linewidths": 0,
        "rasterized": len(errors) > _MOST_POINTS,
    }
    against.scatter(measured, predicted, **dots)
    against.axline((measured.mean(), measured.mean()), slope=1, color=GREY, linewidth=0.8)
    against.set(xlabel="Measured", ylabel="Predicted", title=f"{comparison.best.name}, held out")
    altman.scatter((measured + predicted) / 2, errors, **dots)
    reach = 1.96 * errors.std(ddof=1)
    for offset, style in ((0, "-"), (reach, "--"), (-reach, "--")):
        altman.axhline(errors.mean() + offset, color=INK, linestyle=style, linewidth=0.8)
    title = f"Bland–Altman: bias {errors.mean():.2f}, limits ±{reach:.1f}"
    altman.set(xlabel="Mean of the two", ylabel="Predicted − measured", title=title)
    return data_url(figure)


def _weights(comparison: Comparison) -> str:
    importance = list(comparison.importance.items())[:_MOST_BARS][::-1]
    slopes = sorted(
        ((c.name, c.standardised or 0) for c in comparison.coefficients[1:]),
        key=lambda c: abs(c[1]),
    )
    figure = Figure(figsize=(8.4, 1 + 0.22 * len(importance)))
    titles = (f"Importance in {comparison.best.name} (%)", "Standardised linear coefficients")
    for panel, bars, colour, title in zip(
        figure.subplots(1, 2), (importance, slopes[-_MOST_BARS:]), (TEAL, GOLD), titles, strict=True
    ):
        panel.barh(
            range(len(bars)),
            [value for _, value in bars],
            color=colour,
            tick_label=[name[:30] for name, _ in bars] or None,
        )
        panel.set_title(title)
    return data_url(figure)
