"""Two gateways on PostgreSQL: how soon the standby serves, and what the database costs."""
import contextlib
import signal
import statistics
import subprocess
import time
from collections.abc import Iterator

from bench import places
from bench.figure import Figure
from bench.gateway import Gateway, gateway
from bench.load import load
from bench.peers import Slurm, slurm
from bench.submitting import CLIENTS, JOBS, ROUNDS, batch_of

UNFINISHED = 100_000


@contextlib.contextmanager
def postgres() -> Iterator[str]:
    """A new server with its default settings. Gives the settings of a gateway that uses it."""
    script = places.ROOT / "scripts/clusters/postgres.sh"
    folder = places.scratch_folder()
    exports = subprocess.check_output([script, "start", folder / "postgres"], text=True)
    given = dict(line.removeprefix("export PG").split("=") for line in exports.splitlines())
    try:
        yield ('database = "postgresql://{USER}:{PASSWORD}@{HOST}:{PORT}/postgres"\n'.format(**given)
               + f'jobs_dir = "{folder}/jobs"\n')
    finally:
        subprocess.run([script, "stop", folder / "postgres"], check=True)


def beside(cluster: Slurm) -> Slurm:
    """The same cluster, with another folder for a gateway's own files."""
    other = Slurm(places.scratch_folder())
    other.environment = cluster.environment
    return other


def seconds_until_serving(standby: Gateway) -> float:
    def serves() -> bool:
        with contextlib.suppress(OSError):
            return bool(standby.create.send())
        return False

    return places.seconds_taken(lambda: places.wait_until(serves, pause=0.02))


def takeover() -> Iterator[Figure]:
    with slurm() as cluster, postgres() as shared, gateway(cluster, shared) as first, \
            gateway(beside(cluster), shared) as second:
        for _ in range(UNFINISHED // JOBS):
            first.rest("jobs", batch_of(JOBS)).send()
        time.sleep(10)
        first.process.kill()
        yield Figure(f"Seconds from killing the leader until the standby accepts a job, with {UNFINISHED} unfinished",
                     seconds_until_serving(second), 5, "the limit", at_most=1)
        first.process.communicate()
        first.start()
        time.sleep(5)
        second.process.send_signal(signal.SIGSTOP)
        try:
            yield Figure("The same from freezing it", seconds_until_serving(first), 20, "the limit", at_most=1)
        finally:
            second.process.send_signal(signal.SIGCONT)


def rate_of_acceptance(settings: str) -> float:
    with slurm(runs_jobs=True) as cluster, gateway(cluster, f"{settings}limits.max_submitted = {2 * JOBS}") as service:
        return load(service.create, CLIENTS, 600, JOBS).rate


def acceptance() -> Iterator[Figure]:
    ours, theirs = [], []
    for _ in range(ROUNDS):
        with postgres() as shared:
            ours.append(rate_of_acceptance(shared))
        theirs.append(rate_of_acceptance(""))
    yield Figure(f"{JOBS} single jobs from {CLIENTS} clients acknowledged on PostgreSQL while jobs run, a second",
                 statistics.median(ours), statistics.median(theirs), "SQLite", at_least=0.5)
