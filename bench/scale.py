"""The service with many unfinished jobs."""
from collections.abc import Iterator

from bench.figure import Figure
from bench.gateway import Gateway, gateway
from bench.load import load
from bench.peers import slurm
from bench.places import seconds_taken, wait_until

MAX_SUBMITTED = 4500  # what one queue may have of the default; the other jobs wait in gridgate


def count_by_pages(service: Gateway) -> int:
    activities: set[str] = set()
    page = {"Cursor": "", "More": True}
    while page["More"]:
        page = (reply := service.jobs(f"changedsince={page['Cursor']}"))
        activities.update(job["ActivityID"] for job in reply["JobInfo"])
    return len(activities)


def scale() -> Iterator[Figure]:
    few, many = 10_000, 100_000
    with slurm() as cluster, gateway(cluster) as service:
        status = service.status(service.run("submit", "--", "/bin/true").strip())
        load(service.create, 32, seconds=600, most=few)
        wait_until(lambda: cluster.queue_length() >= MAX_SUBMITTED)
        with_few = load(status, 1).median_ms
        load(service.create, 32, seconds=600, most=many - few)
        with_many = load(status, 1).median_ms
        yield Figure(f"Status of one job among {many}, median ms", with_many, with_few, f"{few} jobs", at_most=1.5)

        assert count_by_pages(service) >= many
        for kind in ("Job", "Queue", "Host"):
            service.info(kind).send()
        yield Figure("Peak resident MB, after one client lists them all by pages and then in one reply",
                     service.peak_megabytes(), 300, "the limit", at_most=1)

        def restart() -> None:
            service.process.kill()
            service.process.communicate()
            service.start()
            assert b'state="Pending"' in status.send()

        yield Figure("Seconds from SIGKILL to serving again", seconds_taken(restart), 5, "the limit", at_most=1)
