"""Recoveries with alarms and stop reasons of a test's choosing, whatever the heart does."""

from cpsjt.trial.engine import Engine
from cpsjt.trial.records import Phase


def recover_with(monkeypatch, changes):
    """In the recovery, replace the engine's status fields by `changes(status)`."""
    true_status = Engine.status

    def status(engine):
        status = true_status(engine)
        return status._replace(**changes(status)) if status.phase is Phase.RECOVERY else status

    monkeypatch.setattr(Engine, "status", status)
