"""Every reason to stop someone who is jogging, one function a rule.

All rules are asked after every entry of the log. A protocol sets their numbers, within bounds,
and cannot switch one off. docs/protocol.md says what they detect and what they cannot.
"""

from collections.abc import Callable
from typing import NamedTuple

from cpsjt.signals.heart_rate import Run
from cpsjt.trial.fusion import CURRENT_S, RateSource, agree, swing_bpm
from cpsjt.trial.heart import Heart, SourceRecord
from cpsjt.trial.participant import HeartLimit
from cpsjt.trial.protocol import Protocol
from cpsjt.trial.records import StopReason

_JITTER_S = 0.1
_STEADY_SHARE = 0.15
_AS_FAST_SHARE = 0.85
_ECG_LAG_S = 1.5
_DOUBLE_COUNTING_BPM = 235.0
_SUDDEN_S = 4.0
"""The live rate follows a jump within this time; exercise takes far longer."""
_BEFORE_LIMIT_S = 10.0
_RESTING_JUMP_SWINGS = 1.3
_RESTING_FALL_SLOPE = 1.0
_MOST_FALL_SHARE = 0.45
_BEATING_SHARE = 0.6


class Situation(NamedTuple):
    """What the rules judge."""

    now_s: float
    protocol: Protocol
    limit: HeartLimit
    heart: Heart
    has_ecg: bool
    acceleration_at_s: float | None
    """When the pace was last measured; None if it never was."""
    caught: bool

    @property
    def working_bpm(self) -> float:
        """Above this the heart no longer swings with breath and posture."""
        return self.protocol.rhythm.working_share * self.limit.max_hr_bpm


def stop_reason(now: Situation) -> StopReason | None:
    """Why jogging must stop now, if it must."""
    for rule, reason in RULES:
        if rule(now):
            leapt = reason is StopReason.HEART_RATE and leapt_to_limit(now)
            return StopReason.RHYTHM if leapt else reason
    return None


def rate_reaches_limit(now: Situation) -> bool:
    rate = now.heart.fusion.rate
    return rate is not None and rate.bpm >= now.limit.stop_hr_bpm


def ecg_stays_at_limit(now: Situation) -> bool:
    """Even if it is not believed."""
    return _stays_at_limit(now, now.heart.ecg)


def strap_stays_at_limit(now: Situation) -> bool:
    """Even if it is doubted, unless the ECG shows that it is wrong."""
    if not _stays_at_limit(now, now.heart.strap):
        return False
    rate = now.heart.fusion.rate
    strap = now.heart.strap.rates.latest
    if rate is None or strap is None or rate.source is not RateSource.ECG:
        return True
    ecg_is_silent = now.now_s - rate.time_s >= now.protocol.limit.strap_rate_holds_s
    return ecg_is_silent or agree(rate.bpm, strap.bpm)


def ecg_races(now: Situation) -> bool:
    """A run of raw intervals past the limit, which the live rate would show too late."""
    heart = now.heart
    run = _fast_run(now, heart.ecg)
    if run is None or run.start_s < heart.last_traced_s - _JITTER_S:
        return False
    opposed = _is_current(now, heart.strap) and not _fast_run(now, heart.strap)
    return _is_steady(run) or not opposed


def strap_races(now: Situation) -> bool:
    """The same from the strap, unless the ECG is showing slower beats."""
    run = _fast_run(now, now.heart.strap)
    seen = now.heart.last_seen
    if run is None:
        return False
    if seen and now.now_s - seen.end_s < _ECG_LAG_S + seen.length_s:
        seconded = 60 / seen.length_s >= max(
            now.limit.stop_hr_bpm, _AS_FAST_SHARE * run.slowest_bpm
        )
        return seconded and _is_steady(run)
    if _is_current(now, now.heart.ecg):  # Traced under noise, which follows a jump too slowly.
        return _is_steady(run) and run.slowest_bpm < _DOUBLE_COUNTING_BPM
    return True


def leapt_to_limit(now: Situation) -> bool:
    """Whether the limit was passed by a jump, so that the test measured no endurance."""
    heart = now.heart
    rate = now.heart.fusion.rate
    reached_bpm = now.limit.stop_hr_bpm
    if rate and rate.bpm >= reached_bpm:
        reached_bpm = rate.bpm
    elif run := _fast_run(now, heart.ecg) or _fast_run(now, heart.strap):
        reached_bpm = run.slowest_bpm
    before_bpm = min(heart.fusion.course.last(_BEFORE_LIMIT_S), default=reached_bpm)
    return reached_bpm - before_bpm >= now.protocol.rhythm.jump_bpm


def rate_jumps(now: Situation) -> bool:
    rules = now.protocol.rhythm
    course = now.heart.fusion.course
    if course.latest is None:
        return False
    earlier_s = course.latest.time_s - rules.lasts_s - _SUDDEN_S
    before = course.before(earlier_s)
    if before is None:
        return False
    # Coming back from a brief dip is no jump.
    before_bpm = max(before.bpm, (course.before(earlier_s - _SUDDEN_S) or before).bpm)
    jump_bpm = max(rules.jump_bpm, _RESTING_JUMP_SWINGS * swing_bpm(before_bpm))
    return min(course.last(rules.lasts_s)) >= max(before_bpm + jump_bpm, now.working_bpm)


def ecg_shows_fast_waves(now: Situation) -> bool:
    waves = now.heart.fast_waves
    if waves is None or now.now_s - waves.end_s > CURRENT_S:
        return False
    return waves.length_s >= now.protocol.rhythm.fast_waves_s


def rate_falls(now: Situation) -> bool:
    """Under rising work. A heart that is not yet working may fall further by itself."""
    rules = now.protocol.rhythm
    course = now.heart.fusion.course
    peak_bpm = course.held_peak_bpm
    allowed_bpm = rules.fall_bpm + _RESTING_FALL_SLOPE * max(now.working_bpm - peak_bpm, 0)
    allowed_bpm = min(allowed_bpm, _MOST_FALL_SHARE * peak_bpm)
    return max(course.last(rules.lasts_s), default=peak_bpm) < peak_bpm - allowed_bpm


def heart_pauses(now: Situation) -> bool:
    """One source shows a pause, and the other did not see the heart beat through it."""
    heart = now.heart
    for source, other in ((heart.ecg, heart.strap), (heart.strap, heart.ecg)):
        pause = source.last_pause
        if pause is None or pause.length_s < now.protocol.rhythm.pause_s:
            continue
        since_s = now.now_s - pause.end_s
        other_has_answered = other.last_beat_s >= pause.end_s or since_s >= CURRENT_S
        if not other_has_answered or since_s >= now.protocol.signal.lost_s:
            continue
        if other.beating_s(pause) < _BEATING_SHARE * pause.length_s:
            return True
    return False


def rate_is_lost(now: Situation) -> bool:
    rules = now.protocol.signal
    rate = now.heart.fusion.rate
    if rate is None:
        return True
    near_limit = rate.bpm >= now.limit.stop_hr_bpm - rules.near_limit_bpm
    return now.now_s - rate.time_s >= (rules.lost_near_limit_s if near_limit else rules.lost_s)


def strap_alone_stalls(now: Situation) -> bool:
    """The ECG cannot confirm the strap, and the strap has stopped rising.

    It may be inventing its rate, so stop before an unseen heart could have reached the limit.
    """
    rules = now.protocol.signal
    sure = now.heart.last_sure
    if not now.has_ecg or sure is None:
        return False
    to_limit_s = (now.limit.stop_hr_bpm - sure.bpm) / rules.unseen_rise_bpm_per_s
    return now.now_s - sure.time_s >= max(to_limit_s, rules.strap_alone_s)


def acceleration_is_lost(now: Situation) -> bool:
    if now.acceleration_at_s is None:
        return False
    return now.now_s - now.acceleration_at_s >= now.protocol.signal.acceleration_lost_s


def lion_catches(now: Situation) -> bool:
    return now.caught


RULES: tuple[tuple[Callable[[Situation], bool], StopReason], ...] = (
    (rate_reaches_limit, StopReason.HEART_RATE),
    (ecg_stays_at_limit, StopReason.HEART_RATE),
    (strap_stays_at_limit, StopReason.HEART_RATE),
    (ecg_races, StopReason.HEART_RATE),
    (strap_races, StopReason.HEART_RATE),
    (rate_jumps, StopReason.RHYTHM),
    (ecg_shows_fast_waves, StopReason.RHYTHM),
    (rate_falls, StopReason.RHYTHM),
    (heart_pauses, StopReason.RHYTHM),
    (rate_is_lost, StopReason.SIGNAL_LOST),
    (strap_alone_stalls, StopReason.SIGNAL_LOST),
    (acceleration_is_lost, StopReason.SIGNAL_LOST),
    (lion_catches, StopReason.PACE),
)


def _is_current(now: Situation, source: SourceRecord) -> bool:
    return now.now_s - source.last_beat_s <= CURRENT_S


def _stays_at_limit(now: Situation, source: SourceRecord) -> bool:
    latest = source.rates.latest
    if latest is None or latest.bpm < now.limit.stop_hr_bpm:
        return False
    needed_s = now.protocol.limit.strap_rate_holds_s - _JITTER_S
    first = source.rates.before(latest.time_s - needed_s)
    stale_s = now.protocol.signal.stale_s
    if first is None or now.now_s - first.time_s > needed_s + 2 * stale_s:
        return False
    return min(source.rates.last(needed_s)) >= now.limit.stop_hr_bpm


def _fast_run(now: Situation, source: SourceRecord) -> Run | None:
    run = source.meter.last_run(now.protocol.limit.fast_run_beats)
    if run and run.slowest_bpm >= now.limit.stop_hr_bpm and _is_current(now, source):
        return run
    return None


def _is_steady(run: Run) -> bool:
    """As a fast rhythm is, and noise is not."""
    return run.fastest_bpm < (1 + _STEADY_SHARE) * run.slowest_bpm
