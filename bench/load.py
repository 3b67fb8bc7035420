"""HTTP requests: one at a time, or as fast as wrk can make them."""
import dataclasses
import json
import subprocess
import urllib.request
from collections.abc import Mapping

from bench.places import ROOT


@dataclasses.dataclass
class Request:
    url: str
    headers: Mapping[str, str]
    body: str = ""  # a GET if there is none

    def send(self) -> bytes:
        request = urllib.request.Request(self.url, self.body.encode() or None, dict(self.headers))
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as reply:
            return bytes(reply.read())


@dataclasses.dataclass
class Load:
    replies: int
    seconds: float
    median_ms: float
    slowest_ms: float

    @property
    def rate(self) -> float:
        return self.replies / self.seconds


def load(request: Request, clients: int, seconds: int = 10, most: int = 0) -> Load:
    """Ends after `most` replies, if that is given and comes first. Any reply but a success is an error."""
    headers = [f"--header={name}: {value}" for name, value in request.headers.items()]
    output = subprocess.check_output(
        ["wrk", "--threads=1", f"--connections={clients}", f"--duration={seconds}", "--timeout=60", *headers,
         f"--script={ROOT}/bench/load.lua", request.url, "--", request.body, str(most)], text=True)
    summary = json.loads(output.splitlines()[-1])
    if summary.pop("failures") or not summary["replies"]:
        raise RuntimeError(f"requests to {request.url} failed:\n{output}")
    return Load(**summary)
