"""The optimised gridgated in front of a cluster, with its default settings, and the requests that are made of it."""
import contextlib
import json
import re
import shutil
import subprocess
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from bench import places
from bench.credentials import Credentials
from bench.peers import Slurm
from bench.request import Request

CREATE_ACTIVITY = """<CreateActivity xmlns="http://schemas.ggf.org/bes/2006/08/bes-factory"><ActivityDocument>
<JobDefinition xmlns="http://schemas.ggf.org/jsdl/2005/11/jsdl"><JobDescription>
  <JobIdentification><JobName>bench</JobName></JobIdentification>
  <Application><POSIXApplication xmlns="http://schemas.ggf.org/jsdl/2005/11/jsdl-posix">
    <Executable>/bin/true</Executable><Argument>NUMBER</Argument>
  </POSIXApplication></Application>
</JobDescription></JobDefinition></ActivityDocument></CreateActivity>"""


def copy_programs(folder: Path) -> None:
    """The accounts may not be able to reach the checkout."""
    folder.mkdir(exist_ok=True)
    for name in ("gridgate", "gridgated", "gridgate-runner", "gridgate-transfer"):
        shutil.copy(places.ROOT / "build" / name, folder)


def start_service(programs: Path, config: Path, url: str, environment: Mapping[str, str],
                  account: str = places.ACCOUNT) -> "subprocess.Popen[str]":
    process = places.start([programs / "gridgated", "--config", config, "--listen", url.split("/")[2]], environment,
                           account)
    assert process.stdout
    if not (line := process.stdout.readline()).startswith("listening on"):
        raise RuntimeError(line)
    return process


class Caller:
    def __init__(self, url: str, authorization: str, credentials: Credentials | None = None):
        self.url, self.credentials = url, credentials
        self.headers = {"Authorization": authorization} if authorization else {}
        self.create = self.soap(CREATE_ACTIVITY)

    def soap(self, body: str) -> Request:
        envelope = f'<Envelope xmlns="http://schemas.xmlsoap.org/soap/envelope/"><Body>{body}</Body></Envelope>'
        headers = {**self.headers, "Content-Type": "text/xml; charset=utf-8"}
        return Request(self.url, headers, envelope, self.credentials)

    def rest(self, path: str, value: object = None) -> Request:
        return Request(f"{self.url}v1/{path}", {**self.headers, "Content-Type": "application/json"},
                       json.dumps(value) if value else "", self.credentials)

    def info(self, kind: str) -> Request:
        return self.soap(f'<Get{kind}Info xmlns="urn:gridgate:info:1"/>')

    def submit(self, body: str) -> str:
        return str(re.findall(r"/activities/(\w+)", self.soap(body).send().decode())[0])

    def about(self, operation: str, *activities: str) -> Request:
        names = "".join('<ActivityIdentifier><Address xmlns="http://www.w3.org/2005/08/addressing">'
                        f"{self.url}activities/{each}</Address></ActivityIdentifier>" for each in activities)
        return self.soap(f'<{operation} xmlns="http://schemas.ggf.org/bes/2006/08/bes-factory">{names}</{operation}>')

    def status(self, activity: str) -> Request:
        return self.about("GetActivityStatuses", activity)

    def await_status(self, activity: str, words: str) -> None:
        places.wait_until(lambda: words.encode() in self.status(activity).send(), pause=0.01)

    def jobs(self, query: str) -> Any:
        return json.loads(self.rest(f"jobs?{query}").send())

    def await_none(self, *states: str) -> None:
        query = "".join(f"state={each}&" for each in states) + "limit=1"
        places.wait_until(lambda: not self.jobs(query)["JobInfo"], pause=0.05)


class Gateway(Caller):
    """A personal service, and its owner."""

    def __init__(self, cluster: Slurm, settings: str, backend: str):
        self.folder = cluster.folder
        self.environment = {**cluster.environment, "XDG_STATE_HOME": str(self.folder)}
        copy_programs(self.folder / "programs")
        (self.folder / "gridgate.toml").write_text(f'backend = "{backend}"\nlog.file = "log"\n{settings}')
        self.url = f"http://127.0.0.1:{places.free_port()}/"
        self.start()
        super().__init__(self.url, "Bearer " + (self.folder / "gridgate/token").read_text().strip())

    def start(self) -> None:
        self.process = start_service(self.folder / "programs", self.folder / "gridgate.toml", self.url,
                                     self.environment)

    def run(self, *arguments: str) -> str:
        return places.run([self.folder / "programs/gridgate", *arguments], self.environment)

    def peak_megabytes(self) -> float:
        return int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{self.process.pid}/status").read_text())[0]) * 1024 / 1e6


@contextlib.contextmanager
def gateway(cluster: Slurm, settings: str = "", backend: str = "slurm") -> Iterator[Gateway]:
    started = Gateway(cluster, settings, backend)
    try:
        yield started
    finally:
        places.stop(started.process)
