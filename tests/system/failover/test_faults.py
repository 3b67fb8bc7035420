"""Clients submit to two gateways while the leader and the database fail again and again. FAULT_SEED chooses others."""
import collections
import os
import random
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from failover.gateways import role_of
from harness.documents import script
from harness.sweeps import numbers_in
from harness.waiting import eventually


def await_successor(pair, leader):
    eventually(lambda: any(role_of(each) == "leader" for each in pair.both if each is not leader))


def kill(pair, leader, postgres, chance):
    leader.crash()
    leader.start()


def freeze(pair, leader, postgres, chance):
    leader.freeze()
    await_successor(pair, leader)
    time.sleep(chance.uniform(0, 1))
    leader.wake()


def cut_off(pair, leader, postgres, chance):
    leader.link.is_cut = True
    await_successor(pair, leader)
    leader.link.mend()


def cut_off_in_a_commit(pair, leader, postgres, chance):
    leader.link.cut_at(b'"SubState":"', delivers=chance.random() < 0.5)
    eventually(lambda: leader.link.is_cut or not pair.is_busy())
    cut_off(pair, leader, postgres, chance)


def restart_database(pair, leader, postgres, chance):
    postgres.halt(chance.choice(["fast", "immediate"]))
    postgres.restart()


FAULTS = [kill, freeze, cut_off, cut_off_in_a_commit, restart_database]


@pytest.mark.parametrize("jobs, faults", [(40, 5), pytest.param(1000, 50, marks=pytest.mark.slow)])
def test_every_acknowledged_job_runs_once_and_ends_in_its_true_state(pair, postgres, folder, jobs, faults):
    chance = random.Random(os.environ.get("FAULT_SEED", "1"))
    runs = folder / "runs"
    runs.touch()
    runs.chmod(0o666)
    activities = {}
    allowed = [0]
    pair.is_busy = lambda: len(activities) < allowed[0]

    def submit(number):
        eventually(lambda: number < allowed[0], patience=600)
        document = script(f"echo {number} >>{runs}; exit {number % 3}")
        activities[number] = eventually(
            lambda: pair.run("submit", "--key", f"job{number}", "-", input=document, check=False).stdout.strip())

    # Each fault comes while its own share of the jobs is being sent, and earlier ones are on their way.
    with ThreadPoolExecutor(4) as clients:
        submissions = clients.map(submit, range(jobs))
        try:
            for fault in chance.sample(FAULTS * (faults // len(FAULTS)), faults):
                eventually(lambda: not pair.is_busy(), patience=300)
                leader = pair.leader()
                mark = allowed[0] + chance.randrange(1, jobs // faults // 2)
                allowed[0] += jobs // faults
                eventually(lambda: len(activities) >= mark, patience=300)
                fault(pair, leader, postgres, chance)
        finally:
            allowed[0] = jobs
        list(submissions)

    pair.run("wait", "--timeout", "900", *activities.values(), check=False, patience=1000)
    endings = {job["ActivityID"]: (job.get("Outcome"), job.get("ExitCode"))
               for job in pair.leader().list("jobs") if "ActivityID" in job}
    assert endings == {activity: ("Failed" if number % 3 else "Succeeded", number % 3)
                       for number, activity in activities.items()}
    assert collections.Counter(numbers_in(runs)) == collections.Counter(range(jobs))
