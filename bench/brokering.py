"""ARC's REST interface, beside a real ARC CE, with the same client and proxy."""
import contextlib
import dataclasses
import json
import statistics
from collections.abc import Iterator

from bench.arc_ce import arc_ce
from bench.credentials import Credentials
from bench.curl import send_all
from bench.figure import Figure
from bench.peers import slurm
from bench.places import seconds_taken, wait_until
from bench.request import Request
from bench.site import grid_site
from bench.submitting import ROUNDS

CLIENTS = 8
HEADERS = {"Accept": "application/json"}


class Broker:
    def __init__(self, url: str, credentials: Credentials):
        self.jobs, self.credentials = f"{url}/rest/1.0/jobs", credentials

    def new(self, number: int) -> Request:
        return Request(f"{self.jobs}?action=new", HEADERS,
                       f'&(executable="/bin/echo")(arguments="{number}")(stdout="out")(queue="batch")'
                       '(outputfiles=("out" ""))', self.credentials)

    def send(self, request: Request) -> str:
        return send_all([dataclasses.replace(request, credentials=self.credentials)])

    def rate(self, jobs: int) -> float:
        replies: list[str] = []
        requests = [self.new(number) for number in range(jobs)]
        seconds = seconds_taken(lambda: replies.append(send_all(requests, CLIENTS)))
        assert replies[0].count('"ACCEPTING"') == jobs, replies[0][:1000]
        return jobs / seconds

    def run(self, number: int) -> None:
        entries = json.loads(self.send(self.new(number)))["job"]
        id = (entries[0] if isinstance(entries, list) else entries)["id"]  # ARC 6 writes a lone entry as an object
        status = Request(f"{self.jobs}?action=status", {**HEADERS, "Content-Type": "application/json"},
                         json.dumps({"job": [{"id": id}]}))
        wait_until(lambda: '"FINISHED"' in self.send(status), pause=0.05)
        assert self.send(Request(f"{self.jobs}/{id}/session/out", {})) == f"{number}\n"


@contextlib.contextmanager
def broker(server: str, credentials: Credentials) -> Iterator[Broker]:
    with slurm(runs_jobs=True) as cluster:
        if server == "gridgate":
            with grid_site(cluster, credentials) as caller:
                yield Broker(f"{caller.url}arex", credentials)
        else:
            with arc_ce(cluster, credentials) as url:
                yield Broker(url, credentials)


def arc() -> Iterator[Figure]:
    credentials = Credentials()

    def rate(server: str, jobs: int) -> float:
        with broker(server, credentials) as client:
            return client.rate(jobs)

    def seconds_to_result(server: str, jobs: int) -> float:
        with broker(server, credentials) as client:
            return statistics.median(seconds_taken(lambda: client.run(number)) for number in range(jobs))

    ours, theirs = zip(*((rate("gridgate", 5000), rate("arc", 500)) for _ in range(ROUNDS)))
    yield Figure(f"Jobs accepted at /arex from {CLIENTS} clients with a proxy, a second", statistics.median(ours),
                 statistics.median(theirs), "ARC CE", at_least=10)
    yield Figure("From submitting a short job there until its output is fetched, median seconds",
                 seconds_to_result("gridgate", 21), seconds_to_result("arc", 3), "ARC CE", at_most=1 / 30)
