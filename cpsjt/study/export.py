"""A recording's raw signals, beats and per-second series, for other programs."""

from collections.abc import Collection
from enum import StrEnum
from pathlib import Path

import numpy as np
import polars as pl

from cpsjt.arrays import Floats
from cpsjt.errors import InputError
from cpsjt.files import replacing
from cpsjt.study.edf_export import write_edf
from cpsjt.trial.analysis import Analysis
from cpsjt.trial.per_second import per_second


class Format(StrEnum):
    CSV = "csv"
    EDF = "edf"


def write_exports(
    analysis: Analysis, folder: Path, stem: str, formats: Collection[Format]
) -> list[Path]:
    """Write files named from `stem`; return their paths. Times count from the recording's start."""
    written = []
    if Format.EDF in formats and (analysis.signals.ecg or Format.CSV not in formats):
        if analysis.signals.ecg is None:
            raise InputError(f"{analysis.result.file} has no ECG for an EDF. Export it as CSV.")
        written.append(folder / f"{stem}.edf")
        write_edf(written[-1], analysis.signals, analysis.test)
    for name, columns in _tables(analysis).items() if Format.CSV in formats else ():
        written.append(folder / f"{stem}.{name}.csv")
        table = pl.DataFrame(columns, nan_to_null=True).with_columns(pl.col(pl.Float64).round(5))
        with replacing(written[-1]) as partial:
            table.with_columns(source=pl.lit(str(analysis.result.source))).write_csv(partial)
    return written


def _tables(analysis: Analysis) -> dict[str, dict[str, Floats | list[str]]]:
    curve, (ecg, acc, _, _) = analysis.curve, analysis.signals
    rr_ms = np.full(len(curve.beats_s), np.nan)
    rr_ms[np.searchsorted(curve.beats_s, curve.intervals.end_s)] = 1000 * curve.intervals.rr_s
    tables: dict[str, dict[str, Floats | list[str]]] = {"seconds": per_second(analysis)._asdict()}
    if len(rr_ms):
        tables["beats"] = {"time_s": curve.beats_s, "rr_ms": rr_ms}
    if ecg:
        tables["ecg"] = {"time_s": ecg.times_s, "ecg_uv": ecg.values}
    if acc:
        axes = {f"{axis}_g": acc.values[:, i] for i, axis in enumerate("xyz")}
        tables["acc"] = {"time_s": acc.times_s, **axes}
    return tables
