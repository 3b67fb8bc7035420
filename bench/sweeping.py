"""How fast a parameter sweep's members reach the scheduler."""
import statistics
from collections.abc import Iterator

from bench.figure import Figure
from bench.gateway import CREATE_ACTIVITY, gateway
from bench.load import load
from bench.peers import slurm, slurmrestd
from bench.places import seconds_taken
from bench.submitting import CLIENTS, ROUNDS, trivial_script

MEMBERS = 10_000
ARRAYS = 10


def create_sweep(members: int) -> str:
    sweep = f"""<Sweep xmlns="http://schemas.ogf.org/jsdl/2009/03/sweep"><Assignment>
      <DocumentNode><Match>//*[local-name() = 'Argument']</Match></DocumentNode>
      <LoopInteger xmlns="http://schemas.ogf.org/jsdl/2009/03/sweep/functions" start="1" end="{members}"/>
    </Assignment></Sweep>"""
    return CREATE_ACTIVITY.replace("</Executable>", "</Executable><Argument>N</Argument>").replace(
        "</JobDescription>", "</JobDescription>" + sweep)


def rate_of_sweep() -> float:
    """From sending the request until gridgate has stored every member's id in Slurm."""
    with slurm() as cluster, gateway(cluster, f"limits.max_submitted = {2 * MEMBERS}") as service:
        seconds = seconds_taken(
            lambda: service.await_status(service.submit(create_sweep(MEMBERS)), f"{MEMBERS} Queued"))
        assert cluster.queue_length() == MEMBERS
        return MEMBERS / seconds


def rate_of_slurmrestd() -> float:
    with slurm() as cluster, slurmrestd(cluster) as rest:
        done = load(rest.submit, CLIENTS, seconds=600, most=MEMBERS)
        assert cluster.queue_length() >= MEMBERS
        return done.rate


def rate_of_bare_arrays() -> float:
    with slurm() as cluster:
        call = f"sbatch --quiet --array=1-{MEMBERS // ARRAYS} {trivial_script(cluster)}\n"
        seconds = seconds_taken(lambda: cluster.run("sh", "-c", call * ARRAYS))
        assert cluster.queue_length() == MEMBERS
        return MEMBERS / seconds


def sweep() -> Iterator[Figure]:
    rounds = [(rate_of_sweep(), rate_of_slurmrestd(), rate_of_bare_arrays()) for _ in range(ROUNDS)]
    ours, rest, bare = (statistics.median(each[side] for each in rounds) for side in range(3))
    yield Figure(f"A sweep of {MEMBERS} reaching Slurm's queue, a second", ours, rest, "slurmrestd's single jobs",
                 at_least=10)
    yield Figure("The same", ours, bare, f"{ARRAYS} bare sbatch --array calls, the ceiling")
