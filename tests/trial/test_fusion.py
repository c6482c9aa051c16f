"""Which source is believed."""

import pytest

from cpsjt.trial.course import Reading
from cpsjt.trial.fusion import HeartRateFusion


class Sources:
    """Gives the fusion one second at a time, after 10 s in which both sources agree."""

    def __init__(self, bpm=150, *, ecg=True):
        self.fusion, self.now_s = HeartRateFusion(), 0
        self.run(10, bpm if ecg else None, bpm)

    def run(self, seconds, ecg_bpm, strap_bpm, *, clean=True, cadence_spm=None):
        """Returns the source and rate at the end, or None if no rate is believed."""
        for _ in range(seconds):
            self.now_s += 1
            if ecg_bpm:
                self.fusion.add_ecg(Reading(self.now_s, ecg_bpm), clean=clean)
            if strap_bpm:
                self.fusion.add_strap(Reading(self.now_s, strap_bpm), cadence_spm)
        rate = self.fusion.rate
        return (rate.source, rate.bpm) if self.fusion.believed else None


@pytest.mark.parametrize(
    ("seconds", "ecg_bpm", "strap_bpm", "clean", "believed"),
    [
        (9, 150, 152, True, ("ecg", 151)),
        (2, 154, 150, True, ("ecg", 150)),
        (9, 154, 150, True, ("ecg", 154)),
        (1, 156, 150, False, ("ecg", 156)),
        (9, 150, 75, False, ("ecg", 150)),
        (9, 150, 220, False, ("ecg", 150)),
        (1, 160, 150, False, ("ecg", 160)),
        (1, 161, 150, False, ("strap", 150)),
        (1, 180, 150, True, ("ecg", 180)),
        (4, 180, 150, False, ("strap", 150)),
        (5, 180, 150, False, None),
        (4, 110, 150, True, ("strap", 150)),
        (5, 110, 150, True, ("ecg", 110)),
        (60, 75, 150, True, ("strap", 150)),
        (3, 180, 110, False, None),
        (3, 75, 75, False, ("ecg", 75)),
        (5, None, 154, True, ("strap", 154)),
        (5, None, 75, True, None),
        (5, 180, None, True, ("ecg", 180)),
        (5, 180, None, False, None),
        (5, 158, None, False, ("ecg", 158)),
    ],
)
def test_after_agreeing_on_150(seconds, ecg_bpm, strap_bpm, clean, believed):
    assert Sources().run(seconds, ecg_bpm, strap_bpm, clean=clean) == believed


@pytest.mark.parametrize(("bpm", "most_bpm"), [(60, 30), (90, 30), (115, 20), (140, 10), (180, 10)])
def test_a_resting_heart_may_swing_further_than_a_working_one(bpm, most_bpm):
    for change_bpm, believed in ((most_bpm, True), (most_bpm + 1, False)):
        sources = Sources(bpm)
        sources.run(3, bpm, None)
        assert bool(sources.run(1, bpm + change_bpm, None, clean=False)) == believed


def test_an_unseen_heart_may_drift_and_after_20_s_may_be_anywhere():
    for unseen_s, bpm, believed in [
        (9, 167, True),
        (9, 168, False),
        (19, 99, False),
        (20, 99, True),
    ]:
        sources = Sources()
        sources.run(unseen_s, None, None)
        assert bool(sources.run(1, None, bpm)) == believed


def test_it_does_not_latch_onto_a_strap_that_drifted_while_the_ecg_was_away():
    sources = Sources()
    for bpm in range(150, 120, -1):
        sources.run(1, None, bpm)
    assert sources.run(1, 160, 120) == ("ecg", 160)


def test_a_refuted_strap_must_come_back_before_it_stands_alone():
    sources = Sources()
    sources.run(5, 150, 142)
    assert sources.run(5, None, 142) is None
    assert sources.run(1, None, 147) == ("strap", 147)
    assert sources.run(1, None, 141) == ("strap", 141)


def test_a_second_conflict_is_timed_afresh():
    sources = Sources()
    for _ in range(2):
        assert sources.run(4, 180, 150, clean=False) == ("strap", 150)
        sources.run(5, 150, 150)


def test_a_strap_is_not_believed_while_the_ecg_shows_no_heart():
    sources = Sources()
    sources.run(5, None, 150)
    sources.fusion.add_no_heart(sources.now_s)
    assert sources.run(4, None, 150) is None
    assert sources.run(1, None, 150) == ("strap", 150)


def test_a_plain_strap_is_believed_through_a_jump_unless_it_lands_on_the_cadence():
    assert Sources(ecg=False).run(1, None, 125, cadence_spm=130) == ("strap", 125)
    sources = Sources(ecg=False)
    assert sources.run(30, None, 128, cadence_spm=130) is None
    assert sources.run(9, None, 136, cadence_spm=130) == ("strap", 136)


def test_a_strap_that_counted_steps_is_believed_again_once_the_jogging_ends():
    sources = Sources(ecg=False)
    assert sources.run(5, None, 130, cadence_spm=130) is None
    assert sources.run(1, None, 130) == ("strap", 130)


@pytest.mark.parametrize(("gap_bpm", "counts_steps"), [(1, True), (-1, True), (1.5, False)])
def test_a_strap_that_keeps_to_the_cadence_for_45_s_is_counting_steps(gap_bpm, counts_steps):
    sources = Sources(ecg=False)
    assert sources.run(44, None, 150, cadence_spm=150 - gap_bpm)
    assert (sources.run(2, None, 150, cadence_spm=150 - gap_bpm) is None) == counts_steps


def test_a_heart_in_step_is_believed_while_the_ecg_agrees():
    sources = Sources()
    sources.run(90, 150, 150, cadence_spm=150)
    assert sources.run(20, None, 150, cadence_spm=150) == ("strap", 150)


def test_a_strap_that_counts_steps_does_not_outweigh_the_ecg():
    sources = Sources()
    sources.run(60, None, 150, cadence_spm=150)
    assert sources.run(1, 75, 150, cadence_spm=150) == ("ecg", 75)


def test_a_strap_that_slides_onto_the_cadence_is_caught_too():
    sources = Sources(ecg=False)
    sources.run(10, None, 150, cadence_spm=144)
    assert sources.run(50, None, 144, cadence_spm=144)
    assert sources.run(6, None, 144, cadence_spm=144) is None
