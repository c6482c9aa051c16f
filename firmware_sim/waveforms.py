"""What a chest strap senses, given the times of beats and steps."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

# Each wave is a Gaussian: (centre in s from the R peak, width in s, height relative to R).
_NORMAL = [
    (-0.15, 0.02, 0.1),
    (-0.024, 0.008, -0.1),
    (0.0, 0.0105, 1.0),
    (0.027, 0.011, -0.3),
    (0.27, 0.05, 0.25),
]
_VENTRICULAR = [
    (-0.15, 0.02, 0.0),
    (-0.035, 0.011, 0.25),
    (0.0, 0.021, -1.5),
    (0.04, 0.02, -0.35),
    (0.25, 0.06, 0.55),
]
_SCALES_WITH_RR = np.array([1.0, 0, 0, 0, 1.0])
_NOISE_LOOP_S = 97.0
_NOISE_RATE_HZ = 520


def _around(times_s: Floats, events_s: Floats) -> NDArray[np.intp]:
    """For each time, the index of the next event, kept inside the array."""
    return np.minimum(np.maximum(np.searchsorted(events_s, times_s), 1), len(events_s) - 1)


class Chest:
    """One person's ECG shape, noise and strap position."""

    def __init__(self, seed: int) -> None:
        rng = np.random.default_rng([seed, 1])
        self.r_wave_uv = rng.uniform(700, 1600)
        self._waves = np.array([_NORMAL, _VENTRICULAR])
        self._waves[0, :, 2] *= [*rng.uniform(0.6, 1.4, 2), 1, *rng.uniform(0.5, 1.8, 2)]
        self._waves[0, 1:4, :2] *= rng.uniform(0.85, 1.25)
        self._footfall_width_s = rng.uniform(0.022, 0.045)
        up = np.array([rng.choice([-1, 1]), *rng.normal(0, 0.15, 2)])
        self._up = up / np.linalg.norm(up)
        self._sideways = np.cross(self._up, [0, 0, 1.0])
        self._noise_times_s, self._noise = _noise_loop(rng)

    def noise(self, times_s: Floats) -> Floats:
        """Electrode motion and muscle noise, with unit standard deviation."""
        return np.interp(times_s % _NOISE_LOOP_S, self._noise_times_s, self._noise)

    def heartbeats(self, times_s: Floats, beats_s: Floats, ectopic: NDArray[np.intp]) -> Floats:
        """The heart's own signal, relative to the R wave."""
        after = _around(times_s, beats_s)
        squeeze = np.sqrt(np.minimum(beats_s[after] - beats_s[after - 1], 1.2))
        stretch = 1 + np.outer(squeeze - 1, _SCALES_WITH_RR)
        nearby = np.stack([after - 1, after])
        waves = self._waves[ectopic[nearby]]
        lag_s = (times_s - beats_s[nearby])[..., None] / stretch - waves[..., 0]
        spread = np.minimum((lag_s / waves[..., 1]) ** 2, 60)
        total: Floats = (waves[..., 2] * np.exp(-0.5 * spread)).sum(axis=(0, 2))
        return total * (1 + 0.08 * np.sin(2 * np.pi * 0.4 * times_s))

    def footfalls(self, times_s: Floats, steps_s: Floats) -> Floats:
        """The electrodes' slip after each step, with a peak of 1."""
        lag = (times_s - steps_s[_around(times_s, steps_s) - 1] - 0.12) / self._footfall_width_s
        slip: Floats = lag * np.exp(0.5 - 0.5 * np.minimum(lag**2, 60))
        return slip

    def sparks(self, times_s: Floats, steps_s: Floats) -> Floats:
        """Static from a shirt at each step: as narrow as a QRS, and two to three times as tall."""
        step_s = steps_s[_around(times_s, steps_s) - 1]
        lag = (times_s - step_s - 0.08) / 0.008
        spikes: Floats = (2.5 + 0.5 * np.sin(7 * step_s)) * np.exp(-0.5 * np.minimum(lag**2, 60))
        return spikes

    def acceleration_g(self, times_s: Floats, steps_s: Floats, vigour: float) -> Floats:
        """Flight, then a push of about 3.5 g; `vigour` 1 is jogging and 0.15 walking."""
        after = _around(times_s, steps_s)
        step_s = np.minimum(steps_s[after] - steps_s[after - 1], 0.8)
        phase = (times_s - steps_s[after - 1]) / step_s
        stepping = (phase >= 0) & (phase < 1)
        stance = np.where(phase < 0.55, np.sin(np.pi * phase / 0.55), 0) * np.pi / 1.1
        impact = 1.1 * np.exp(-0.5 * np.minimum(((phase - 0.17) / 0.05) ** 2, 60))
        bounce = stepping * vigour * (stance + impact - 1.1)
        sway = stepping * vigour * 0.3 * np.sin(np.pi * phase) * (-1) ** after
        tremor = 0.006 * self.noise(times_s * 7)
        acc_g: Floats = np.outer(1 + bounce + tremor, self._up) + np.outer(sway, self._sideways)
        return acc_g


def _noise_loop(rng: np.random.Generator) -> tuple[Floats, Floats]:
    count = round(_NOISE_LOOP_S * _NOISE_RATE_HZ)
    hz = np.fft.rfftfreq(count, 1 / _NOISE_RATE_HZ)
    strap_band = (hz > 0.7) / np.sqrt(1 + (hz / 40) ** 8)
    spectrum = (1 / (1 + (hz / 4) ** 2) + 0.11) * strap_band
    noise = np.fft.irfft(spectrum * np.exp(2j * np.pi * rng.random(len(hz))), count)
    return np.arange(count) / _NOISE_RATE_HZ, noise / float(noise.std())
