"""How fast jobs are accepted, reach the scheduler, and give their result. The jobs run meanwhile, on both sides."""
import statistics
import time
from collections.abc import Callable, Iterator

from bench.figure import Figure
from bench.gateway import CREATE_ACTIVITY, Caller, gateway
from bench.load import load
from bench.peers import slurm, slurmrestd
from bench.places import seconds_taken
from bench.site import MODES, in_mode

CLIENTS = 32
JOBS = 10_000
ROUNDS = 3  # each side in turn, on a new cluster each time; the medians are compared


def create_sweep(members: int) -> str:
    sweep = f"""<Sweep xmlns="http://schemas.ogf.org/jsdl/2009/03/sweep"><Assignment>
      <DocumentNode><Match>//*[local-name() = 'Argument']</Match></DocumentNode>
      <LoopInteger xmlns="http://schemas.ogf.org/jsdl/2009/03/sweep/functions" start="1" end="{members}"/>
    </Assignment></Sweep>"""
    return CREATE_ACTIVITY.replace("</JobDescription>", "</JobDescription>" + sweep)


def batch_of(jobs: int) -> object:
    return {"Jobs": [{"Name": "bench", "Executable": "/bin/true", "Arguments": [str(each)]} for each in range(jobs)]}


def rate_of_slurmrestd() -> float:
    with slurm(runs_jobs=True) as cluster, slurmrestd(cluster) as rest:
        done = load(rest.submit, CLIENTS, seconds=600, most=JOBS)
        assert cluster.jobs_taken() >= JOBS
        return done.rate


def rates_through_gateway(mode: str, send: Callable[[Caller], object]) -> tuple[float, float]:
    """From the first request: until the last reply, and until gridgate has stored every job's id in Slurm."""
    with slurm(runs_jobs=True) as cluster, in_mode(mode, cluster, f"limits.max_submitted = {2 * JOBS}") as service:
        began = time.perf_counter()
        accepting = seconds_taken(lambda: send(service))
        service.await_none("Accepted", "Submitting")
        seconds = time.perf_counter() - began
        assert cluster.jobs_taken() >= JOBS
        return JOBS / accepting, JOBS / seconds


def deliver() -> Iterator[Figure]:
    ways: dict[str, tuple[int, Callable[[Caller], object]]] = {
        f"single jobs from {CLIENTS} clients": (2, lambda service: load(service.create, CLIENTS, 600, JOBS)),
        "jobs in one JSON request": (10, lambda service: service.rest("jobs", batch_of(JOBS)).send()),
        "members of a sweep": (40, lambda service: service.submit(create_sweep(JOBS))),
    }
    rounds = [(rate_of_slurmrestd(), {(mode, way): rates_through_gateway(mode, send)
                                      for mode in MODES for way, (_, send) in ways.items()}) for _ in range(ROUNDS)]
    theirs = statistics.median(rate for rate, _ in rounds)
    for mode, way in rounds[0][1]:
        accepted, reached = (statistics.median(ours[mode, way][part] for _, ours in rounds) for part in (0, 1))
        yield Figure(f"{JOBS} {way} reaching Slurm's queue in {mode} mode, a second", reached, theirs, "slurmrestd",
                     at_least=ways[way][0])
        if way.startswith("single"):
            yield Figure("The same, acknowledged durably", accepted, theirs, "slurmrestd", at_least=3)


def result() -> Iterator[Figure]:
    ours, theirs = [], []
    with slurm(runs_jobs=True) as cluster, gateway(cluster) as service:
        (script := cluster.folder / "true.sh").write_text("#!/bin/sh\n/bin/true\n")
        for _ in range(21):
            ours.append(seconds_taken(lambda: service.run("submit", "--wait", "--", "/bin/true")))
            theirs.append(seconds_taken(lambda: cluster.run("sbatch", "--wait", "--output=/dev/null", script)))
    yield Figure("Submit to known result for /bin/true, median seconds", statistics.median(ours),
                 statistics.median(theirs), "sbatch --wait", at_most=0.6)
