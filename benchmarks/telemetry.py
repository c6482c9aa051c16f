"""100 simulated tests in real time, through one Mosquitto, into one monitor that is drawing."""

import json
import multiprocessing
import os
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path

import numpy as np
from rich.console import Console

from benchmarks.measuring import Figure
from cpsjt.simulation.rig import SimulatedRig
from cpsjt.telemetry.broker import Broker
from cpsjt.telemetry.publisher import Publisher
from cpsjt.trial.precompile import precompile
from tests.support.classroom import monitoring
from tests.support.heats import solo
from tests.support.mosquitto import MOSQUITTO, Mosquitto
from tests.support.simulated import brisk

STATIONS, PROCESSES = 100, 5


def one_station(url: str, folder: Path, seed: int) -> None:
    time.sleep(seed / 10)
    rig = SimulatedRig(seed, speed=1, over_radio=False)
    setup = rig.setup(brisk("[levels]\ncount = 2"))
    with (
        closing(Publisher(Broker.from_url(url), f"s{seed}", print)) as station,
        solo(setup, rig, rig.found, folder, on_tick=partial(station.update, setup)) as (test,),
    ):
        station.finish(setup, test.outcome.result().result)


def stations(url: str, folder: Path, first: int) -> None:
    precompile()
    with ThreadPoolExecutor(STATIONS) as pool:
        list(pool.map(partial(one_station, url, folder), range(first, STATIONS, PROCESSES)))


def run(folder: Path) -> Iterator[Figure]:
    if not MOSQUITTO:
        yield Figure("Telemetry", "not run: needs mosquitto")
        return
    delays_s = []

    def heard(topic: str, payload: bytes) -> None:
        if topic.endswith(("/state", "/event")):
            delays_s.append(time.time() - json.loads(payload)["sent_at"])

    with (
        Mosquitto(folder) as broker,
        Path(os.devnull).open("w") as nowhere,
        monitoring(
            broker.url,
            folder / "out.csv",
            heard,
            Console(file=nowhere, force_terminal=True, width=160, height=60),
        ) as monitor,
        ProcessPoolExecutor(PROCESSES, multiprocessing.get_context("spawn")) as pool,
    ):
        list(pool.map(partial(stations, broker.url, folder), range(PROCESSES)))
        time.sleep(1)
    delay_ms, results = 1000 * np.percentile(delays_s, 99), len(monitor.ledger.known["simulated"])
    measure = f"99% of {len(delays_s)} updates from {STATIONS} stations, station to monitor"
    yield Figure(measure, f"{delay_ms:.0f} ms", "100 ms", delay_ms < 100)
    yield Figure("Results collected", f"{results} of {STATIONS}", "all", results == STATIONS)
