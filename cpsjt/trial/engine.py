"""The test's state machine: a pure function of its log.

    check ─go→ practice → rest ─go→ countdown → exercise → recovery → done

Practice and exercise are the phases in which someone jogs, and after every entry the stop rules
are asked whether they must stop. A stop while jogging leads to recovery, and at any other time to
done. A failed practice returns to the check, and a countdown that is no longer safe to rest.
"""

import math

from cpsjt.errors import InputError
from cpsjt.log import Entry, Kind
from cpsjt.signals.gait import Gait
from cpsjt.trial.chase import Chase, Cue
from cpsjt.trial.fusion import HeartRate
from cpsjt.trial.records import Command, Phase, RecordedTest, RecoveryAlarm, Setup, Stop, StopReason
from cpsjt.trial.recovery_watch import RecoveryWatch
from cpsjt.trial.status import Status
from cpsjt.trial.stop_rules import Situation, stop_reason
from cpsjt.trial.vitals import Vitals

JOGGING = (Phase.PRACTICE, Phase.EXERCISE)
LONGEST_WAIT_S = 3600.0
"""A test left in the check or at rest for this long is closed."""
_MOST_OVERTIME_S = 120.0
_CADENCE_LAG_S = 3.0
"""A strap that counts steps shows a new level's cadence this much later."""
_GAIT_SILENT_S = 1.0
_LEAST_JUDGED_SHARE = 0.6
_MOST_WEAK_PRACTICE = 0.3
_GO_LEADS_TO = {Phase.CHECK: Phase.PRACTICE, Phase.REST: Phase.COUNTDOWN}
_STOP_COMMANDS = {
    Command.STOP: StopReason.OPERATOR,
    Command.INTERRUPT: StopReason.INTERRUPTED,
    Command.CLOSE: StopReason.INTERRUPTED,
}
_WEAK_PRACTICE = (
    "Too little movement in the practice. Tighten the strap, lift the knees, try again."
)
_LOST_IN_PRACTICE = "The signal was lost in the practice. Wet the electrodes, tighten the strap."


class Engine:
    def __init__(self, setup: Setup) -> None:
        self._check_screening(setup)
        self.phase = Phase.CHECK
        self.phase_changes = [(0.0, Phase.CHECK)]
        self.stop: Stop | None = None
        self.now_s = 0.0
        self._protocol = setup.protocol
        self._limit = setup.limit
        self._vitals = Vitals(self._protocol)
        self._recovery: RecoveryWatch | None = None
        self._chase = Chase(self._protocol)
        self._exercise_start_s: float | None = None
        self._ticked_s = 0.0
        self._rested = False
        self._setback: str | None = None
        phases = self._protocol.phases
        self._length_s = {
            Phase.PRACTICE: phases.practice_s,
            Phase.REST: phases.rest_s,
            Phase.COUNTDOWN: phases.countdown_s,
            Phase.EXERCISE: self._protocol.levels.total_s,
            Phase.RECOVERY: phases.recovery_s,
        }

    def handle(self, entry: Entry) -> None:
        if entry.time_s - self.now_s >= self._protocol.signal.asleep_s:
            self._wake()
        self.now_s = entry.time_s
        if entry.kind == Kind.TICK:
            step_s, self._ticked_s = self.now_s - self._ticked_s, self.now_s
            if target_spm := self._target_spm():
                self._chase.advance(step_s, self._phase_s(), self._fresh_gait(), target_spm)
        else:
            self._vitals.take(entry, self._target_spm(_CADENCE_LAG_S))
        self._decide(Command(entry.name) if entry.kind == Kind.COMMAND else None)

    def status(self) -> Status:
        vitals, decoder = self._vitals, self._vitals.decoder
        rate = self._fresh_rate(self.now_s)
        gait = self._fresh_gait()
        exercise_s = self._exercise_s()
        waiting = self.phase in _GO_LEADS_TO
        start_blocker = self._start_blocker() if waiting else decoder.advice
        remaining_s = self._remaining_s()
        started = self._exercise_start_s is not None
        return Status(
            time_s=self.now_s,
            phase=self.phase,
            phase_s=self._phase_s(),
            remaining_s=remaining_s,
            ready=waiting and not start_blocker and not remaining_s,
            notice=start_blocker or self._setback,
            level=self._protocol.levels.level_at(exercise_s) if started else None,
            exercise_s=exercise_s,
            target_spm=self._target_spm(),
            cadence_spm=gait.cadence_spm if gait else None,
            movement_mg=gait.movement_mg if gait else None,
            judges_pace=vitals.expects_acceleration,
            cue=self._chase.cue if self.phase in JOGGING else Cue.NONE,
            deficit_s=self._chase.deficit_s if started else 0.0,
            heart_rate_bpm=rate.bpm if rate else None,
            rate_source=rate.source if rate else None,
            stop_hr_bpm=self._limit.stop_hr_bpm,
            stop_reason=self.stop.reason if self.stop else None,
            strap=decoder.strap,
            connected=decoder.advice is None,
            battery_percent=decoder.battery_percent,
            ecg=vitals.recent_ecg,
            alarm=self._recovery.alarm if self._recovery and self.phase is Phase.RECOVERY else None,
        )

    def shown_bpm(self, at_s: float) -> float | None:
        """The live rate, as it would be shown at this time if nothing more arrived."""
        rate = self._fresh_rate(at_s)
        return rate.bpm if rate else None

    def _check_screening(self, setup: Setup) -> None:
        if objection := setup.screening.objection(setup.participant):
            raise InputError(objection)

    def _wake(self) -> None:
        """The log has a hole: the computer slept, and nobody was watched. Stop where it began."""
        if self.stop is None:
            self._stop(StopReason.INTERRUPTED)

    def _decide(self, command: Command | None) -> None:
        if self.phase in JOGGING and (reason := stop_reason(self._situation())):
            if self.phase is Phase.PRACTICE and reason is StopReason.SIGNAL_LOST:
                self._enter(Phase.CHECK, _LOST_IN_PRACTICE)
            else:
                self._stop(reason)
        if command:
            self._obey(command)
        elif self._remaining_s() == 0:
            self._finish_phase()
        if self._recovery:
            self._recovery.update(self._situation())
        if self.phase in _GO_LEADS_TO and self._phase_s() > LONGEST_WAIT_S:
            self._stop(StopReason.INTERRUPTED)

    def _situation(self) -> Situation:
        vitals = self._vitals
        return Situation(
            now_s=self.now_s,
            protocol=self._protocol,
            limit=self._limit,
            heart=vitals.heart,
            has_ecg=vitals.expects_ecg,
            acceleration_at_s=vitals.gait.time_s if vitals.gait else None,
            caught=self.phase is Phase.EXERCISE and self._chase.caught,
        )

    def _obey(self, command: Command) -> None:
        if command is Command.GO and self.status().ready:
            self._enter(_GO_LEADS_TO[self.phase])
        elif command is Command.CAUGHT:
            if self.phase is Phase.EXERCISE and not self._vitals.expects_acceleration:
                self._stop(StopReason.PACE)
        elif command in _STOP_COMMANDS and self.stop is None:
            self._stop(_STOP_COMMANDS[command])
        if command is Command.CLOSE and self.phase is not Phase.DONE:
            self._enter(Phase.DONE)

    def _finish_phase(self) -> None:
        match self.phase:
            case Phase.PRACTICE if self._chase.weak_s > _MOST_WEAK_PRACTICE * self._chase.judged_s:
                self._enter(Phase.CHECK, _WEAK_PRACTICE)
            case Phase.PRACTICE:
                self._enter(Phase.REST)
            case Phase.COUNTDOWN:
                self._enter(Phase.REST if self._start_blocker() else Phase.EXERCISE)
            case Phase.EXERCISE:
                self._stop(StopReason.COMPLETED)
            case Phase.RECOVERY if not self._needs_more_watching():
                self._enter(Phase.DONE)

    def _needs_more_watching(self) -> bool:
        """An alarm about the heart must not vanish because the recovery's time is up."""
        alarm = self._recovery.alarm if self._recovery else None
        overtime_s = self._phase_s() - self._protocol.phases.recovery_s
        return alarm not in (None, RecoveryAlarm.LOST) and overtime_s < _MOST_OVERTIME_S

    def _stop(self, reason: StopReason) -> None:
        start_s = self._exercise_start_s
        to_judge_s = self._exercise_s() - self._protocol.lion.grace_s - _GAIT_SILENT_S
        judged = self._chase.judged_s >= _LEAST_JUDGED_SHARE * to_judge_s
        self.stop = Stop(
            reason=reason,
            time_s=self.now_s if start_s is None else start_s + self._exercise_s(),
            exercise_start_s=start_s,
            pace_verified=self._vitals.expects_acceleration and judged,
            too_fast_s=self._chase.too_fast_s,
            off_pace_s=self._chase.off_pace_s - self._chase.deficit_s,
        )
        self._enter(Phase.RECOVERY if self.phase in JOGGING else Phase.DONE)

    def _enter(self, phase: Phase, setback: str | None = None) -> None:
        self.phase, self._setback = phase, setback
        self.phase_changes.append((self.now_s, phase))
        self._rested |= phase is Phase.COUNTDOWN
        if phase in JOGGING:
            self._chase = Chase(self._protocol)
            self._vitals.heart.begin_jogging(self.now_s)
        if phase is Phase.RECOVERY:
            rate = self._vitals.heart.fusion.rate
            self._recovery = RecoveryWatch(self.now_s, rate.bpm if rate else math.inf)
        if phase is Phase.EXERCISE:
            self._exercise_start_s = self.now_s

    def _start_blocker(self) -> str | None:
        """Why it is not safe to begin jogging now."""
        decoder, rate = self._vitals.decoder, self._fresh_rate(self.now_s)
        highest_bpm = self._limit.stop_hr_bpm - self._protocol.limit.start_margin_bpm
        if decoder.advice:
            return decoder.advice
        if self._vitals.expects_acceleration and not self._fresh_gait():
            if decoder.last_bad_packet and not self._vitals.gait:
                return f"The strap's data cannot be read ({decoder.last_bad_packet}). Update cpsjt."
            return "Waiting for the strap's data. The first can take 45 s."
        if rate is None:
            return "No heartbeat found. Wet the electrodes and tighten the strap."
        if rate.bpm >= highest_bpm:
            return f"Heart rate is too near the limit. Rest until it is under {highest_bpm:.0f}."
        return None

    def _fresh_rate(self, at_s: float) -> HeartRate | None:
        rate = self._vitals.heart.fusion.rate
        return rate if rate and at_s - rate.time_s <= self._protocol.signal.stale_s else None

    def _fresh_gait(self) -> Gait | None:
        gait = self._vitals.gait
        if self.phase in JOGGING and self.now_s - self._vitals.gait_heard_s > _GAIT_SILENT_S:
            return None
        return gait if gait and self.now_s - gait.time_s <= self._protocol.signal.stale_s else None

    def _phase_s(self) -> float:
        return self.now_s - self.phase_changes[-1][0]

    def _remaining_s(self) -> float | None:
        if self.phase not in self._length_s:
            return None
        remaining_s = self._length_s[self.phase] - self._phase_s()
        return (
            0.0
            if remaining_s < 1e-4 or (self.phase is Phase.REST and self._rested)
            else remaining_s
        )

    def _exercise_s(self) -> float:
        if self._exercise_start_s is None:
            return 0.0
        end_s = self.stop.time_s if self.stop else math.inf
        return min(min(self.now_s, end_s) - self._exercise_start_s, self._protocol.levels.total_s)

    def _target_spm(self, ago_s: float = 0.0) -> float | None:
        if self.phase not in JOGGING:
            return None
        levels = self._protocol.levels
        return levels.cadence_spm(levels.level_at(max(self._exercise_s() - ago_s, 0)))


class ReplayEngine(Engine):
    """Shows a recorded test. Its phases and its stop are facts, whatever today's code decides."""

    def __init__(self, test: RecordedTest, phase_changes: list[tuple[float, Phase]]) -> None:
        super().__init__(test.setup)
        self._recorded_changes = phase_changes
        self._recorded_stop = test.stop

    def _check_screening(self, setup: Setup) -> None:
        """It was passed on the day, with that day's questions."""

    def _follows_record(self) -> bool:
        return True

    def _wake(self) -> None:
        if not self._follows_record():
            super()._wake()

    def _decide(self, command: Command | None) -> None:
        if not self._follows_record():
            super()._decide(command)
            return
        for time_s, phase in self._recorded_changes[len(self.phase_changes) :]:
            if time_s <= self.now_s and self._follows_record():
                self._enter(phase)
        if self._follows_record() and self.now_s >= self._recorded_stop.time_s:
            self.stop = self._recorded_stop
        if self._recovery:
            self._recovery.update(self._situation())


class RejudgingEngine(ReplayEngine):
    """Keeps the recorded phases until the exercise begins, and from there decides afresh."""

    def _follows_record(self) -> bool:
        return self._exercise_start_s is None
