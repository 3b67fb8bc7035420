"""Clients submit while the service is killed again and again. CRASH_SEED chooses other moments."""
import collections
import os
import random
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from clusters import CLUSTERS
from harness.documents import script
from harness.rest import shell, submit_all
from harness.sweeps import numbers_in
from harness.waiting import eventually


@pytest.fixture(params=[kind for kind in CLUSTERS if kind.name in ("local", "slurm", "loadleveler")],
                ids=lambda kind: kind.name)
def cluster(request):
    started = request.param()
    request.addfinalizer(started.stop)
    started.start()
    return started


@pytest.mark.parametrize("jobs, crashes", [(40, 8), pytest.param(1000, 60, marks=pytest.mark.slow)])
def test_every_acknowledged_job_runs_once_and_ends_in_its_true_state(cluster, start_service, folder, jobs, crashes):
    chance = random.Random(os.environ.get("CRASH_SEED", "1"))
    service = start_service(cluster.config, cluster.environment)
    runs = folder / "runs"
    runs.touch()
    os.chown(runs, folder.stat().st_uid, -1)
    activities = {}

    def submit(number):
        document = script(f"echo {number} >>{runs}; exit {number % 3}")
        activities[number] = eventually(
            lambda: service.run("submit", "--key", f"job{number}", "-", input=document, check=False).stdout.strip())

    def progress():
        return len(activities) + len(runs.read_text().split())

    with ThreadPoolExecutor(4) as clients:
        submissions = clients.map(submit, range(jobs))
        # Crashes are spread over the work, not over time, so that they fall in every stage on any machine.
        for mark in sorted(chance.randrange(2 * jobs) for _ in range(crashes)):
            eventually(lambda: progress() >= mark, patience=300)
            time.sleep(chance.uniform(0, 0.05))
            service.crash()
            service.start()
        list(submissions)

    service.run("wait", "--timeout", "600", *activities.values(), check=False, patience=700)
    endings = {job["ActivityID"]: (job.get("Outcome"), job.get("ExitCode"))
               for job in service.list("jobs") if "ActivityID" in job}
    assert endings == {activity: ("Failed" if number % 3 else "Succeeded", number % 3)
                       for number, activity in activities.items()}
    assert collections.Counter(map(int, runs.read_text().split())) == collections.Counter(range(jobs))


@pytest.mark.parametrize("batches, crashes", [(4, 6), pytest.param(60, 50, marks=pytest.mark.slow)])
def test_merged_jobs_and_a_backlog_on_disk_run_once_each(start_on_slurm, folder, batches, crashes):
    chance = random.Random(os.environ.get("CRASH_SEED", "1"))
    service = start_on_slurm("limits.array_size = 5\nlimits.max_submitted = 12\nlimits.backlog_in_memory = 16")
    count, activities = 8 * batches, []
    for first in range(0, count, 8):
        activities += submit_all(service, [shell(f"echo {number} >>{folder}/runs; exit {number % 3}")
                                           for number in range(first, first + 8)])
    for mark in [0, *sorted(chance.randrange(count) for _ in range(crashes - 1))]:
        eventually(lambda: len(numbers_in(folder / "runs")) >= mark, patience=300)
        time.sleep(chance.uniform(0, 0.05))
        service.crash()
        service.start()

    endings = [service.finish(each, 600) for each in activities]
    assert [job["ExitCode"] for job in endings] == [number % 3 for number in range(count)]
    assert numbers_in(folder / "runs") == list(range(count))
    assert any("_" in job["JobID"] for job in endings)
