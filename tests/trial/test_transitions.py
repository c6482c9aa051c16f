from pathlib import Path

from cpsjt.trial.records import Phase
from cpsjt.trial.transitions import JOGGING, TRANSITIONS, Trigger, mermaid_diagram


def test_the_manual_shows_the_table():
    manual = (Path(__file__).parents[2] / "docs/architecture.md").read_text(encoding="utf-8")
    assert mermaid_diagram() in manual


def test_a_stop_is_obeyed_at_any_time_and_jogging_always_ends_in_a_recovery():
    for phase in set(Phase) - {Phase.RECOVERY, Phase.DONE}:
        assert TRANSITIONS[phase, Trigger.STOP] == ("recovery" if phase in JOGGING else "done")
