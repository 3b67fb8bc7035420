"""Whether the cost of dependencies grows only with their number."""
import json
from collections.abc import Callable, Iterator

from bench.figure import Figure
from bench.gateway import gateway
from bench.peers import slurm
from bench.places import seconds_taken, wait_until
from bench.request import Request

FEW, MANY = 1000, 10_000

# For the job at a place among so many, the places of those that it depends on.
Shape = Callable[[int, int], range]
SHAPES: dict[str, Shape] = {
    "in a chain": lambda place, _: range(place - 1, place),
    "waiting on one": lambda *_: range(1),
    "that one waits on": lambda place, count: range(1, count) if place == count else range(1),
}


def seconds_for_each(shape: Shape, count: int) -> float:
    """To accept the jobs, and to end them all after the first is cancelled. None runs, so the time is gridgate's."""
    jobs: list[dict[str, object]] = [{"Executable": "/bin/true", "Hold": True}]
    for place in range(1, count + 1):
        earlier = [f"#{each}" for each in shape(place, count)]
        jobs.append({"Executable": "/bin/true", "AfterAny" if len(earlier) > 1 else "After": earlier, "Hold": True})
    with slurm() as cluster, gateway(cluster) as service:
        def post(route: str, body: object) -> bytes:
            headers = {**service.headers, "Content-Type": "application/json"}
            return Request(f"{service.url}v1/{route}", headers, json.dumps(body)).send()

        def live() -> None:
            ids = [each["ActivityID"] for each in json.loads(post("jobs", {"Jobs": jobs}))["JobInfo"]]
            post(f"jobs/{ids[0]}/cancel", {})
            wait_until(lambda: "Outcome" in service.jobs(f"name={ids[-2]}")["JobInfo"][0], pause=0.01)

        return seconds_taken(live) / count


def dependencies() -> Iterator[Figure]:
    for name, shape in SHAPES.items():
        yield Figure(f"Milliseconds for each of {MANY} jobs {name}", 1000 * seconds_for_each(shape, MANY - 1),
                     1000 * seconds_for_each(shape, FEW - 1), f"{FEW} jobs", at_most=1.5)
