import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

import cpsjt
from cpsjt.signals.gait import GaitTracker
from cpsjt.signals.series import Track
from cpsjt.signals.steps import StepDetector
from firmware_sim.waveforms import Chest
from tests.support.simulated import beats_at


def jog(spm_at, rate_hz=50, vigour=0.85, limp=0.0, until_s=20):
    """Limping steps are alternately short and soft."""
    steps_s = beats_at(spm_at, until_s)
    steps_s[1::2] -= 0.25 * limp * np.diff(steps_s, prepend=0)[1::2]
    time_s = np.arange(25 * rate_hz) / rate_hz
    strength = vigour * (1 - limp * (np.searchsorted(steps_s, time_s) % 2))
    acc_g = Chest(1).acceleration_g(time_s, np.r_[-9, steps_s], strength)
    tracker = GaitTracker(rate_hz)
    return steps_s, Track(rate_hz, time_s, acc_g), tracker


def cadence_at(track, tracker, time_s):
    """As a live test knows it, from the samples so far."""
    count = round(time_s * track.rate_hz)
    tracker.push(Track(track.rate_hz, track.times_s[:count], track.values[:count]))
    return tracker.at(time_s, 2).cadence_spm


@pytest.mark.parametrize(
    "style", [{}, {"vigour": 0.2}, {"limp": 0.45}], ids=["firm", "soft", "limping"]
)
@pytest.mark.parametrize("rate_hz", [25, 52, 208])
@pytest.mark.parametrize("spm", [80, 120, 180, 240])
def test_cadence_neither_halves_nor_doubles(spm, rate_hz, style):
    _, track, tracker = jog(lambda t: spm, rate_hz, **style)
    steps_s = cpsjt.detect_steps(track.values, rate_hz)
    assert ((steps_s > 4) & (steps_s < 19)).sum() == pytest.approx(spm / 4, abs=1)
    assert cadence_at(track, tracker, 15) == pytest.approx(spm, rel=0.02)


@pytest.mark.parametrize("spm", [110, 160, 210])
@pytest.mark.parametrize("change", [0.9, 1.1])
def test_follows_a_10_percent_change_within_2_s(spm, change):
    steps_s, track, tracker = jog(lambda t: spm * (change if t > 10 else 1))
    assert cadence_at(track, tracker, steps_s[steps_s > 10][0] + 2) == pytest.approx(
        spm * change, rel=0.02
    )


@pytest.mark.parametrize("spm", [80, 160, 240])
def test_reads_zero_within_1_5_s_of_standing(spm):
    steps_s, track, tracker = jog(lambda t: spm)
    assert cadence_at(track, tracker, steps_s[-1] + 1.5) == 0


@given(st.integers(0, 999), st.lists(st.integers(0, 1250), max_size=30))
def test_orientation_and_chunking_change_nothing(seed, cuts):
    acc_g = jog(lambda t: 150 + t)[1].values
    turned, detector = Rotation.random(rng=seed).apply(acc_g), StepDetector(50)
    streamed = np.concatenate([detector.push(part) for part in np.split(turned, sorted(cuts))])
    assert np.array_equal(streamed, cpsjt.detect_steps(turned, 50))
    assert streamed == pytest.approx(cpsjt.detect_steps(acc_g, 50), abs=1e-6)


@pytest.mark.parametrize(
    ("clip", "steps", "slack"),
    [("14_jog_50", 50, 2), ("15_jog_50", 50, 2), ("17_run_20", 20, 2), ("24_sitting", 0, 0)],
)
def test_counted_clips(shared, clip, steps, slack):
    acc_mg = np.loadtxt(
        shared / f"recordings/steps/{clip}_acc.csv", delimiter=",", skiprows=1, usecols=(2, 3, 4)
    )
    assert len(cpsjt.detect_steps(acc_mg / 1000, 25)) == pytest.approx(steps, abs=slack)


def test_the_simulated_jog_is_as_large_as_real_ones():
    _, track, tracker = jog(lambda t: 160)
    tracker.push(track)
    assert 780 <= tracker.at(15, 2).movement_mg <= 1125
