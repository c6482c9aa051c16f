import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import cpsjt
from cpsjt.signals.series import Signals, Track
from cpsjt.trial.believed_curve import believed_curve
from tests.support.simulated import chest_signals, wrong_beats


def as_signals(ecg, acc=None):
    def track(rate_hz, values):
        return Track(rate_hz, np.arange(len(values)) / rate_hz, values)

    return Signals(track(130, ecg), None if acc is None else track(50, acc))


@pytest.fixture(scope="module")
def jogging():
    athlete, ecg, _ = chest_signals(40, bpm_at=lambda t: 150, spm_at=lambda t: 165)
    return np.array(athlete.beats_s), ecg


@pytest.mark.parametrize("rate_hz", [125, 130, 200, 256, 512])
@pytest.mark.parametrize("bpm", [30, 70, 150, 230])
def test_every_beat_is_confirmed_within_0_8_s(rate_hz, bpm):
    athlete, ecg, _ = chest_signals(30, bpm_at=lambda t: bpm, rate_hz=rate_hz)
    detector, found_s = cpsjt.BeatDetector(rate_hz), []
    for start in range(0, len(ecg), 5):
        beats_s = detector.push(ecg[start : start + 5])
        assert ((start + 5) / rate_hz - beats_s < 0.8).all()
        found_s.extend(beats_s)
    assert wrong_beats(found_s, athlete.beats_s, 5, 29) == 0


@pytest.mark.parametrize("gain", [-1, 1e-6, -1e-3, 1e4])
def test_gain_polarity_and_offset_change_nothing(jogging, gain):
    _, ecg = jogging
    assert cpsjt.detect_beats(gain * (ecg + 5e4), 130) == pytest.approx(
        cpsjt.detect_beats(ecg, 130), abs=1e-4
    )


def test_beats_are_timed_finer_than_a_sample():
    """Rounding to the nearest sample would scatter them by 2.2 ms."""
    athlete, ecg, _ = chest_signals(
        40, bpm_at=lambda t: 151, spm_at=lambda t: 165, footfall_artefact=0
    )
    true_s, found_s = np.array(athlete.beats_s), cpsjt.detect_beats(ecg, 130)[10:]
    errors_s = found_s - true_s[np.searchsorted(true_s, found_s - 0.1)]
    assert errors_s.std() < 0.001


@given(st.lists(st.integers(0, 5200), max_size=40), st.sampled_from([130, 200, 512]))
def test_chunking_never_changes_beats(jogging, cuts, rate_hz):
    ecg = np.interp(np.arange(0, 5200, 130 / rate_hz), np.arange(5200), jogging[1])
    ecg[1000:1100] = np.nan
    detector = cpsjt.BeatDetector(rate_hz)
    streamed = np.concatenate([detector.push(part) for part in np.split(ecg, sorted(cuts))])
    assert len(streamed) > 80
    assert np.array_equal(streamed, cpsjt.detect_beats(ecg, rate_hz))


MISHAPS = {
    "flat": lambda x: x.__setitem__(slice(1300, 1950), 7),
    "nan": lambda x: x.__setitem__(slice(1300, 1950), np.nan),
    "infinite": lambda x: x.__setitem__(slice(1300, 1950), np.inf),
    "clipping": lambda x: x.__setitem__(
        slice(1300, 1950), 2e4 * np.sign(np.sin(np.arange(650) / 9))
    ),
    "settling": lambda x: x[1950:].__iadd__(15_000 * np.exp(-np.arange(3250) / 80)),
    "gain falls": lambda x: x[1950:].__imul__(0.15),
    "gain rises": lambda x: x[1950:].__imul__(6),
}


@pytest.mark.parametrize("mishap", MISHAPS)
def test_recovers_within_3_s(jogging, mishap):
    true_s, ecg = jogging[0], jogging[1].copy()
    MISHAPS[mishap](ecg)
    assert wrong_beats(cpsjt.detect_beats(ecg, 130), true_s, 18, 39) == 0


@pytest.mark.parametrize(("before", "after"), [(75, 150), (100, 200), (180, 90)])
def test_a_doubled_or_halved_rate_is_followed_at_once(before, after):
    athlete, ecg, _ = chest_signals(
        40, bpm_at=lambda t: before if t < 20 else after, spm_at=lambda t: 160
    )
    assert wrong_beats(cpsjt.detect_beats(ecg, 130), athlete.beats_s, 5, 39) == 0


@pytest.mark.parametrize("seed", range(6))
def test_footfalls_as_large_as_the_qrs_while_cadence_and_rate_cross(seed):
    _, ecg, acc = chest_signals(
        90,
        bpm_at=lambda t: 140 + t / 3,
        spm_at=lambda t: 165 - t / 5,
        seed=seed,
        footfall_artefact=1.0,
    )
    curve = believed_curve(as_signals(ecg, acc))
    time_s = np.arange(8.0, 85)
    time_s = time_s[curve.is_measured(time_s)]
    assert len(time_s) > 50
    assert curve.at(time_s, 10) == pytest.approx(140 + time_s / 3, abs=2.5)


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("jogs", [False, True])
def test_a_strap_off_the_skin_gives_no_rate(seed, jogs):
    spm_at = (lambda t: 120 + t) if jogs else None
    _, ecg, acc = chest_signals(60, spm_at=spm_at, seed=seed, on_skin=False, footfall_artefact=1.0)
    assert (
        len(believed_curve(as_signals(ecg)).bpm)
        == len(believed_curve(as_signals(ecg, acc)).bpm)
        == 0
    )


@pytest.mark.parametrize("seed", range(4))
def test_footfalls_shaped_like_a_qrs_give_no_rate_beside_an_accelerometer(seed):
    athlete, _, acc = chest_signals(60, spm_at=lambda t: 130 + t / 2, seed=seed)
    time_s = np.arange(60 * 130) / 130
    spikes = sum(
        np.exp(-0.5 * ((time_s - step_s - 0.03) / 0.01) ** 2) for step_s in athlete.steps_s[2:]
    )
    ecg = 1000 * spikes + np.random.default_rng(seed).normal(0, 20, len(time_s))
    assert len(believed_curve(as_signals(ecg)).bpm) > 100
    assert len(believed_curve(as_signals(ecg, acc)).bpm) == 0


@pytest.mark.parametrize("hz", [0, 2.7, 50])
def test_hum_and_noise_give_no_rate(hz):
    ecg = 900 * np.sin(2 * np.pi * hz * np.arange(15_000) / 130) + np.random.default_rng(0).normal(
        0, 30, 15_000
    )
    assert len(believed_curve(as_signals(ecg)).bpm) == 0


def test_recorded_noise_alone_gives_no_rate(shared):
    paths = sorted((shared / "corpus/ecg/motion_0db").glob("*.npz"))
    assert paths
    for path in paths:
        noise = (
            np.load(path)["ecg_uv"].astype(float)
            - np.load(path.parents[1] / "clean" / path.name)["ecg_uv"]
        )
        assert len(believed_curve(as_signals(noise)).bpm) == 0


@pytest.mark.parametrize(
    ("group", "most_per_1000"),
    [("clean", 0), ("motion_6db", 4), ("motion_0db", 60), ("fast_6db", 5), ("arrhythmia", 12)],
)
def test_accuracy_on_the_corpus(shared, group, most_per_1000):
    wrong = total = 0
    for path in (shared / "corpus/ecg" / group).glob("*.npz"):
        case = np.load(path)
        wrong += wrong_beats(
            cpsjt.detect_beats(case["ecg_uv"], 130),
            case["beats_s"],
            5,
            len(case["ecg_uv"]) / 130 - 2,
        )
        total += len(case["beats_s"])
    assert 1000 * wrong / total <= most_per_1000


def test_wrong_input_is_named():
    with pytest.raises(cpsjt.CpsjtError, match="25 Hz"):
        cpsjt.BeatDetector(25)
    with pytest.raises(cpsjt.CpsjtError, match="one lead"):
        cpsjt.detect_beats(np.zeros((9, 2)), 130)
    assert len(cpsjt.detect_beats([], 130)) == 0
