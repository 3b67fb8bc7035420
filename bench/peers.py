"""Slurm, and the programs that gridgate is measured against."""
import contextlib
import json
import os
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

from bench import places
from bench.request import Request

OLD_API, NEW_API = "v0.0.38", "v0.0.44"  # slurmrestd's in Slurm 22.05, and in 26.05


class Slurm:
    def __init__(self, folder: Path):
        self.folder = folder
        self.environment = {"SLURM_CONF": f"{folder}/slurm/slurm.conf"}

    def run(self, *arguments: str | Path) -> str:
        return places.run(arguments, self.environment)

    def count_commands(self) -> Path:
        """A file that gets a line for each command that is run from the folder "bin"."""
        tally = self.folder / "commands"
        (shims := self.folder / "bin").mkdir()
        for name in ("sbatch", "squeue", "sinfo", "scontrol", "scancel", "sacct", "sstat"):
            (shims / name).write_text(f'#!/bin/sh\necho {name} >>{tally}\nexec {shutil.which(name)} "$@"\n')
            (shims / name).chmod(0o755)
        return tally

    def queue_length(self) -> int:
        return len(self.run("squeue", "--noheader", "--array", "--format=%i").split())

    def jobs_taken(self) -> int:
        """With those that have ended in the last minutes."""
        return len(self.run("squeue", "--noheader", "--array", "--states=all", "--format=%i").split())


@contextlib.contextmanager
def slurm(nodes: int = 2, runs_jobs: bool = False, all_answer: bool = False) -> Iterator[Slurm]:
    """A new cluster. Unless it `runs_jobs`, they only wait, and so take no processor from what is being measured."""
    script = places.ROOT / "scripts/clusters/slurm.sh"
    folder = places.scratch_folder()
    key = folder / "jwt.key"
    key.write_bytes(os.urandom(32))
    key.chmod(0o600)
    shutil.chown(key, places.ACCOUNT)
    more = f"AuthAltTypes=auth/jwt\nAuthAltParameters=jwt_key={key}\nMaxJobCount=200000"
    environment = {**os.environ, "SLURM_EXTRA_CONF": more, "SIM_ANSWERS": "yes" if all_answer else ""}
    subprocess.run([script, "start", folder / "slurm", str(nodes)], env=environment, capture_output=True, check=True)
    try:
        cluster = Slurm(folder)
        if not runs_jobs:
            cluster.run("scontrol", "update", "PartitionName=batch", "State=DOWN")
        yield cluster
    finally:
        subprocess.run([script, "stop", folder / "slurm"], check=True)


class Rest:
    def __init__(self, port: int, version: str, token: str):
        url = f"http://127.0.0.1:{port}/slurm/{version}"
        headers = {"X-SLURM-USER-NAME": places.ACCOUNT, "X-SLURM-USER-TOKEN": token}
        script = "#!/bin/sh\n/bin/true NUMBER\n"
        job: dict[str, object] = {"name": "bench", "current_working_directory": str(places.scratch_folder())}
        body: dict[str, object] = {"job": job}
        if version == OLD_API:
            body["script"], job["environment"] = script, {"PATH": "/usr/bin:/bin"}
        else:
            job["script"], job["environment"] = script, ["PATH=/usr/bin:/bin"]
        self.nodes = Request(f"{url}/nodes", headers)
        self.submit = Request(f"{url}/job/submit", {**headers, "Content-Type": "application/json"}, json.dumps(body))


@contextlib.contextmanager
def server(arguments: places.Arguments, port: int, environment: dict[str, str], account: str) -> Iterator[None]:
    process = places.start(arguments, environment, account, subprocess.DEVNULL)
    try:
        places.wait_until(lambda: places.is_listening(port), 30)
        yield
    finally:
        places.stop(process)


@contextlib.contextmanager
def slurmrestd(cluster: Slurm) -> Iterator[Rest]:
    port = places.free_port()
    version = OLD_API if " 22." in cluster.run("sinfo", "--version") else NEW_API
    plugins = ["-s", f"openapi/{version}"] if version == OLD_API else ["-s", "slurmctld", "-d", version]
    command = ["slurmrestd", "-a", "rest_auth/jwt", *plugins, f"127.0.0.1:{port}"]
    # It will not run as the cluster's operator.
    with server(command, port, {**cluster.environment, "SLURM_JWT": "daemon"}, "slurm"):
        yield Rest(port, version, cluster.run("scontrol", "token").strip().partition("=")[2])


@contextlib.contextmanager
def nginx(content: bytes, sendfile: str) -> Iterator[Request]:
    port = places.free_port()
    folder = places.scratch_folder()
    (folder / "reply.xml").write_bytes(content)
    spools = "".join(f"{kind}_temp_path spool; " for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    (folder / "nginx.conf").write_text(
        "daemon off; worker_processes auto; pid pid; events {}\n"
        f"http {{ {spools} access_log off; sendfile {sendfile}; output_buffers 1 1m;\n"
        f"server {{ listen 127.0.0.1:{port}; root .; }} }}\n")
    with server(["nginx", "-p", folder, "-c", "nginx.conf", "-e", "stderr"], port, {}, places.ACCOUNT):
        yield Request(f"http://127.0.0.1:{port}/reply.xml", {})
