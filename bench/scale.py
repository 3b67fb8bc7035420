"""The service with a million unfinished jobs, and with five million that have ended."""
import contextlib
import random
import sqlite3
import threading
import time
from collections.abc import Iterator

from bench.figure import Figure
from bench.gateway import Gateway, gateway
from bench.load import load_by_curl
from bench.peers import slurm
from bench.places import seconds_taken, wait_until
from bench.submitting import create_sweep

MAX_SUBMITTED = 4500  # what one queue may have of the default; the other jobs wait in gridgate
FEW, SWEEP, MANY, ENDED = 10_000, 100_000, 1_000_000, 5_000_000


def latencies(service: Gateway, sweep: str, members: int) -> dict[str, float]:
    """The median milliseconds, for members of the sweep that wait in gridgate."""
    ids = [f"{sweep}_{each}" for each in random.sample(range(MAX_SUBMITTED + 1, members), 300)]
    return {"Status of one job": load_by_curl([service.status(each) for each in ids]).median_ms,
            "A page of 100": load_by_curl([service.rest("jobs?state=Pending&limit=100")] * 100).median_ms,
            "A cancel": load_by_curl([service.about("TerminateActivities", each) for each in ids]).median_ms}


def restart(service: Gateway) -> float:
    service.process.kill()
    service.process.communicate()
    return seconds_taken(service.start) + seconds_taken(lambda: service.jobs("limit=1"))


def longest_wait_during_cancel(service: Gateway, sweep: str) -> float:
    """In milliseconds, of requests that submit a job, and so wait for the disk too."""
    cancelling = threading.Thread(target=service.about("TerminateActivities", sweep).send)
    cancelling.start()
    waits = []
    while cancelling.is_alive():
        waits.append(seconds_taken(service.create.send))
        time.sleep(0.02)
    return 1000 * max(waits)


def copy_ended_sweep(service: Gateway, sweep: str, copies: int) -> None:
    """Straight into the store of a stopped service, since cancelling that many would take a quarter of an hour."""
    with contextlib.closing(sqlite3.connect(service.folder / "gridgate/state.db")) as store:
        store.executescript("PRAGMA synchronous = OFF; PRAGMA cache_size = -1000000")
        first, = store.execute("SELECT sequence FROM jobs WHERE id = ?", [sweep]).fetchone()
        for copy in range(1, copies + 1):
            store.execute(
                "INSERT INTO jobs SELECT sequence + :step, replace(id, :old, :new), sequence + :step, ended, shelf, "
                "owner, account, key, name, native, accepted, removable, rerun_of, first_run, is_old, "
                "json_set(replace(record, :old, :new), '$.Sequence', sequence + :step, '$.Revision', sequence + :step) "
                "FROM jobs WHERE sequence BETWEEN :first AND :first + :size",
                {"step": 2 * SWEEP * copy, "old": sweep, "new": f"{copy:016x}", "first": first, "size": SWEEP})
            store.commit()


def compared(ours: dict[str, float], usual: dict[str, float], among: str) -> Iterator[Figure]:
    for work, milliseconds in ours.items():
        yield Figure(f"{work} among {among}, median ms", milliseconds, usual[work], f"{FEW} unfinished", at_most=1.5)


def unfinished() -> Iterator[Figure]:
    with slurm() as cluster, gateway(cluster, f"limits.max_unfinished = {2 * MANY}") as service:
        first = service.submit(create_sweep(FEW))
        wait_until(lambda: cluster.queue_length() >= MAX_SUBMITTED)
        time.sleep(3)
        usual = latencies(service, first, FEW)
        sweeps = [service.submit(create_sweep(SWEEP)) for _ in range(MANY // SWEEP)]
        yield from compared(latencies(service, sweeps[-1], SWEEP), usual, f"{MANY} unfinished")

        assert service.rest("jobs").send().count(b'"ActivityID"') > MANY
        for kind in ("Queue", "Host"):
            service.info(kind).send()
        yield Figure("Peak resident MB, after accepting them and listing them all in one reply",
                     service.peak_megabytes(), 800, "the limit", at_most=1)
        yield Figure("Seconds from SIGKILL to serving again", restart(service), 5, "the limit", at_most=1)
        yield Figure(f"The longest wait of a submission while a sweep of {SWEEP} is cancelled, ms",
                     longest_wait_during_cancel(service, sweeps[0]), 100, "the limit", at_most=1)


def ended() -> Iterator[Figure]:
    with slurm() as cluster, gateway(cluster) as service:
        first = service.submit(create_sweep(FEW))
        wait_until(lambda: cluster.queue_length() >= MAX_SUBMITTED)

        def measure() -> tuple[dict[str, float], float]:
            time.sleep(3)
            return latencies(service, first, FEW), service.peak_megabytes()

        restart(service)
        usual, usual_megabytes = measure()
        cancelled = service.submit(create_sweep(SWEEP))
        service.about("TerminateActivities", cancelled).send()
        service.process.terminate()
        service.process.communicate()
        copy_ended_sweep(service, cancelled, ENDED // SWEEP - 1)
        yield Figure(f"Seconds to start with {ENDED} ended jobs", seconds_taken(service.start), 5, "the limit")
        ours, megabytes = measure()
        yield from compared(ours, usual, f"{ENDED} ended")
        yield Figure("Peak resident MB with them", megabytes, usual_megabytes, "none", at_most=1.5)
