"""Recorded tests under today's rules, most of them from a bench strap that is not ours."""

import importlib
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

import cpsjt


@pytest.fixture
def scorer(shared, monkeypatch):
    monkeypatch.syspath_prepend(shared)
    return importlib.import_module("score_stops")


def test_a_fresh_test_is_judged_as_it_was_and_its_file_is_unchanged(recorded, session_file):
    before = Path(session_file).read_bytes()
    test = cpsjt.rejudge(session_file)
    assert test.stopped_at_s == recorded.exercise_s[1]
    assert test.result.aerobic_s == recorded.result.aerobic_s
    assert Path(session_file).read_bytes() == before
    time_s, bpm = test.shown_bpm.T
    assert np.diff(time_s).max() <= 1
    assert np.isnan(bpm[0])
    assert np.interp(test.stopped_at_s, time_s, bpm) == pytest.approx(
        test.result.peak_hr_bpm, abs=3
    )


def test_the_command_shows_both_judgements(cli, recorded, session_file):
    today = json.loads(cli("replay", session_file, "--rejudge", "--json").stdout)
    assert today["stopped_at_s"] == round(recorded.exercise_s[1], 1)
    lines = [line.split() for line in cli("replay", session_file, "--rejudge").stdout.splitlines()]
    assert ["stop_reason", today["stop_reason"], today["stop_reason"]] in lines
    assert ["SIMULATED"] in lines


def test_a_test_screened_with_other_questions_still_opens(cli, recorded, session_file):
    with closing(sqlite3.connect(session_file)) as database, database:
        database.execute("UPDATE facts SET json = replace(json, '\"injury\"', '\"retired\"')")
    assert cpsjt.rejudge(session_file).result.valid == recorded.result.valid
    replayed = json.loads(cli("replay", session_file, "--headless", "--json").stdout)
    assert replayed["endured_s"] == recorded.result.endured_s


def test_a_log_that_ends_in_the_exercise_is_interrupted(session_file):
    with closing(sqlite3.connect(session_file)) as database, database:
        database.execute("DELETE FROM log WHERE time_s > 50")
    test = cpsjt.rejudge(session_file)
    assert (test.result.stop_reason, test.stopped_at_s) == (
        "interrupted",
        pytest.approx(50, abs=0.1),
    )


@pytest.mark.parametrize("part", range(4))
def test_every_bench_script(scorer, tmp_path, part):
    faults = {}
    for name, (script, verdict) in list(scorer.CASES.items())[part::4]:
        truth = scorer.record(script, 31, tmp_path / "bench.cpsjt")
        faults[name] = verdict(cpsjt.rejudge(tmp_path / "bench.cpsjt"), truth)
    assert faults == dict.fromkeys(faults)


@pytest.mark.parametrize("name", ["RUN_S1", "RUN_S9", "RUN2_S5"])
def test_a_real_runner_reaches_the_limit(scorer, shared, tmp_path, name):
    truth = scorer.record_run(shared / f"corpus/running/{name}_CRD1.npz", tmp_path / "run.cpsjt")
    test = cpsjt.rejudge(tmp_path / "run.cpsjt")
    assert (scorer.reaches_limit(test, truth), test.result.valid) == (None, True)


def test_a_strap_that_was_disagreeing_does_not_fill_a_hole_in_the_ecg(scorer, tmp_path):
    script = scorer.Script(strap="halves", height=scorer.no_beats(10, 16), **scorer.FAR)
    onset_s = scorer.record(script, 0, tmp_path / "a.cpsjt").person.onset_s
    curve = cpsjt.analyse(tmp_path / "a.cpsjt").curve
    assert not curve.is_measured(onset_s + np.array([12, 14])).any()
    assert curve.at(onset_s + np.arange(20), 10).min() > 120
