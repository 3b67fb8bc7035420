"""Finding room for a reservation on a large, busy cluster."""
import json
import random
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta

from bench.figure import Figure
from bench.gateway import gateway
from bench.load import load
from bench.peers import Slurm, slurm
from bench.places import ACCOUNT, seconds_taken, wait_until
from bench.request import Request

HOSTS, JOBS, RESERVATIONS = 2000, 10_000, 1000


def fill(cluster: Slurm) -> None:
    """The nodes are simulated, so the jobs are allocations that start no program."""
    chance = random.Random(1)
    cluster.run("scontrol", "update", "PartitionName=sim", "State=UP")
    wait_until(lambda: cluster.run("sinfo", "--noheader", "--partition=sim", "--format=%t").split() == ["idle"], 120)
    jobs = [("salloc", "--no-shell", "--immediate=20", "--partition=sim", f"--cpus-per-task={chance.randint(4, 16)}",
             f"--time={chance.randint(60, 48 * 60)}") for _ in range(JOBS)]
    with ThreadPoolExecutor(16) as pool:
        list(pool.map(lambda command: cluster.run(*command), jobs))
    for number in range(RESERVATIONS):
        start = datetime.now() + timedelta(days=3, minutes=chance.randrange(25 * 24 * 60))
        cluster.run("scontrol", "create", "reservation", f"ReservationName=r{number}", f"Users={ACCOUNT}",
                    f"StartTime={start:%FT%T}", f"Duration={chance.randint(30, 600)}", "PartitionName=sim",
                    f"NodeCnt={chance.randint(1, 60)}")


def availability() -> Iterator[Figure]:
    with slurm(HOSTS, all_answer=True) as cluster:
        fill(cluster)
        with gateway(cluster) as service:
            assert len(service.jobs("state=Running")["JobInfo"]) == JOBS
            question = Request(f"{service.url}v1/availability?slots=115000&duration=2h&queue=sim", service.headers)
            assert len(json.loads(question.send())["Windows"]) > 10
            slowest = max(1000 * seconds_taken(question.send) for _ in range(100))
            median = load(question, 1).median_ms
        trial = ("sbatch", "--test-only", "--partition=sim", "--ntasks=115000", "--time=120", "--wrap=true")
        theirs = sorted(1000 * seconds_taken(lambda: cluster.run(*trial)) for _ in range(5))[2]
    work = f"windows among {HOSTS} hosts, {JOBS} running jobs and {RESERVATIONS} reservations"
    yield Figure(f"Median milliseconds to find all {work}", median, theirs, "one start from sbatch --test-only")
    yield Figure("The slowest of 100", slowest, 100, "the limit", at_most=1)
