"""A strap's own beat detection: never exact, and on request badly wrong."""

import itertools
import math
import random

from firmware_sim.athlete import Athlete
from firmware_sim.faults import Faults, Miscount

_MEAN_OVER_S = 4.5
_HOLDS_LAST_RATE_S = 8.0
_REMEMBERED_BEATS = 40
_JITTER_S = 0.0015
_USUAL_MISSED_SHARE = 0.002
_FAULTY_MISSED_SHARE = 0.25
_INVENTED_SPREAD = 0.02


class Detector:
    def __init__(self, athlete: Athlete, faults: Faults, seed: int) -> None:
        self._athlete = athlete
        self._faults = faults
        self._rng = random.Random(f"detector {seed}")
        self._heard_s: list[float] = []
        self._read_until_s = -math.inf
        self._bpm = 0.0
        self._true_rr_s = 1.0
        self._skips_next = False

    def read(self, now_s: float) -> tuple[float, list[float]]:
        """The mean rate of the last few seconds, and the intervals since the last reading."""
        since_s = self._read_until_s
        if now_s - since_s > _MEAN_OVER_S:  # It has only just been connected.
            since_s = now_s - _MEAN_OVER_S
            self._heard_s = []
        self._read_until_s = now_s
        first_s, last_s = self._faults.miscount_s
        miscount = self._faults.miscount if first_s <= now_s < last_s else None
        off_skin_s = now_s - (self._faults.off_skin_at_s or math.inf)
        if off_skin_s >= 0 and not miscount:
            return (self._bpm if off_skin_s < _HOLDS_LAST_RATE_S else 0.0), []

        new_s = self._hear(since_s, now_s, miscount)
        chain_s = self._heard_s[-1:] + new_s
        self._heard_s = self._heard_s[-_REMEMBERED_BEATS:] + new_s
        recent_s = [beat_s for beat_s in self._heard_s if beat_s > now_s - _MEAN_OVER_S]
        if len(recent_s) > 1:
            self._bpm = 60 * (len(recent_s) - 1) / (recent_s[-1] - recent_s[0])
            if not miscount:
                self._true_rr_s = 60 / self._bpm
        pairs = itertools.pairwise(chain_s)
        return self._bpm, [end - start for start, end in pairs if end > start and end > now_s - 1.5]

    def _hear(self, since_s: float, now_s: float, miscount: Miscount | None) -> list[float]:
        if miscount in (Miscount.REPEATS, Miscount.INVENTS):
            return self._made_up(now_s, _INVENTED_SPREAD if miscount is Miscount.INVENTS else 0)
        if miscount is Miscount.COUNTS_STEPS:
            return self._athlete.steps_between(since_s, now_s)
        missed_share = _FAULTY_MISSED_SHARE if miscount is Miscount.MISSES else _USUAL_MISSED_SHARE
        heard_s = []
        last_s = self._heard_s[-1] if self._heard_s else since_s
        for true_s in self._athlete.beats_between(since_s, now_s):
            self._skips_next = miscount is Miscount.HALVES and not self._skips_next
            if self._skips_next or self._rng.random() < missed_share:
                continue
            beat_s = self._rng.gauss(true_s, _JITTER_S)
            if miscount is Miscount.DOUBLES:
                heard_s.append((last_s + beat_s) / 2)
            heard_s.append(beat_s)
            last_s = beat_s
        return heard_s

    def _made_up(self, now_s: float, spread: float) -> list[float]:
        beats_s = self._heard_s[-1:] or [now_s]
        while True:
            next_s = beats_s[-1] + self._true_rr_s * self._rng.gauss(1, spread)
            if next_s > now_s:
                return beats_s[1:]
            beats_s.append(next_s)
