"""The live rate from the ECG alone."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import cpsjt
from cpsjt.signals.gait import GaitTracker
from cpsjt.signals.heartbeats import HeartbeatTracker
from cpsjt.signals.series import Track
from cpsjt.signals.tracking.state import Finding
from tests.support.simulated import chest_signals


def shown_bpm(ecg, rate_hz=130):
    """At the end of each second."""
    monitor = cpsjt.HeartRateMonitor(rate_hz)
    seconds = ecg[: len(ecg) // rate_hz * rate_hz].reshape(-1, rate_hz)
    return np.array([monitor.push(second) for second in seconds], dtype=float)


def track(rate_hz, values):
    return Track(rate_hz, np.arange(len(values)) / rate_hz, values)


def real_run(shared, name):
    run = np.load(shared / f"corpus/running/{name}.npz")
    return shown_bpm(run["ecg_uv"]), run["bpm"]


@pytest.mark.parametrize("rate_hz", [125, 130, 200, 512])
def test_a_rise_is_read_without_lag(rate_hz):
    _, ecg, _ = chest_signals(60, bpm_at=lambda t: 140 + t / 2, rate_hz=rate_hz)
    errors_bpm = (shown_bpm(ecg, rate_hz) - (140 + np.arange(1, 61) / 2))[15:]
    assert abs(errors_bpm.mean()) < 0.5
    assert np.abs(errors_bpm).max() < 2


@pytest.mark.parametrize("lost", [np.nan, 0])
def test_the_rate_is_unknown_within_3_s_of_losing_the_ecg_and_comes_back(lost):
    _, ecg, _ = chest_signals(50, bpm_at=lambda t: 150)
    ecg[20 * 130 : 35 * 130] = lost
    bpm = shown_bpm(ecg)
    assert np.isnan(bpm[23:35]).all()
    assert bpm[[19, 42]] == pytest.approx(150, abs=2)


def test_a_broad_r_wave_gives_a_rate(shared):
    (result,) = cpsjt.features(shared / "faults/ecg_broad_r_wave.csv")
    assert result.peak_hr_bpm == pytest.approx(75, abs=1)


def test_a_real_run_is_followed_through_baseline_drops(shared):
    bpm, true_bpm = real_run(shared, "RUN_S9_CRD1")
    errors_bpm = np.abs(bpm - true_bpm)[10:][true_bpm[10:] > 0]
    assert np.nanmax(errors_bpm) < 10
    assert np.isnan(errors_bpm).mean() < 0.02


def test_a_railed_amplifier_gives_no_rate(shared):
    bpm, true_bpm = real_run(shared, "JOG_S4_CRD3")
    assert (true_bpm == 0).sum() > 400
    assert np.isnan(bpm[true_bpm == 0]).all()


@pytest.fixture(scope="module")
def heavy_footfalls():
    _, ecg, acc = chest_signals(
        90, bpm_at=lambda t: 140 + t / 3, spm_at=lambda t: 165 - t / 5, seed=2, footfall_artefact=1
    )
    return track(130, ecg), track(50, acc)


@given(st.integers(10, 130), st.integers(5, 36))
def test_live_and_batch_beats_are_equal_however_the_frames_fall(
    heavy_footfalls, ecg_size, acc_size
):
    ecg, acc = heavy_footfalls
    gait = GaitTracker(50)
    gait.push(acc)
    batch = HeartbeatTracker(130).push(ecg, gait.steps_s)

    frames = [
        Track(each.rate_hz, each.times_s[i : i + size], each.values[i : i + size])
        for each, size in ((ecg, ecg_size), (acc, acc_size))
        for i in range(0, len(each.times_s), size)
    ]
    gait, tracker, live = GaitTracker(50), HeartbeatTracker(130), []
    for frame in sorted(frames, key=lambda frame: frame.times_s[-1]):
        if frame.rate_hz == 50:
            gait.push(frame)
        else:
            live.append(tracker.push(frame, gait.steps_s))
    assert len(batch.intervals().end_s) > 150
    assert np.concatenate([part.findings for part in live]).tolist() == batch.findings.tolist()
    assert np.concatenate([part.end_s for part in live]) == pytest.approx(batch.end_s, abs=1e-9)


def test_a_wide_fast_rhythm_is_noticed_but_not_taken_for_a_rate():
    _, ecg, _ = chest_signals(40, bpm_at=lambda t: 140)
    ecg[30 * 130 :] = 900 * np.sin(2 * np.pi * 220 / 60 * np.arange(1300) / 130)
    found = HeartbeatTracker(130).push(track(130, ecg))
    assert found.end_s[found.findings == Finding.FAST_WAVES][0] == pytest.approx(32, abs=1)
    assert found.intervals().end_s[-1] < 31


def test_wrong_input_is_named():
    with pytest.raises(cpsjt.CpsjtError, match="25 Hz"):
        cpsjt.HeartRateMonitor(25)
    with pytest.raises(cpsjt.CpsjtError, match="one lead"):
        cpsjt.HeartRateMonitor(130).push(np.zeros((9, 2)))
    assert cpsjt.HeartRateMonitor(130).push([]) is None
