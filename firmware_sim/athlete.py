"""A seeded virtual athlete who hears the beat, jogs to it, tires and recovers."""

import math
import random
from bisect import bisect_left, bisect_right
from collections.abc import Iterable

import numpy as np

from firmware_sim.faults import Arrhythmia
from firmware_sim.physique import Physique
from firmware_sim.waveforms import Chest, Floats

_RESTING_VO2 = 3.5
_RECOVERY_RESPONSE_S = 85.0
_MOMENTUM_S = 5.0
_FATIGUE_ONSET = 0.75
_LONG_AGO_S = -1e3
_COLLAPSE_BPM_PER_S = 3.0
_COLLAPSED_BPM = 36.0
_PAUSE_S = 6.0
_RACING_BPM = 220.0


class Athlete:
    """Lives on whatever clock its strap reads it with, from time 0."""

    def __init__(self, physique: Physique, seed: int) -> None:
        self.physique = physique
        self.beats_s = [_LONG_AGO_S, 0.0]
        self.sinus_s = [_LONG_AGO_S, 0.0]
        """When each beat would have come without ectopy; the true rate is read from these."""
        self.steps_s = [_LONG_AGO_S - 1, _LONG_AGO_S]
        self.vigour = 0.85
        self._ectopic = [0, 0]
        self._chest = Chest(seed)
        self._heart_rng = random.Random(f"heart {seed}")
        self._legs_rng = random.Random(f"legs {seed}")
        self._hr_bpm = physique.rest_hr_bpm + 8
        self._wander = 0.0
        self._target_spm: float | None = None
        self._cadence_spm = 0.0
        self._jogged_s = 0.0
        self._fatigue = self._last_effort = 0.0
        self._arrhythmia: Arrhythmia | None = None
        self._arrhythmia_at_s = math.inf

    def develop(self, arrhythmia: Arrhythmia, at_s: float) -> None:
        self._arrhythmia = arrhythmia
        self._arrhythmia_at_s = at_s

    def hear(self, now_s: float, target_spm: float | None) -> None:
        """Jog at this cadence from now on, or sit down if the beat is silent."""
        if target_spm == self._target_spm:
            return
        self._live_until(now_s)
        if self._target_spm is None and target_spm is not None:
            self.steps_s.append(max(now_s, self.steps_s[-1]) + 0.5)
            self._cadence_spm = 0.93 * target_spm
        self._target_spm = target_spm

    @property
    def is_spent(self) -> bool:
        """Visibly unable to keep the beat."""
        return self._fatigue > 1.05

    def follow(self, beats_s: Iterable[float]) -> None:
        """Beat at these later times, such as a real person's, before the model resumes."""
        for beat_s in beats_s:
            if beat_s > self.sinus_s[-1]:
                self._add_beat(beat_s - self.sinus_s[-1])

    def beats_between(self, start_s: float, end_s: float) -> list[float]:
        self._live_until(end_s)
        return self.beats_s[bisect_right(self.beats_s, start_s) : bisect_right(self.beats_s, end_s)]

    def steps_between(self, start_s: float, end_s: float) -> list[float]:
        self._live_until(end_s)
        return self.steps_s[bisect_right(self.steps_s, start_s) : bisect_right(self.steps_s, end_s)]

    def ecg_uv(self, times_s: Floats, *, on_skin: bool = True, static: bool = False) -> Floats:
        """The ECG at these times; off the skin, only what movement does to the electrodes."""
        self._live_until(times_s[-1])
        chest = self._chest
        physique = self.physique
        moving = times_s[0] - self.steps_s[-1] < 1
        signal = chest.noise(times_s) * (physique.ecg_noise if moving else 0.025)
        if moving:
            steps_s = np.array(self.steps_s[_covering(self.steps_s, times_s)])
            signal += physique.footfall_artefact * chest.footfalls(times_s, steps_s)
            if static:
                signal += chest.sparks(times_s, steps_s)
        if on_skin:
            near = _covering(self.beats_s, times_s)
            beats_s = np.array(self.beats_s[near])
            ectopic = np.array(self._ectopic[near])
            signal += chest.heartbeats(times_s, beats_s, ectopic)
        return signal * chest.r_wave_uv

    def acc_g(self, times_s: Floats) -> Floats:
        self._live_until(times_s[-1])
        steps_s = np.array(self.steps_s[_covering(self.steps_s, times_s)])
        return self._chest.acceleration_g(times_s, steps_s, self.vigour)

    def _live_until(self, time_s: float) -> None:
        while self._target_spm is not None and self.steps_s[-1] <= time_s:
            self._step(self._target_spm)
        while self.sinus_s[-1] <= time_s:
            self._beat()

    def _step(self, target_spm: float) -> None:
        spent = min(max(self._fatigue - 1, 0) * 3, 0.4)
        self._cadence_spm += 0.35 * (target_spm * (1 - spent) - self._cadence_spm)
        self.steps_s.append(
            self.steps_s[-1] + 60 / self._cadence_spm * self._legs_rng.gauss(1, 0.015)
        )

    def _effort(self) -> float:
        """Oxygen demand as a share of the athlete's reserve; over 1 cannot be sustained."""
        if self._target_spm is None:
            return 0.25 * min(self._fatigue, 1)
        vo2 = (0.25 * self._cadence_spm - 8 + self._jogged_s / 120) * self.physique.oxygen_cost
        return (vo2 - _RESTING_VO2) / (self.physique.vo2max - _RESTING_VO2)

    def _beat(self) -> None:
        physique = self.physique
        rng = self._heart_rng
        reserve_bpm = physique.max_hr_bpm - physique.rest_hr_bpm
        # Variability fades as the rate nears its maximum.
        calm = max((physique.max_hr_bpm - self._hr_bpm) / reserve_bpm, 0) ** 2
        self._wander += 0.05 * (rng.gauss(0, 6) - self._wander)
        breathing = math.sin(2 * math.pi * 0.27 * self.sinus_s[-1])
        change = (0.003 + 0.025 * calm) * (self._wander + breathing + rng.gauss(0, 0.7))
        rr_s = 60 / self._hr_bpm * (1 + change)

        # The heart goes on as it was for a few seconds after the legs stop.
        just_stopped = (
            self._target_spm is None and self.sinus_s[-1] < self.steps_s[-1] + _MOMENTUM_S
        )
        effort = self._last_effort = self._last_effort if just_stopped else self._effort()
        wanted_bpm = physique.rest_hr_bpm + reserve_bpm * min(effort, 1)
        response_s = physique.response_s if wanted_bpm > self._hr_bpm else _RECOVERY_RESPONSE_S
        self._hr_bpm += (wanted_bpm - self._hr_bpm) * rr_s / response_s
        if self._target_spm is not None:
            self._jogged_s += rr_s
            strain = max(effort - _FATIGUE_ONSET, 0) / (1 - _FATIGUE_ONSET)
            self._fatigue += strain * rr_s / physique.stamina_s
        self._add_beat(self._disturbed(rr_s))

    def _disturbed(self, rr_s: float) -> float:
        since_s = self.sinus_s[-1] - self._arrhythmia_at_s
        match self._arrhythmia if since_s >= 0 else None:
            case Arrhythmia.HALVES:
                return 2 * rr_s
            case Arrhythmia.COLLAPSES:
                return 60 / max(60 / rr_s - _COLLAPSE_BPM_PER_S * since_s, _COLLAPSED_BPM)
            case Arrhythmia.PAUSES:
                self._arrhythmia = None
                return _PAUSE_S
            case Arrhythmia.RACES:
                return 60 / _RACING_BPM * self._heart_rng.gauss(1, 0.005)
            case Arrhythmia.IRREGULAR:
                return max(rr_s * self._heart_rng.lognormvariate(0, 0.15), 0.26)
        return rr_s

    def _add_beat(self, rr_s: float) -> None:
        rng = self._heart_rng
        last_s = self.sinus_s[-1]
        # A ventricular beat comes early and takes the place of the sinus beat that follows it.
        ectopic = not self._ectopic[-1] and rng.random() < self.physique.ectopic_share
        early_s = max(rr_s * rng.uniform(0.6, 0.75), min(0.26, 0.9 * rr_s))
        self.beats_s.append(last_s + (early_s if ectopic else rr_s))
        self._ectopic.append(int(ectopic))
        self.sinus_s.append(last_s + rr_s)


def _covering(events_s: list[float], times_s: Floats) -> slice:
    """The events within these times and two either side, from an even index to keep the foot."""
    first = max(bisect_left(events_s, times_s[0]) - 2, 0)
    return slice(first - first % 2, bisect_left(events_s, times_s[-1]) + 2)
