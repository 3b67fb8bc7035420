"""The optimised gridgated in front of a cluster, with its default settings, and the requests that are made of it."""
import contextlib
import json
import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from bench import places
from bench.load import Request
from bench.peers import Slurm

CREATE_ACTIVITY = """<CreateActivity xmlns="http://schemas.ggf.org/bes/2006/08/bes-factory"><ActivityDocument>
<JobDefinition xmlns="http://schemas.ggf.org/jsdl/2005/11/jsdl"><JobDescription>
  <JobIdentification><JobName>bench</JobName></JobIdentification>
  <Application><POSIXApplication xmlns="http://schemas.ggf.org/jsdl/2005/11/jsdl-posix">
    <Executable>/bin/true</Executable>
  </POSIXApplication></Application>
</JobDescription></JobDefinition></ActivityDocument></CreateActivity>"""


class Gateway:
    def __init__(self, cluster: Slurm, settings: str):
        self.folder = cluster.folder
        self.environment = {**cluster.environment, "XDG_STATE_HOME": str(self.folder)}
        for name in ("gridgated", "gridgate"):  # the account may not be able to reach the checkout
            shutil.copy(places.ROOT / "build" / name, self.folder / f"{name}.bin")
        (self.folder / "gridgate.toml").write_text(f'backend = "slurm"\nlog.file = "log"\n{settings}')
        self.url = f"http://127.0.0.1:{places.free_port()}/"
        self.start()
        self.headers = {"Authorization": "Bearer " + (self.folder / "gridgate/token").read_text().strip()}
        self.create = self.soap(CREATE_ACTIVITY)

    def start(self) -> None:
        self.process = places.start([self.folder / "gridgated.bin", "--config", self.folder / "gridgate.toml",
                                     "--listen", self.url.split("/")[2]], self.environment)
        assert self.process.stdout
        if not (line := self.process.stdout.readline()).startswith("listening on"):
            raise RuntimeError(line)

    def run(self, *arguments: str) -> str:
        return places.run([self.folder / "gridgate.bin", *arguments], self.environment)

    def soap(self, body: str) -> Request:
        envelope = f'<Envelope xmlns="http://schemas.xmlsoap.org/soap/envelope/"><Body>{body}</Body></Envelope>'
        return Request(self.url, {**self.headers, "Content-Type": "text/xml; charset=utf-8"}, envelope)

    def info(self, kind: str) -> Request:
        return self.soap(f'<Get{kind}Info xmlns="urn:gridgate:info:1"/>')

    def status(self, activity: str) -> Request:
        return self.soap('<GetActivityStatuses xmlns="http://schemas.ggf.org/bes/2006/08/bes-factory">'
                         '<ActivityIdentifier><Address xmlns="http://www.w3.org/2005/08/addressing">'
                         f"{self.url}activities/{activity}</Address></ActivityIdentifier></GetActivityStatuses>")

    def jobs(self, query: str) -> Any:
        return json.loads(Request(f"{self.url}v1/jobs?{query}", self.headers).send())

    def peak_megabytes(self) -> float:
        return int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{self.process.pid}/status").read_text())[0]) * 1024 / 1e6


@contextlib.contextmanager
def gateway(cluster: Slurm, settings: str = "") -> Iterator[Gateway]:
    started = Gateway(cluster, settings)
    try:
        yield started
    finally:
        places.stop(started.process)
