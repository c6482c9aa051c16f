"""WFDB records, as PhysioNet publishes them."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from cpsjt.errors import InputError
from cpsjt.signals.series import Signals, Track

_ECG_LEAD = re.compile(r".*(ecg|ekg).*|(lead ?|ml)?(i{1,3}|v[1-6]?|av[rlf])", re.IGNORECASE)
_UV_PER_UNIT = {"mv": 1e3, "v": 1e6}


def ecg_lead(path: Path, names: Sequence[str]) -> int:
    """The first channel that is named as an ECG lead."""
    for index, name in enumerate(names):
        if _ECG_LEAD.fullmatch(name.strip()):
            return index
    raise InputError(f"{path} has no ECG channel among {', '.join(names)}. Label it ECG.")


def microvolts_per(unit: str) -> float:
    return _UV_PER_UNIT.get(unit.strip().lower(), 1.0)


def read_wfdb(path: Path) -> Signals:
    import wfdb

    name = str(path.absolute().with_suffix(""))
    try:
        lead = ecg_lead(path, wfdb.rdheader(name).sig_name or [])
        record = wfdb.rdrecord(name, channels=[lead])
    except InputError:
        raise
    except Exception as error:  # wfdb raises many kinds for a damaged record.
        raise InputError(
            f"{path} cannot be read as WFDB ({error}). Keep its .dat file beside it."
        ) from error
    ecg_uv = record.p_signal[:, 0] * microvolts_per(record.units[0])
    return Signals(Track(record.fs, np.arange(len(ecg_uv)) / record.fs, ecg_uv))
