"""What listeners to the stream of events cost, and how soon they hear of a change."""
import contextlib
import json
import re
import resource
import selectors
import socket
import statistics
import time
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlsplit

from bench.figure import Figure
from bench.gateway import Gateway, gateway
from bench.load import load
from bench.peers import slurm
from bench.request import Request

LISTENERS = 5000
CLIENTS = 32
ROUNDS = 9


def listen(service: Gateway, query: str) -> socket.socket:
    address = urlsplit(service.url)
    connection = socket.create_connection((address.hostname, address.port or 0))
    connection.sendall(f"GET /v1/events?{query} HTTP/1.1\r\nHost: {address.netloc}\r\n"
                       f"Authorization: {service.headers['Authorization']}\r\n\r\n".encode())
    opening = b""
    while b"id: " not in opening:
        opening += connection.recv(4096)
    return connection


def threads(service: Gateway) -> int:
    return int(re.findall(r"Threads:\s*(\d+)", Path(f"/proc/{service.process.pid}/status").read_text())[0])


def milliseconds_until_heard(service: Gateway, labels: dict[str, str], listeners: list[socket.socket]) -> float:
    """From before a job is sent, so with its flush to disk, until the last of the listeners has an event about it."""
    job = json.dumps({"Executable": "/bin/true", "Inputs": [{"Name": "never"}], "Labels": labels})
    request = Request(f"{service.url}v1/jobs", {**service.headers, "Content-Type": "application/json"}, job)
    with selectors.DefaultSelector() as selector:
        for listener in listeners:
            selector.register(listener, selectors.EVENT_READ, listener)
        time.sleep(0.5)  # until the last job's events are all out
        heard: set[int] = set()
        began = time.perf_counter()
        activity = json.loads(request.send())["ActivityID"].encode()
        while len(heard) < len(listeners):
            heard.update(key.fd for key, _ in selector.select() if activity in key.data.recv(65536))
        return (time.perf_counter() - began) * 1000


@contextlib.contextmanager
def crowd_of(service: Gateway, count: int) -> Iterator[list[socket.socket]]:
    """All may see every job, so each change meets every filter. Each wants the jobs for all, and those for itself."""
    with contextlib.ExitStack() as stack:
        yield [stack.enter_context(listen(service, f"label=to=all&label=to={number}")) for number in range(count)]


def rates_beside(count: int) -> tuple[float, float]:
    with slurm() as cluster, gateway(cluster) as service:
        status = service.status(service.run("submit", "--", "/bin/true").strip())
        with crowd_of(service, count):
            return load(status, CLIENTS, seconds=4).rate, load(service.create, CLIENTS, seconds=4).rate


def listeners() -> Iterator[Figure]:
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    with slurm() as cluster, gateway(cluster) as service:
        with crowd_of(service, 1):
            threads_before, memory_before = threads(service), service.peak_megabytes()
        with crowd_of(service, LISTENERS) as crowd:
            yield Figure(f"Threads with {LISTENERS} listeners", threads(service), threads_before, "one listener",
                         at_most=1.1)
            yield Figure("Memory with them, in MB", service.peak_megabytes(), memory_before, "one listener")
            for_one = [milliseconds_until_heard(service, {"to": str(each)}, [crowd[each]]) for each in range(ROUNDS)]
            for_all = [milliseconds_until_heard(service, {"to": "all"}, crowd) for _ in range(ROUNDS)]
    yield Figure("From sending a job until the one listener that wants it has heard, slowest ms", max(for_one), 100,
                 "the limit", at_most=1)
    yield Figure(f"The same until all {LISTENERS} have, median ms", statistics.median(for_all), 100, "the limit",
                 at_most=1)
    rounds = [(rates_beside(LISTENERS), rates_beside(0)) for _ in range(3)]
    for kind, work in enumerate(("Status requests", "CreateActivity")):
        ours, theirs = (statistics.median(each[side][kind] for each in rounds) for side in range(2))
        yield Figure(f"{work} beside them, a second", ours, theirs, "no listeners", at_least=0.9)
