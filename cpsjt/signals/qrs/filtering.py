"""Short FIR filters on the ECG's slope, which forget any offset or transient in 0.12 s."""

import math

import numpy as np
from numba import float32, uint64
from numpy.typing import NDArray

from cpsjt.arrays import Floats
from cpsjt.signals.compiled import Record, compiled_in_place
from cpsjt.signals.qrs.state import BLOCK, FILTER_DELAY, HISTORY, RATE_HZ

_TAPS = 2 * FILTER_DELAY


def _analytic_taps(low_hz: float, high_hz: float, tilt: float) -> NDArray[np.complex128]:
    hz = np.linspace(low_hz, high_hz, 200)
    undo_slope = 1 / (2 * np.sin(np.pi * hz / RATE_HZ))
    waves = np.exp(2j * np.pi * np.outer(np.arange(_TAPS) - (_TAPS - 1) / 2, hz) / RATE_HZ)
    taps: NDArray[np.complex128] = (waves * (hz / high_hz) ** tilt * undo_slope).mean(axis=1)
    return taps * np.kaiser(_TAPS, 3)


# Electrode motion lies mostly below 12 Hz and muscle noise above 33 Hz.
_QRS_BAND = _analytic_taps(12, 33, tilt=-1)
_IN_PHASE = _QRS_BAND.real.astype(np.float32)
_QUADRATURE = _QRS_BAND.imag.astype(np.float32)
_WAVE_BAND = _analytic_taps(4, 38, tilt=0).imag.astype(np.float32)


@compiled_in_place
def take_samples(state: Record, ecg: Floats, start: int) -> int:
    """Filter as much of `ecg[start:]` as the buffers hold; return how many samples that was."""
    if state.filled == HISTORY + BLOCK:
        for i in range(HISTORY):
            state.slope[i] = state.slope[BLOCK + i]
            state.energy[i] = state.energy[BLOCK + i]
            state.wave[i] = state.wave[BLOCK + i]
        state.origin += BLOCK
        state.filled = HISTORY
    count: int = min(len(ecg) - start, HISTORY + BLOCK - state.filled)
    # Unsigned indices spare the checks for negative ones, which would prevent SIMD.
    first = uint64(state.filled)
    source = uint64(start)
    one = uint64(1)
    state.slope[first] = _finite(ecg[source] - state.last_sample)
    for i in range(one, uint64(count)):
        state.slope[first + i] = _finite(ecg[source + i] - ecg[source + i - one])
    for i in range(first, first + uint64(count)):
        in_phase = quadrature = wave = float32(0)
        for tap in range(FILTER_DELAY):  # The taps are symmetric or antisymmetric.
            newer = state.slope[i - uint64(tap)]
            older = state.slope[i - uint64(_TAPS - 1 - tap)]
            in_phase += _IN_PHASE[tap] * (newer + older)
            quadrature += _QUADRATURE[tap] * (newer - older)
            wave += _WAVE_BAND[tap] * (newer - older)
        state.energy[i] = in_phase * in_phase + quadrature * quadrature
        state.wave[i] = wave
    state.last_sample = ecg[start + count - 1]
    state.filled += count
    return count


@compiled_in_place
def _finite(slope: float) -> float:
    """Missing samples read as a flat line; the bound keeps squares within float32."""
    return slope if math.fabs(slope) < 1e15 else 0.0
