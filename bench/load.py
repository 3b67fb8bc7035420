"""HTTP requests, as fast as they can be made."""
import dataclasses
import json
import statistics
import subprocess
import time
import uuid
from collections.abc import Sequence

from bench.curl import send_all
from bench.places import ROOT
from bench.request import Request


@dataclasses.dataclass
class Load:
    replies: int
    seconds: float
    median_ms: float
    slowest_ms: float

    @property
    def rate(self) -> float:
        return self.replies / self.seconds


def load_by_curl(requests: Sequence[Request], clients: int = 1) -> Load:
    began = time.perf_counter()
    times = [1000 * float(each) for each in send_all(requests, clients, gives_times=True).split()]
    return Load(len(times), time.perf_counter() - began, statistics.median(times), max(times))


def load(request: Request, clients: int, seconds: int = 10, most: int = 0) -> Load:
    """Ends after `most` replies, if that is given and comes first. Any reply but a success is an error.

    wrk cannot show a proxy, so curl makes a request that has one. That needs `most`.
    """
    if request.credentials:
        return load_by_curl([dataclasses.replace(request, body=request.body.replace("NUMBER", str(number)),
                                                 headers={**request.headers, "Idempotency-Key": uuid.uuid4().hex})
                             for number in range(most)], clients)
    headers = [f"--header={name}: {value}" for name, value in request.headers.items()]
    output = subprocess.check_output(
        ["wrk", "--threads=1", f"--connections={clients}", f"--duration={seconds}", "--timeout=60", *headers,
         f"--script={ROOT}/bench/load.lua", request.url, "--", request.body, str(most)], text=True)
    summary = json.loads(output.splitlines()[-1])
    if summary.pop("failures") or not summary["replies"]:
        raise RuntimeError(f"requests to {request.url} failed:\n{output}")
    return Load(**summary)
