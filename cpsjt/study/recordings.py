"""Any recording, recognised by its content and loaded as signals."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from datetime import datetime
from pathlib import Path

from cpsjt.errors import InputError
from cpsjt.files import SESSION_SUFFIX, check_readable
from cpsjt.sessions.session import Session, is_session, open_session
from cpsjt.signals.series import Signals
from cpsjt.trial.analysis import Analysis, Declared, analyse_import, analyse_test, decode_log
from cpsjt.trial.records import RecordedTest, Source
from cpsjt.trial.result import ESTIMATE_FLAGS, Features, Flag, Result
from cpsjt.words import with_note

_ALIKE_WITHIN = {"s": 1.0, "bpm": 1.0, "coverage": 0.01}
"""By the unit that ends a feature's name."""
LONGEST_RECORDING_H = 48
IN_FOLDERS = (SESSION_SUFFIX, ".txt", ".csv", ".tsv", ".edf", ".hea", ".rr")
_SIBLING = re.compile(r"(.*?)(?:_(\d{8}_\d{6}))?_(ECG|ACC|RR|HR)", re.IGNORECASE)
_SIBLINGS_START_WITHIN_S = 120


@dataclass(frozen=True)
class Recording:
    signals: Signals
    started_at: str | None = None
    test: RecordedTest | None = None
    """Set for one of our own tests, whose phases are known."""
    simulated: bool = False
    """For another format that says so."""
    session: Session | None = None


def files_in(paths: Iterable[Path]) -> list[Path]:
    """The files named, and those that may be recordings in the folders named, each once."""
    found: list[Path] = []
    for path in paths:
        inside = sorted(path.rglob("*")) if path.is_dir() else []
        found += [
            file
            for file in inside
            if file.suffix.lower() in IN_FOLDERS
            and not file.name.startswith(".")
            and file.is_file()
        ]
        if not path.is_dir():
            header = path.with_suffix(".hea") if path.suffix in (".dat", ".atr") else path
            found.append(header if header.exists() else path)
    return list({file.resolve(): file for file in found}.values())


@dataclass
class _Siblings:
    started_s: float
    by_kind: dict[str, Path]

    def has_room_for(self, kind: str, started_s: float) -> bool:
        near = abs(started_s - self.started_s) <= _SIBLINGS_START_WITHIN_S
        return near and kind not in self.by_kind

    @property
    def files(self) -> list[Path]:
        """The ECG first."""
        return [self.by_kind[kind] for kind in sorted(self.by_kind, key=lambda k: k != "ECG")]


def group_siblings(files: Iterable[Path]) -> list[list[Path]]:
    """Polar Sensor Logger writes a file per signal, named for the moment each one began."""
    groups: list[_Siblings] = []
    by_name: dict[tuple[Path, str], list[_Siblings]] = {}
    for file in files:
        match = _SIBLING.fullmatch(file.stem)
        if not match:
            groups.append(_Siblings(0.0, {"": file}))
            continue
        started_s, kind = _seconds(match[2]), match[3].upper()
        namesakes = by_name.setdefault((file.parent, match[1].lower()), [])
        group = next((g for g in reversed(namesakes) if g.has_room_for(kind, started_s)), None)
        if group is None:
            group = _Siblings(started_s, {})
            groups.append(group)
            namesakes.append(group)
        group.by_kind[kind] = file
    return [group.files for group in groups]


def _seconds(stamp: str | None) -> float:
    try:
        return (datetime.strptime(stamp or "", "%Y%m%d_%H%M%S") - datetime.min).total_seconds()
    except ValueError:
        return 0.0


def load_recording(files: Sequence[Path]) -> Recording:
    """One file, or the sibling files of one recording."""
    path = files[0]
    check_readable(path)
    if is_session(path) or path.suffix == SESSION_SUFFIX:
        session = open_session(path)
        signals = decode_log(session.entries(ticks=False))
        return Recording(signals, test=session.test, session=session)
    from cpsjt.importers import import_recording

    recording = Recording(*import_recording(files))
    if recording.signals.end_s > LONGEST_RECORDING_H * 3600:
        raise InputError(
            f"{path} spans {recording.signals.end_s / 3600:.0f} hours; the limit is "
            f"{LONGEST_RECORDING_H}. Check its time column, or cut it to the test."
        )
    return recording


def analyse(files: Sequence[Path], declared: Declared | None = None) -> Analysis:
    """Compute a recording's features. A session keeps the estimate that was stored with it."""
    recording = load_recording(files)
    try:
        if recording.test:
            analysis = analyse_test(recording.signals, recording.test)
        else:
            analysis = analyse_import(
                recording.signals, declared or Declared(), recording.started_at
            )
    except InputError as error:
        raise InputError(f"{files[0]}: {error}") from None
    result = with_note(analysis.result, analysis.protocol)
    if recording.simulated:
        result = replace(result, source=Source.SIMULATED)
    if recording.session:
        result = _with_stored(result, recording.session)
    return replace(analysis, result=replace(result, file=str(files[0])))


def stored_result(session: Session) -> Result:
    """The result as it was shown. One that was never reached is computed from what was saved."""
    if session.result is None:
        return analyse([session.path]).result
    return replace(session.result, debrief=session.debrief, file=str(session.path))


def _with_stored(fresh: Result, session: Session) -> Result:
    """The stored result, unless today's analysis really differs from it."""
    if session.result is None:
        return fresh
    stored = stored_result(session)
    same_verdict = fresh.validity.valid == stored.validity.valid
    if same_verdict and _are_alike(fresh.features, stored.features):
        return stored
    result = replace(fresh, flags=(*fresh.flags, Flag.RECOMPUTED), debrief=stored.debrief)
    if not (same_verdict and fresh.validity.valid):
        return result
    estimate_flags = [flag for flag in stored.flags if flag in ESTIMATE_FLAGS]
    flags = (*result.flags, *estimate_flags)
    return replace(result, flags=flags, estimate=stored.estimate, note=stored.note)


def _are_alike(fresh: Features, stored: Features) -> bool:
    """Any change to a detector moves the last digit, which is no reason to change a result."""
    for name, value in asdict(fresh).items():
        old = getattr(stored, name)
        within = _ALIKE_WITHIN.get(name.rpartition("_")[2], 0)
        if value != old and (value is None or old is None or abs(value - old) > within):
            return False
    return True
