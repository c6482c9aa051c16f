"""Simulated studies, made through the real client, codecs and engine."""

from cpsjt.errors import InputError
from cpsjt.progress import Progress
from cpsjt.simulation.rig import SimulatedRig
from cpsjt.station.heat import Heat
from cpsjt.station.player import Entrant
from cpsjt.study.folder import Study
from cpsjt.trial.protocol import Protocol
from cpsjt.vo2max.cases import Case

_PEOPLE_PER_SEED = 100_000
_PEOPLE_PER_WORKER = 4


def simulate_study(
    study: Study, count: int, seed: int, protocol: Protocol, progress: Progress
) -> list[Case]:
    """Add simulated people, with laboratory values, and one test of each."""
    import joblib

    seeds = {f"SIM-{seed}-{n:03}": (seed + 1) * _PEOPLE_PER_SEED + n for n in range(1, count + 1)}
    roster = study.roster()
    if any(roster.get(participant_id) for participant_id in seeds):
        raise InputError(
            f"{study.folder} already holds seed {seed}'s people. Use another --seed or --study."
        )
    workers = min(joblib.cpu_count(), count // _PEOPLE_PER_WORKER + 1)
    folder = Study(study.folder.absolute())
    calls = (
        joblib.delayed(simulate_test)(folder, name, each, protocol) for name, each in seeds.items()
    )
    cases = []
    for case in joblib.Parallel(workers, return_as="generator")(calls):
        cases.append(case)
        progress("Simulated tests", len(cases), count)
    study.add(case.participant for case in cases)
    study.write_table(study.cases())
    return cases


def simulate_test(study: Study, participant_id: str, seed: int, protocol: Protocol) -> Case:
    rig = SimulatedRig(seed, over_radio=False)
    setup = rig.setup(protocol, participant_id)
    uncalibrated = study.estimator([])
    entrant = Entrant(
        setup, rig.found, lambda result: uncalibrated.estimate(Case(setup.participant, result))
    )
    with Heat([entrant], rig, study.sessions_folder) as (player,):
        return Case(setup.participant, player.outcome.result().result)
