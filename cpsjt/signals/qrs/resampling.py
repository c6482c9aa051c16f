"""Streaming resampling under a triangular window one output sample wide each way."""

import math

import numpy as np

from cpsjt.arrays import Floats
from cpsjt.signals.compiled import compiled


class Resampler:
    def __init__(self, inputs_per_output: float) -> None:
        self._stride = inputs_per_output
        self._pending = np.empty(0)
        self._pending_from = self._produced = 0

    def push(self, samples: Floats) -> Floats:
        held = np.concatenate([self._pending, samples])
        resampled = _resample(held, self._pending_from, self._produced, self._stride)
        self._produced += len(resampled)
        needed_from = max(math.floor((self._produced - 1) * self._stride), 0)
        self._pending = held[needed_from - self._pending_from :]
        self._pending_from = needed_from
        return resampled


@compiled
def _resample(held: Floats, held_from: int, produced: int, stride: float) -> Floats:
    count = max(math.floor((held_from + len(held) - 1) / stride) - produced, 0)
    resampled = np.empty(count)
    for i in range(count):
        centre = (produced + i) * stride
        total = weights = 0.0
        first = max(math.floor(centre - stride) + 1, held_from)
        for at in range(first, min(math.ceil(centre + stride), held_from + len(held))):
            weight = stride - abs(at - centre)
            total += weight * held[at - held_from]
            weights += weight
        resampled[i] = total / weights
    return resampled
