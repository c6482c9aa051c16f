"""Several players on one loop, one scanner and one beat."""

import pytest

import cpsjt
from cpsjt.sessions.session import open_session
from cpsjt.simulation.rig import SimulatedRig
from cpsjt.station.heat import Heat
from cpsjt.station.player import Entrant
from cpsjt.trial.engine import Engine
from cpsjt.trial.records import Command, Phase
from firmware_sim.backends import Scanner
from firmware_sim.faults import Faults
from tests.support.simulated import brisk, physique

PROTOCOL = brisk("[levels]\ncount = 2\n")


def room(*faults, over_radio=False):
    """The first rig is the room; the others share its clock."""
    rigs = [
        SimulatedRig(seed, faults=each, physique=physique(seed, stamina_s=1e9, vo2max=60))
        for seed, each in enumerate(faults, 1)
    ]
    rigs[0].companions = rigs[1:]
    rigs[0].over_radio = over_radio
    return rigs


def entrants(rigs, **hooks):
    return [Entrant(rig.setup(PROTOCOL), rig.found, **hooks) for rig in rigs]


def reasons(heat):
    for player in heat:
        player.outcome.exception()
    return [open_session(player.path).result.stop_reason for player in heat]


@pytest.mark.parametrize("over_radio", [False, True])
def test_players_start_together_and_one_straps_failure_spoils_no_other(
    tmp_path, monkeypatch, over_radio
):
    scanners, make_scanner = [], Scanner.__init__
    monkeypatch.setattr(
        Scanner, "__init__", lambda *given, **more: scanners.append(make_scanner(*given, **more))
    )
    late, off_skin = Faults(first_frame_delay_s=12), Faults(off_skin_at_s=45)
    rigs = room(Faults(), late, off_skin, over_radio=over_radio)
    with Heat(entrants(rigs), rigs[0], tmp_path) as heat:
        assert reasons(heat) == ["completed", "completed", "signal_lost"]
    starts_s = [player.analysis.exercise_s[0] for player in heat]
    assert starts_s == pytest.approx([starts_s[0]] * 3, abs=0.1)
    assert [result.participant for result in cpsjt.features(tmp_path)] == [
        "SIM-1",
        "SIM-2",
        "SIM-3",
    ]
    assert not any(rig.strap.connected for rig in rigs)
    assert over_radio or len(scanners) == 1  # On the radio a connection may need a second try.


def test_one_player_is_stopped_while_the_beat_goes_on(tmp_path):
    beats_spm = []

    def on_tick(status):
        if status.exercise_s > 10 and status.phase is Phase.EXERCISE:
            heat.command(Command.STOP, heat.players[1])
        if status.phase is Phase.RECOVERY and status.stop_reason == "operator":
            beats_spm.append(heat.beat_spm())

    rigs = room(Faults(), Faults())
    heat = Heat(entrants(rigs, on_tick=on_tick), rigs[0], tmp_path)
    with heat:
        assert reasons(heat) == ["completed", "operator"]
    assert set(beats_spm) == {120}


def test_when_one_engine_crashes_everyone_stops_and_the_others_recover(tmp_path, monkeypatch):
    handle, victims = Engine.handle, []

    def failing(engine, entry):
        if entry.time_s > 30 and not victims:
            victims.append(engine)
            raise ZeroDivisionError
        return handle(engine, entry)

    monkeypatch.setattr(Engine, "handle", failing)
    rigs = room(Faults(), Faults())
    with Heat(entrants(rigs), rigs[0], tmp_path) as heat:
        assert reasons(heat) == ["interrupted", "interrupted"]
    assert sorted((bool(p.fault), p.reached_recovery) for p in heat) == [
        (False, True),
        (True, False),
    ]


def test_a_heat_refuses_a_shared_strap_and_nine_players(tmp_path):
    (rig,) = room(Faults())
    for count, words in ((2, "same strap"), (9, "1 to 8")):
        with pytest.raises(cpsjt.CpsjtError, match=words):
            Heat(entrants([rig] * count), rig, tmp_path)
    assert not list(tmp_path.iterdir())
