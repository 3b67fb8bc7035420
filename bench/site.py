"""A gridgated in site mode: with TLS and a proxy, or with two users and a jobs_dir that hangs or slows on demand."""
import base64
import contextlib
import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from bench import places
from bench.credentials import USER, Credentials
from bench.gateway import Caller, copy_programs, gateway, start_service
from bench.peers import Slurm

ONE, TWO = "gridgate-one", "gridgate-two"  # scripts/make-test-accounts makes them
PASSWORD = "a password"
MODES = ("personal", "site")


class Share:
    def __init__(self, folder: Path):
        for name in ("backing", "bare", "jobs"):
            (folder / name).mkdir()
        self.server = subprocess.Popen(
            [sys.executable, places.ROOT / "tests/stress/bad_days/share_server.py", folder / "backing",
             folder / "bare", folder / "jobs"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        self.fail()

    def fail(self, **fault: object) -> None:
        """share_server.py lists the arguments. With none, the share works again."""
        assert self.server.stdout
        print(json.dumps(fault), file=self.server.stdin, flush=True)
        self.server.stdout.readline()


def configure(gridmap: str, settings: str, backend: str = "slurm") -> Path:
    """Gives the configuration's path, in a new folder that has the programs too."""
    folder = places.scratch_folder("root")  # or root would not trust the configuration
    copy_programs(folder / "programs")
    (folder / "grid-mapfile").write_text(gridmap)
    (config := folder / "gridgate.toml").write_text(f"""
        backend = "{backend}"
        service_user = "gridgate-service"
        operator_user = "{places.ACCOUNT}"
        state_dir = "state"
        jobs_dir = "jobs"
        log.file = "state/log"
        auth.gridmap = "grid-mapfile"
        {settings}""")
    return config


@contextlib.contextmanager
def grid_site(cluster: Slurm, credentials: Credentials, settings: str = "", backend: str = "slurm") -> Iterator[Caller]:
    config = configure(f'"{USER}" {ONE}\n', f"""
        tls.certificate = "{credentials.host_certificate}"
        tls.key = "{credentials.host_key}"
        tls.ca_dir = "{credentials.ca_dir}"
        {settings}""", backend)
    url = f"https://127.0.0.1:{places.free_port()}/"
    process = start_service(config.parent / "programs", config, url, cluster.environment, "root")
    try:
        yield Caller(url, "", credentials)
    finally:
        places.stop(process)


def in_mode(mode: str, cluster: Slurm, settings: str = "",
            backend: str = "slurm") -> contextlib.AbstractContextManager[Caller]:
    if mode == "personal":
        return gateway(cluster, settings, backend)
    return grid_site(cluster, Credentials(), settings, backend)


@contextlib.contextmanager
def site(cluster: Slurm, settings: str = "") -> Iterator[tuple[Share, Caller, Caller]]:
    config = configure(f"user:{ONE} {ONE}\nuser:{TWO} {TWO}\n", f'auth.passwords = "passwords"\n{settings}')
    folder = config.parent
    (folder / "passwords").touch(0o600)
    for name in (ONE, TWO):
        subprocess.run([folder / "programs/gridgated", "--config", config, "--set-password", name], input=PASSWORD,
                       text=True, capture_output=True, check=True)

    url = f"http://127.0.0.1:{places.free_port()}/"
    one, two = (Caller(url, "Basic " + base64.b64encode(f"{name}:{PASSWORD}".encode()).decode()) for name in (ONE, TWO))
    with contextlib.ExitStack() as stack:
        share = Share(folder)
        stack.callback(share.server.communicate)
        stack.callback(places.stop, start_service(folder / "programs", config, url, cluster.environment, "root"))
        stack.callback(share.fail)
        yield share, one, two
