import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import resample_poly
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


def march(spm, rate_hz=50, rebound=0.0, sway_g=0.15, limp=0.0):
    """30 s of soft steps, with a second bounce of `rebound` times the height between them."""
    time_s = np.arange(30 * rate_hz) / rate_hz
    steps = time_s * spm / 60
    halves = np.round(2 * steps)
    height = np.where(halves % 2, rebound, 1 - limp * (halves % 4 == 2))
    up_g = 0.8 * height * np.cos(2 * np.pi * steps) ** 2
    sideways_g = sway_g * np.sin(np.pi * steps + 0.4)
    forward_g = 0.5 * sway_g * np.sin(2 * np.pi * steps)
    acc_g = np.c_[forward_g, sideways_g, 1 + up_g - up_g.mean()]
    acc_g += np.random.default_rng(0).normal(0, 0.02, acc_g.shape)
    return Rotation.random(rng=1).apply(acc_g)


def live_cadences(acc_g, rate_hz):
    """The cadence shown after each fifth of a second, and when."""
    tracker = GaitTracker(rate_hz)
    time_s = np.arange(len(acc_g)) / rate_hz
    shown = []
    for part in np.array_split(np.arange(len(acc_g)), 5 * len(acc_g) // rate_hz):
        tracker.push(Track(rate_hz, time_s[part], acc_g[part]))
        gait = tracker.at(time_s[part[-1]], 2)
        shown.append((time_s[part[-1]], gait.cadence_spm if gait else np.nan))
    return np.transpose(shown)


@pytest.mark.parametrize("rate_hz", [25, 52, 208])
@pytest.mark.parametrize(
    ("spm", "rebound", "sway_g"), [(50, 1, 0.3), (62, 0.9, 0.3), (80, 0.6, 0.1), (100, 0.7, 0.1)]
)
def test_two_bounces_a_step_count_once(spm, rebound, sway_g, rate_hz):
    time_s, shown_spm = live_cadences(march(spm, rate_hz, rebound, sway_g), rate_hz)
    assert shown_spm[time_s > 8] == pytest.approx(spm, rel=0.03)


@pytest.mark.parametrize("sway_g", [0, 0.05, 0.4])
@pytest.mark.parametrize("limp", [0, 0.45])
@pytest.mark.parametrize("spm", [100, 124, 160, 200])
def test_soft_steps_are_never_taken_for_rebounds(spm, limp, sway_g):
    steps_s = cpsjt.detect_steps(march(spm, sway_g=sway_g, limp=limp), 50)
    assert np.diff(steps_s[steps_s > 0.3]) == pytest.approx(60 / spm, rel=0.2)
    assert len(steps_s) == pytest.approx(spm / 2, abs=1)


@pytest.mark.parametrize(("brisk", "within_s"), [("jog", 2.5), ("march", 3)])
def test_speeding_up_from_knee_raises_is_followed(brisk, within_s):
    after_g = march(120, sway_g=0.2)
    if brisk == "jog":
        after_g += 2 * (after_g - after_g.mean(axis=0))
    time_s, shown_spm = live_cadences(np.r_[march(56, rebound=1, sway_g=0.3), after_g], 50)
    assert shown_spm[time_s > 30 + within_s] == pytest.approx(120, rel=0.03)


@given(st.integers(0, 999), st.lists(st.integers(0, 1500), max_size=30))
def test_orientation_and_chunking_change_no_rebound(seed, cuts):
    acc_g = march(60, rebound=0.9, sway_g=0.3)
    acc_g[700:720] = np.nan
    turned = acc_g @ Rotation.random(rng=seed).as_matrix()
    detector = StepDetector(50)
    streamed = np.concatenate([detector.push(part) for part in np.split(turned, sorted(cuts))])
    assert np.array_equal(streamed, cpsjt.detect_steps(turned, 50))
    assert streamed == pytest.approx(cpsjt.detect_steps(acc_g, 50), abs=1e-6)


@pytest.mark.parametrize("spm", [120, 180, 240])
def test_jogging_steps_are_prompt_and_precise(spm):
    detector = StepDetector(50)
    steps_s = []
    for i, sample_g in enumerate(jog(lambda t: spm)[1].values):
        for step_s in detector.push([sample_g]):
            assert i / 50 - step_s < 0.5
            steps_s.append(step_s)
    assert np.diff(steps_s)[10:-1] == pytest.approx(60 / spm, abs=0.005)


def test_real_torso_cadences(shared):
    paths = sorted((shared / "corpus/acc/torso").glob("*.npz"))
    assert paths
    for path in paths:
        case = np.load(path)
        rate_hz = float(case["rate_hz"])
        steps_s = cpsjt.detect_steps(case["acc_g"], rate_hz)
        so_far = case["steps_so_far"]
        scored_s = steps_s[(steps_s > 5) & (steps_s < len(so_far) / rate_hz - 5)]
        true_steps = np.diff(np.interp(scored_s * rate_hz, np.arange(len(so_far)), so_far))
        assert len(true_steps) == pytest.approx(true_steps.sum(), abs=1.5), path.stem


@pytest.mark.parametrize("rate_hz", [25, 120])
@pytest.mark.parametrize("clip", ["jog_13_30_0", "jog_13_31_0", "jog_14_14_0"])
def test_real_jogging_on_the_spot_has_every_step_and_no_more(shared, clip, rate_hz):
    case = np.load(shared / f"corpus/acc/in_place/{clip}.npz")
    acc_g = resample_poly(case["acc_g"], rate_hz, int(case["rate_hz"]), padtype="line")
    steps_s = cpsjt.detect_steps(acc_g, rate_hz)
    assert len(steps_s) == len(case["steps_s"])
    offsets_s = steps_s - case["steps_s"]
    assert offsets_s == pytest.approx(np.median(offsets_s), abs=0.15)


@pytest.mark.parametrize("clip", ["13_29", "13_30", "13_31", "14_14", "14_20"])
def test_real_knee_raises_are_not_counted_double(shared, clip):
    case = np.load(shared / f"corpus/acc/in_place/knees_{clip}_0.npz")
    steps_s = cpsjt.detect_steps(case["acc_g"], float(case["rate_hz"]))
    # The first bounces all count: the sway has yet to show how long a stride is.
    assert 0 <= len(steps_s) - len(case["steps_s"]) <= 2
