"""How fast jobs are accepted, reach the scheduler, and give their result."""
import statistics
import time
from collections.abc import Iterator

from bench.figure import Figure
from bench.gateway import gateway
from bench.load import load
from bench.peers import Slurm, slurm, slurmrestd
from bench.places import seconds_taken, wait_until

CLIENTS = 32
ROUNDS = 3  # each side in turn, on a new cluster each time; the medians are compared


def accept() -> Iterator[Figure]:
    ours, theirs = [], []
    for _ in range(ROUNDS):
        with slurm() as cluster, slurmrestd(cluster) as rest:
            done = load(rest.submit, CLIENTS)
            assert cluster.queue_length() >= done.replies
            theirs.append(done.rate)
        with slurm() as cluster, gateway(cluster) as service:
            ours.append(load(service.create, CLIENTS).rate)
    yield Figure(f"CreateActivity acknowledged durably, {CLIENTS} clients, a second", statistics.median(ours),
                 statistics.median(theirs), "slurmrestd, whose jobs are then in Slurm while ours wait in gridgate",
                 at_least=3)


def trivial_script(cluster: Slurm) -> str:
    (script := cluster.folder / "true.sh").write_text("#!/bin/sh\n/bin/true\n")
    return str(script)


def rates_through_gateway(jobs: int) -> tuple[float, float]:
    """From the last acknowledgement, for the jobs not yet in Slurm; and from the first request, for all."""
    with slurm() as cluster, gateway(cluster) as service:
        accepting = seconds_taken(lambda: load(service.create, CLIENTS, seconds=600, most=jobs))
        began = time.perf_counter()
        early = cluster.queue_length()
        wait_until(lambda: not service.jobs("state=Accepted&state=Submitting&limit=1")["JobInfo"])
        rest = time.perf_counter() - began
        total = cluster.queue_length()
        assert total >= jobs
        return (total - early) / rest, total / (accepting + rest)


def rate_of_sbatch_loops(jobs: int, loops: int) -> float:
    with slurm() as cluster:
        loop = f"for _ in $(seq {jobs // loops}); do sbatch --quiet {trivial_script(cluster)}; done &\n"
        seconds = seconds_taken(lambda: cluster.run("sh", "-c", loop * loops + "wait"))
        return cluster.queue_length() / seconds


def reach() -> Iterator[Figure]:
    jobs = 2000
    rounds = [(*rates_through_gateway(jobs), rate_of_sbatch_loops(jobs, 4)) for _ in range(ROUNDS)]
    once_accepted, overall, theirs = (statistics.median(each[side] for each in rounds) for side in range(3))
    yield Figure(f"{jobs} accepted jobs reaching Slurm's queue, a second", once_accepted, theirs, "four sbatch loops",
                 at_least=0.9)
    yield Figure("The same, with the time that it takes to accept them", overall, theirs, "four sbatch loops")


def result() -> Iterator[Figure]:
    ours, theirs = [], []
    with slurm(runs_jobs=True) as cluster, gateway(cluster) as service:
        script = trivial_script(cluster)
        for _ in range(21):
            ours.append(seconds_taken(lambda: service.run("submit", "--wait", "--", "/bin/true")))
            theirs.append(seconds_taken(lambda: cluster.run("sbatch", "--wait", "--output=/dev/null", script)))
    yield Figure("Submit to known result for /bin/true, median seconds", statistics.median(ours),
                 statistics.median(theirs), "sbatch --wait", at_most=0.6)
