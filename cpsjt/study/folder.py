"""A study is a folder: `participants.csv`, `sessions/`, `reports/` and `model.json`."""

import hashlib
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path

from pydantic import ValidationError

from cpsjt.errors import InputError
from cpsjt.files import SESSION_SUFFIX, safe_name, write_text
from cpsjt.sessions.session import Session, StillRecordingError, journal_of, open_session
from cpsjt.study.roster import Roster, read_roster
from cpsjt.tables.writing import result_row, write_table
from cpsjt.trial.participant import Participant
from cpsjt.trial.result import Result
from cpsjt.vo2max.calibration import FEWEST_PEOPLE, ModelFile, calibrate, trainable
from cpsjt.vo2max.cases import Case, pools
from cpsjt.vo2max.estimate import Estimator

_FILLED_IN_LATER = (
    "sex",
    "age_years",
    "height_cm",
    "weight_kg",
    "football_per_week",
    "basketball_per_week",
    "track_per_week",
    "swimming_per_week",
    "mother_overweight",
)


class Study:
    def __init__(self, folder: str | Path = "study") -> None:
        self.folder = Path(folder)
        self.roster_path = self.folder / "participants.csv"
        self.sessions_folder = self.folder / "sessions"
        self.reports_folder = self.folder / "reports"
        self.exports_folder = self.folder / "exports"
        self.model_path = self.folder / "model.json"
        self.table_path = self.folder / "tests.csv"
        self.unreadable: dict[Path, str] = {}
        """Sessions that were left out, with the reason."""

    @classmethod
    def around(cls, path: Path) -> "Study":
        """The study that this is, or is a session of; otherwise the default one."""
        for folder in (path, *path.parents[:2]):
            sessions = cls(folder).sessions_folder
            if sessions.is_dir() and (folder == path or path.is_relative_to(sessions)):
                return cls(folder)
        return cls()

    def require_sessions(self) -> Path:
        if not any(self.sessions_folder.glob(f"*{SESSION_SUFFIX}")):
            raise InputError(f"{self.folder} holds no sessions. Name your study with --study.")
        return self.sessions_folder

    def testable(self, participant_id: str) -> Participant:
        person = self.roster().get(participant_id)
        if person is None or person.age_years is None:  # Age decides who must consent.
            raise InputError(
                f"{participant_id!r} needs to be in {self.roster_path} with an age. "
                "Enter it there, or use `cpsjt roster add ID --age N`."
            )
        return person

    def folder_for(self, outputs: Path, participant_id: str) -> Path:
        """For reports or exports of a person's imported recordings, where `erase` finds them."""
        key = participant_id.strip().casefold()
        name = safe_name(key)
        if name != key:
            name += f"-{hashlib.sha256(key.encode()).hexdigest()[:6]}"
        return outputs / f"imported-{name}"

    def write_table(self, cases: Sequence[Case]) -> None:
        if cases:
            write_table(self.table_path, [case_row(case) for case in cases])

    def roster(self) -> Roster:
        return read_roster(self.roster_path) if self.roster_path.exists() else Roster()

    def add(self, people: Iterable[Participant]) -> list[Participant]:
        """Add people to the roster, or update the values given for those on it."""
        roster = self.roster()
        added = [roster.put(person) for person in people]
        roster.write(self.roster_path)
        return added

    def sessions(self) -> list[Session]:
        sessions = []
        for path in sorted(self.sessions_folder.glob(f"*{SESSION_SUFFIX}")):
            try:
                sessions.append(open_session(path))
            except StillRecordingError:
                continue
            except InputError as error:
                self.unreadable[path] = str(error)
        return sessions

    def cases(self, sessions: Iterable[Session] | None = None) -> list[Case]:
        """These tests, or all, with their stored results."""
        from cpsjt.study.recordings import stored_result  # The roster does without numba.

        roster = self.roster()
        return [
            Case(updated(session.test.setup.participant, roster), stored_result(session))
            for session in (self.sessions() if sessions is None else sessions)
        ]

    def models(self) -> ModelFile:
        if not self.model_path.exists():
            return ModelFile()
        try:
            return ModelFile.model_validate_json(self.model_path.read_bytes())
        except ValidationError as error:
            raise InputError(
                f"{self.model_path} is damaged or from a newer cpsjt. Run `cpsjt fit` again."
            ) from error

    def estimator(self, cases: Sequence[Case] | None = None) -> Estimator:
        return Estimator(self.cases() if cases is None else cases, self.models())

    def estimate(self, case: Case) -> Result:
        return self.estimator().estimate(case)

    def predict(self, paths: Iterable[Path] | None = None) -> list[Case]:
        """These sessions, or all, with estimates made afresh. The files are not changed."""
        cases = self.cases()
        estimator = self.estimator(cases)
        if paths:
            found = [
                file
                for path in paths
                for file in (sorted(path.rglob(f"*{SESSION_SUFFIX}")) or [path])
            ]
            cases = self.cases(map(open_session, found))
        else:
            self.require_sessions()
        return [case._replace(result=estimator.estimate(case)) for case in cases]

    def fit(
        self, model: str | None = None, imported: Sequence[Case] = (), seed: int = 0
    ) -> ModelFile:
        """Fit and save a model for each pool that has enough people with a laboratory VO2max."""
        pooled = pools([*self.cases(), *imported])
        counts = {pool: len(trainable(cases)) for pool, cases in pooled.items()}
        fitted = tuple(
            calibrate(pooled[pool], model, seed) for pool in pooled if counts[pool] >= FEWEST_PEOPLE
        )
        if not fitted:
            held = "; ".join(f"{count} {pool}" for pool, count in counts.items()) or "none"
            raise InputError(
                f"Too few people to fit: a model needs {FEWEST_PEOPLE} with a valid test and, on "
                f"the roster, sex, height, weight and lab_vo2max. {self.folder} has {held}."
            )
        return self._save(ModelFile(calibrations=fitted))

    def erase(self, participant_id: str) -> list[Path]:
        """Remove a person from the roster and the model, and delete their sessions and reports."""
        roster, key = self.roster(), participant_id.strip().casefold()
        sessions = [
            s.path for s in self.sessions() if s.test.setup.participant.id.casefold() == key
        ]
        imports = [self.folder_for(own, key) for own in (self.reports_folder, self.exports_folder)]
        imports = [folder for folder in imports if folder.exists()]
        if roster.people.pop(key, None) is None and not sessions and not imports:
            raise InputError(
                f"{participant_id!r} is not in {self.folder}. `cpsjt roster list` shows who is."
            )
        models = self.models()
        kept = [each.without(key) for each in models.calibrations]
        if self.model_path.exists():
            self._save(ModelFile(calibrations=tuple(filter(None, kept))))
        doomed = [self.reports_folder / "study.html", self.table_path]
        for path in sessions:
            doomed += [journal_of(path), path, self.reports_folder / f"{path.stem}.html"]
            doomed += self.exports_folder.glob(f"{path.stem}.*")
        deleted = [path for path in doomed if path.exists()]
        for path in deleted:
            path.unlink()
        for folder in imports:
            shutil.rmtree(folder)
        roster.write(self.roster_path)
        return deleted + imports

    def _save(self, models: ModelFile) -> ModelFile:
        write_text(self.model_path, models.model_dump_json(indent=1))
        return models


def case_row(case: Case) -> dict[str, object]:
    """A result beside the person's values, ready for `cpsjt compare`."""
    person = case.participant
    values = {
        name: getattr(person, name) for name in ("sex", "age_years", "height_cm", "weight_kg")
    }
    return (
        result_row(case.result)
        | values
        | {"bmi": person.bmi and round(person.bmi, 2), "lab_vo2max": person.lab_vo2max}
    )


def updated(recorded: Participant, roster: Roster) -> Participant:
    """The values of the test day, with what the roster has learnt since."""
    listed = roster.get(recorded.id)
    if listed is None:
        return recorded
    lacking = {
        name: getattr(listed, name) for name in _FILLED_IN_LATER if getattr(recorded, name) is None
    }
    return recorded.model_copy(update=lacking | {"id": listed.id, "lab_vo2max": listed.lab_vo2max})
