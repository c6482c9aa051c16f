"""What is seen, and what is left, when the engine fails, the disk fills or the computer sleeps."""

import json
import os
import shutil
import subprocess
import sys
import threading
import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import cpsjt
from cpsjt.log import TICK_S, Kind
from cpsjt.sessions.session import open_session
from cpsjt.simulation.rig import SimulatedRig
from cpsjt.station.playback import Playback
from cpsjt.station.watching import watch
from cpsjt.straps.decoder import Decoder
from cpsjt.trial.records import Command, Phase, Source
from cpsjt.trial.result import Vo2maxEstimate
from cpsjt.ui.terminal import TerminalScreen
from game.audio import Audio
from tests.support.classroom import monitoring
from tests.support.heats import solo
from tests.support.mosquitto import MOSQUITTO, Mosquitto
from tests.support.simulated import BRISK, brisk, simulate
from tests.support.waiting import wait_until

POISONED_AT_S = 30


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr("cpsjt.station.watching.LAST_VIEW_S", 0.3)


def poison(monkeypatch, mishap, *, engine_survives_it=False):
    """Have the decoder, which the engine and the analysis share, fail on one packet."""
    decode, packets = Decoder.decode, []

    def poisoned(decoder, entry):
        if not packets and entry.kind == Kind.PACKET and entry.time_s > POISONED_AT_S:
            packets.append(entry)
            if engine_survives_it:
                return decode(decoder, entry)
        return mishap() if entry in packets else decode(decoder, entry)

    monkeypatch.setattr(Decoder, "decode", poisoned)
    return packets


def crash():
    raise ZeroDivisionError("poison")


def spin():
    while True:
        pass


def start(folder, protocol=None, speed=float("inf"), **options):
    rig = SimulatedRig(1, over_radio=False, speed=speed)
    heat = solo(rig.setup(protocol or brisk()), rig, rig.found, folder, **options)
    return rig, heat, heat.players[0]


@pytest.mark.parametrize(("mishap", "kind"), [(crash, "crash"), (spin, "hang")])
def test_the_packet_that_ended_the_engine_is_kept_and_harms_nothing_else(
    tmp_path, monkeypatch, capsys, mishap, kind
):
    monkeypatch.setattr("cpsjt.station.heat.HUNG_AFTER_S", 1)
    packets, study = poison(monkeypatch, mishap), cpsjt.Study(tmp_path)
    rig, heat, test = start(study.sessions_folder)
    with heat:
        watch(heat, TerminalScreen())
    last_line = capsys.readouterr().err.splitlines()[-1]
    assert "STOP. Sit down" in last_line
    assert "Nothing is watching their heart rate" in last_line
    wait_until(lambda: not rig.strap.connected)

    session = open_session(test.path)
    assert session.entries(whole=True)[-1] == packets[0]
    assert (session.fault.kind, mishap.__name__ in session.fault.stack) == (kind, True)
    results = [test.analysis.result, study.cases()[0].result, cpsjt.features(test.path)[0]]
    assert [replace(result, file=None) for result in results] == [session.result] * 3
    assert (session.result.stop_reason, session.result.endured_s > 8) == ("interrupted", True)
    assert Playback(session, 1).statuses[-1].time_s > POISONED_AT_S - 1


def test_a_packet_that_crashes_only_the_analysis_costs_neither_report_nor_study(
    tmp_path, monkeypatch
):
    poison(monkeypatch, crash, engine_survives_it=True)
    study = cpsjt.Study(tmp_path)
    _, heat, test = start(study.sessions_folder, brisk("[levels]\ncount = 1\nlength_s = 20", 2))
    with heat:
        assert isinstance(test.outcome.exception(), ZeroDivisionError)
    (case,) = study.cases()
    assert (case.result.stop_reason, case.result.valid) == ("completed", False)
    page = cpsjt.report(test.path, tmp_path / "r.html", study=tmp_path).read_text()
    assert "ZeroDivisionError: poison" in page
    assert "of the recording could be analysed" in page


def test_a_crash_in_the_recovery_keeps_the_stop_and_its_estimate_and_is_heard(
    tmp_path, monkeypatch, capsys
):
    heard = []
    monkeypatch.setattr(Audio, "_play", lambda _, name: heard.append(name))

    def on_tick(status):
        if status.phase is Phase.RECOVERY and status.phase_s > 7:
            crash()

    protocol = brisk("[levels]\ncount = 1\nlength_s = 5", 60)
    _, heat, test = start(
        tmp_path,
        protocol,
        on_tick=on_tick,
        estimate=lambda result: replace(result, estimate=Vo2maxEstimate(vo2max=40)),
    )
    test.outcome.exception()
    with closing(TerminalScreen(Audio())) as terminal:
        watch(heat, terminal)
    assert ("alarm" in heard, "STOP" in capsys.readouterr().err) == (True, True)
    stored = open_session(test.path).result
    assert (stored.stop_reason, stored.vo2max) == ("completed", 40)
    assert "recovery_incomplete" in stored.flags


def test_an_engine_that_is_silent_in_the_recovery_shows_no_old_heart_rate(tmp_path):
    resume = threading.Event()

    def on_tick(status):
        if status.phase is Phase.RECOVERY:
            resume.wait(60)

    _, heat, test = start(tmp_path, brisk("[levels]\ncount = 1\nlength_s = 1", 1), on_tick=on_tick)
    with heat:
        wait_until(lambda: heat.watched_status(test).alarm == "lost")
        assert heat.watched_status(test).heart_rate_bpm is None
        resume.set()
        assert test.outcome.result().result.stop_reason == "completed"


PRELUDES = {
    "hang": """
import threading
from cpsjt.station import heat
from cpsjt.trial.engine import Engine
heat.HUNG_AFTER_S, handle = 2, Engine.handle
Engine.handle = lambda e, entry: threading.Event().wait() if entry.time_s > 25 else handle(e, entry)
""",
    "disk": """
import resource
from cpsjt.trial.precompile import precompile
precompile()
resource.setrlimit(resource.RLIMIT_FSIZE, (70000, 70000))
""",
}


@pytest.mark.parametrize(
    ("fault", "message", "on_monitor"),
    [
        ("hang", "Error: The program stopped responding", "STOP not answering"),
        ("disk", "Free some space", "STOP disk full"),
    ],
)
def test_the_command_shows_stop_explains_reports_and_ends(
    need, tmp_path, fault, message, on_monitor
):
    need(MOSQUITTO, "mosquitto")
    need(os.name == "posix", "a limit on the size of files")
    (tmp_path / "p.toml").write_text(BRISK.format(recovery_s=8))
    program = PRELUDES[fault] + "from cpsjt.station import watching; watching.LAST_VIEW_S = 0.3\n"
    program += "from cpsjt.cli import main; main()"
    results = []

    def on_message(topic, payload):
        if "/result/" in topic:
            results.append(json.loads(payload)["result"])

    with (
        Mosquitto(tmp_path) as broker,
        monitoring(broker.url, tmp_path / "out.csv", on_message) as monitor,
    ):
        options = f"demo --headless --speed 30 --protocol p.toml --mqtt {broker.url}"
        done = subprocess.run(
            [sys.executable, "-c", program, *options.split()],
            cwd=tmp_path,
            capture_output=True,
            text=True,
            input="",
            timeout=120,
        )
        (row,) = monitor.board.rows(time.monotonic() + 60)
    assert (done.returncode, "Traceback" in done.stderr) == (1, False), done.stderr
    assert "STOP. Sit down" in done.stderr
    assert message in done.stderr.splitlines()[-1]
    assert (row.urgency, row.alarm) == (0, on_monitor)
    assert [(r["stop_reason"], r["valid"]) for r in results] == [("interrupted", False)]
    assert cpsjt.features(tmp_path / "demo-study/sessions")[0].stop_reason == "interrupted"
    (report,) = tmp_path.glob("demo-study/reports/*.html")
    assert "Interrupted" in report.read_text()


ON_A_SMALL_DISK = """
import contextlib, pathlib, shutil, cpsjt
from cpsjt.sessions.session import open_session
from tests.support.simulated import brisk, simulate

def fill():
    with contextlib.suppress(OSError):
        pathlib.Path("filler").write_bytes(bytes(shutil.disk_usage(".").total))

def attempt(**options):
    try:
        simulate("sessions", brisk(recovery_s=20), speed=60, **options)
    except cpsjt.CpsjtError as error:
        print(error)

attempt(on_tick=lambda status: status.time_s == 22 and fill())
(path,) = pathlib.Path("sessions").iterdir()
print(open_session(path).result.stop_reason, open_session(path).phase_changes[-1][1])
print(shutil.disk_usage(".").free > 1e6)
fill()
attempt()
print(list(pathlib.Path("sessions").iterdir()) == [path])
"""


def test_a_disk_that_fills_keeps_room_for_the_recovery_and_a_full_one_starts_none(need, tmp_path):
    mounted = [
        "unshare",
        "-rm",
        "sh",
        "-c",
        'mount -t tmpfs -o size=3m none "$0" && cd "$0" && "$@"',
    ]
    mounted.append(tmp_path)
    can_mount = shutil.which("unshare") and not subprocess.run([*mounted, "true"]).returncode
    need(can_mount, "a disk of its own, from `unshare`")
    done = subprocess.run(
        [*mounted, sys.executable, "-c", ON_A_SMALL_DISK],
        env=os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    stop, saved, has_room, refusal, left_no_file = done.stdout.splitlines()
    assert ("The disk is full" in stop, "No test can be saved" in refusal) == (True, True)
    assert (saved, has_room, left_no_file) == ("interrupted done", "True", "True")


class Laptop(SimulatedRig):
    """Counts as real, and sleeps for a minute, 3 s into the exercise, as each system does."""

    source = Source.LIVE
    slept = False

    def observe(self, status):
        if status.exercise_s > 3 and not self.slept:
            self.slept = True
            self.sleep()
            self.ticks_left = 20
        elif self.slept:
            self.ticks_left -= 1
            return None if self.ticks_left else Command.CLOSE
        return super().observe(status)


@pytest.mark.parametrize("system", ["linux", "windows"])
def test_the_log_of_a_computer_that_slept_has_one_gap_and_no_burst(tmp_path, monkeypatch, system):
    rig, wall_clock = Laptop(1, over_radio=False), time.time

    def sleep():
        if system == "linux":  # Only the wall clock moves.
            monkeypatch.setattr(time, "time", lambda: wall_clock() + 60)
        else:  # The loop's clock moves too, so the wall clock gains nothing on it.
            rig._loop._pacer.now_s += 60

    rig.sleep = sleep
    with solo(rig.setup(brisk()), rig, rig.found, tmp_path) as (test,):
        test.outcome.result()
    session = open_session(test.path)
    steps_s = np.diff([entry.time_s for entry in session.entries() if entry.kind == Kind.TICK])
    assert steps_s[steps_s > 3] == pytest.approx([60], abs=0.2)
    assert (steps_s < TICK_S / 2).sum() <= 1  # One may be short, to get back in step.
    assert min(np.diff([entry.time_s for entry in session.entries()])) >= 0
    assert session.test.stop.reason == "interrupted"
    assert session.test.stop.time_s < session.test.end_s - 59


@pytest.mark.parametrize(("source", "jump_s"), [(Source.SIMULATED, 60), (Source.LIVE, -60)])
def test_a_simulation_ignores_sleep_and_a_real_test_a_clock_set_back(
    tmp_path, monkeypatch, source, jump_s
):
    protocol, wall_clock = brisk("[levels]\ncount = 1\nlength_s = 2", 1), time.time
    monkeypatch.setattr(SimulatedRig, "source", source)

    def on_tick(status):
        if status.exercise_s > 1:
            monkeypatch.setattr(time, "time", lambda: wall_clock() + jump_s)

    logs = [
        open_session(Path(simulate(tmp_path, protocol, on_tick=each)[1].result.file)).entries()
        for each in (lambda status: None, on_tick)
    ]
    assert logs[0] == logs[1]
