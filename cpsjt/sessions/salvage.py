"""The analysis of a session that ended in a fault, whose data may cause that fault again."""

from contextlib import suppress
from dataclasses import replace

from cpsjt.sessions.session import Session
from cpsjt.trial.analysis import Analysis, analyse_test, decode_log
from cpsjt.trial.result import Invalidity, Validity
from cpsjt.words import with_note

_CUTS_S = (0, 1, 4, 16, 64, 256)
"""How much of the log's end to leave out, in turn. What caused a fault is usually near it."""


def salvage(session: Session) -> Analysis:
    """Analyse as much of the log, from its start, as can be analysed."""
    entries = session.entries(ticks=False)
    for cut_s in _CUTS_S:
        until_s = session.test.end_s - cut_s
        usable = [entry for entry in entries if entry.time_s <= until_s]
        with suppress(Exception):
            analysis = analyse_test(decode_log(usable), session.test)
            return _completed(analysis, session, until_s)
    return without_signals(session)


def without_signals(session: Session) -> Analysis:
    """Who was tested, when, and why it stopped, for a log of which nothing can be analysed."""
    return _completed(analyse_test(decode_log([]), session.test), session, until_s=0)


def _completed(analysis: Analysis, session: Session, until_s: float) -> Analysis:
    result = with_note(analysis.result, analysis.protocol)
    result = replace(result, debrief=session.debrief, file=str(session.path))
    if until_s < session.test.stop.time_s:
        validity = Validity(result.validity.reason or Invalidity.OTHER)
        note = f"Only the first {max(until_s, 0):.0f} s of the recording could be analysed."
        result = replace(result, validity=validity, note=note)
    return replace(analysis, result=result)
