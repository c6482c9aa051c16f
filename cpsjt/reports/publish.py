"""Which reports to write, and from what."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from cpsjt.files import check_readable
from cpsjt.reports.single_test import write_test_report
from cpsjt.reports.whole_study import write_study_report
from cpsjt.sessions.salvage import salvage
from cpsjt.sessions.session import is_session, open_session
from cpsjt.study.folder import Study, updated
from cpsjt.study.recordings import analyse
from cpsjt.trial.analysis import Declared
from cpsjt.vo2max.cases import Case


class Reporter:
    """Writes reports with estimates made afresh from the study as it now stands."""

    def __init__(self, study: Study) -> None:
        self._study, self._roster, self._cases = study, study.roster(), study.cases()
        self._estimator = study.estimator(self._cases)

    def test_report(
        self, files: Sequence[Path], path: Path, declared: Declared | None = None
    ) -> Path:
        check_readable(files[0])
        session = open_session(files[0]) if is_session(files[0]) else None
        try:
            analysis = analyse(files, declared)
        except Exception:
            if session is None or session.fault is None:
                raise
            analysis = salvage(session)  # The data that ended the test has done it again.
        person = updated(analysis.participant, self._roster)
        case = Case(person, analysis.result)
        earlier = [
            other.result
            for other in self._cases
            if other.participant.id == person.id
            and other.pool == case.pool
            and (other.result.started_at or "") < (case.result.started_at or "")
        ]
        return write_test_report(
            path,
            replace(analysis, result=self._estimator.estimate(case)),
            sorted(earlier, key=lambda result: result.started_at or ""),
            session,
        )

    def study_report(self) -> Path:
        study = self._study
        cases = [case._replace(result=self._estimator.estimate(case)) for case in self._cases]
        study.write_table(cases)
        name, unreadable = study.folder.resolve().name, list(study.unreadable.values())
        return write_study_report(study.reports_folder / "study.html", name, cases, unreadable)
