"""How much a candidate looks like a beat, judged by itself; and learning the wearer's beat."""

import math
from typing import Any

from numba import float32, uint64

from cpsjt.signals.compiled import Record, compiled_window
from cpsjt.signals.qrs.state import LONGEST_RR, LOOK_AHEAD, SHORTEST_RR, TEMPLATE

_LEAST_ENERGY_SHARE = 0.09
_RECURRING_SHARE = 0.4
_FLANK = 16
_NOISE_FLOOR = 0.0044

# The wearer's usual beat: clear of the noise, of the learnt shape, and of the learnt height.
_USUAL_BIAS = 1.76
_USUAL_SNR = 1.43
_USUAL_SHAPE = 2.2
_USUAL_HEIGHT = 1.96
_HEIGHT_VARIANCE = 0.026
_HEIGHT_VARIANCE_PER_NOISE = 1.45
_TOO_TALL_SHARE = 0.56

# Any other beat, such as a ventricular one: of any shape, but large and well clear of the noise.
_OTHER_BIAS = -3.25
_OTHER_SNR = 2.56
_OTHER_SMALLNESS = 5.9
_OTHER_FULL_SIZE = 0.58
_OTHER_WIDE_BAND = 0.32
_OTHER_WHEN_COMMON = 1.33
_OTHER_WHEN_UNSURE = 0.86

_LEARN_USUAL = 0.135
_LEARN_OTHER = 0.01
_LEARN_WHEN_UNSURE = 0.08
_LEARN_SIZE_FASTER = 3.0
_FULL_EVIDENCE = 8.8


@compiled_window
def expected_energy(state: Record) -> float:
    """The learnt energy, unless nothing that large has come lately: then the gain has fallen."""
    energy: float = min(state.usual_energy, state.tallest) if state.learnt else state.tallest
    return energy


@compiled_window
def is_worth_weighing(state: Record, index: int) -> bool:
    energy, at = state.energy[uint64(index)], state.origin + index
    since = at - state.tallest_at
    if energy > 0.5 * state.tallest or since > LONGEST_RR:
        if SHORTEST_RR < since <= LONGEST_RR:
            # Tall peaks that recur outrank whatever smaller thing was learnt before them.
            recurring = _RECURRING_SHARE * min(energy, state.tallest)
            state.usual_energy = max(state.usual_energy, recurring)
        state.tallest, state.tallest_at = energy, at
    return bool(energy >= _LEAST_ENERGY_SHARE * expected_energy(state))


@compiled_window
def weigh(state: Record, index: int, candidate: Record) -> None:
    """Measure the energy peak at this buffer index, into `candidate`."""
    energy = state.energy[uint64(index)]
    flanks = float32(0)
    for i in range(_FLANK):
        flanks += state.energy[uint64(index - LOOK_AHEAD + 1 + i)]
        flanks += state.energy[uint64(index + LOOK_AHEAD - _FLANK + i)]
    noise = flanks / (2 * _FLANK) + _NOISE_FLOOR * energy

    early: Any = float32(0)
    aligned = late = early
    power = float32(1e-30)
    for i in range(TEMPLATE):
        at, shape = index - TEMPLATE // 2 + i, state.unit_template[uint64(i)]
        early += shape * state.wave[uint64(at - 1)]
        aligned += shape * state.wave[uint64(at)]
        late += shape * state.wave[uint64(at + 1)]
        power += state.wave[uint64(at)] ** 2
    peak_shift = _vertex(state.energy[uint64(index - 1)], energy, state.energy[uint64(index + 1)])
    bend = early - 2 * aligned + late
    shift = min(max(_vertex(early, aligned, late), -1.0), 1.0) if bend < 0 else peak_shift
    height = aligned + 0.5 * shift * (late - early + bend * shift)

    candidate.at = state.origin + index
    candidate.peak_shift, candidate.energy, candidate.power = peak_shift, energy, power
    candidate.log_snr = math.log(energy / noise)
    candidate.correlation = height / math.sqrt(power)
    # The matched filter times a beat more finely than its energy does, if the shape fits.
    matched = candidate.correlation > 0.8 and abs(shift) < 1
    candidate.time = candidate.at + (shift if matched else peak_shift)
    usual, other = _as_usual_beat(state, candidate, height, noise), _as_other_beat(state, candidate)
    candidate.usual, candidate.evidence = usual >= other, max(usual, other)


@compiled_window
def _vertex(before: float, middle: float, after: float) -> float:
    return 0.5 * (before - after) / (before - 2 * middle + after)


@compiled_window
def _as_usual_beat(state: Record, candidate: Record, height: float, noise: float) -> float:
    if not state.learnt or height <= 0:
        return -math.inf
    excess = height / state.usual_height - 1
    variance = _HEIGHT_VARIANCE + _HEIGHT_VARIANCE_PER_NOISE * noise / expected_energy(state)
    surprise = math.log(1 + excess**2 * (_TOO_TALL_SHARE if excess > 0 else 1) / variance)
    evidence = _USUAL_BIAS + _USUAL_SNR * candidate.log_snr - _USUAL_HEIGHT * surprise
    return float(evidence - _USUAL_SHAPE * (1 - candidate.correlation))


@compiled_window
def _as_other_beat(state: Record, candidate: Record) -> float:
    size = candidate.energy / expected_energy(state)
    if state.learnt:
        size += _OTHER_WIDE_BAND * candidate.power / state.usual_height**2
    evidence = _OTHER_BIAS + _OTHER_SNR * candidate.log_snr
    evidence += _OTHER_WHEN_COMMON * state.unusual_share + _OTHER_WHEN_UNSURE * (1 - state.fit)
    return float(evidence + _OTHER_SMALLNESS * math.log(min(size / _OTHER_FULL_SIZE, 1)))


@compiled_window
def learn(state: Record, beat: Record) -> None:
    """Move the template and sizes towards this beat, and faster while beats fit badly."""
    state.learnt += 1
    state.fit += 0.12 * (min(max(beat.evidence / _FULL_EVIDENCE, 0), 1) - state.fit)
    state.unusual_share += 0.08 * ((not beat.usual) - state.unusual_share)
    gain = (_LEARN_USUAL if beat.usual else _LEARN_OTHER) + _LEARN_WHEN_UNSURE * (
        1 - state.fit
    ) ** 2
    gain = max(gain, 1 / state.learnt)

    height, shift = math.sqrt(beat.power), beat.peak_shift
    scale, keep = gain / height, float32(1 - gain)
    before = float32(scale * shift * (shift - 1) / 2)
    after = float32(scale * shift * (shift + 1) / 2)
    middle = float32(scale * (1 - shift**2))
    length = float32(1e-30)
    for i in range(TEMPLATE):
        at = beat.at - state.origin - TEMPLATE // 2 + i
        value = keep * state.template[uint64(i)] + middle * state.wave[uint64(at)]
        value += before * state.wave[uint64(at - 1)] + after * state.wave[uint64(at + 1)]
        state.template[uint64(i)] = value
        length += value * value
    for i in range(TEMPLATE):
        state.unit_template[uint64(i)] = state.template[uint64(i)] / float32(math.sqrt(length))

    if state.learnt == 1:
        state.usual_energy, state.usual_height = beat.energy, height
    # Bounded steps, so that one huge artefact cannot hide the beats after it.
    gain = min(gain * _LEARN_SIZE_FASTER, 1)
    height *= 1 if state.learnt < 5 else max(beat.correlation, 0.7)
    state.usual_energy += gain * (min(beat.energy, 4 * state.usual_energy) - state.usual_energy)
    state.usual_height += gain * (min(height, 2 * state.usual_height) - state.usual_height)
