"""The account that both sides run as, their folders, and their processes."""
import atexit
import os
import pwd
import shutil
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
ACCOUNT = "gridgate-test"  # scripts/clusters makes it

Arguments = Sequence[str | Path]


def scratch_folder(owner: str = ACCOUNT) -> Path:
    """Under /var/tmp, since /tmp may be in memory, where a flush costs nothing.

    It is removed only at exit, because ext4 is slow to make files soon after many have been removed.
    """
    name = tempfile.mkdtemp(prefix="gg-", dir="/var/tmp")
    atexit.register(shutil.rmtree, name)
    os.chmod(name, 0o755)
    shutil.chown(name, owner)
    os.sync()  # what earlier rounds wrote must not be flushed on this one's time
    return Path(name)


def start(arguments: Arguments, environment: Mapping[str, str], account: str = ACCOUNT,
          output: int = subprocess.PIPE) -> "subprocess.Popen[str]":
    entry = pwd.getpwnam(account)
    return subprocess.Popen(arguments, env={"PATH": "/usr/sbin:/usr/bin:/bin", **environment}, cwd="/", text=True,
                            stdin=subprocess.DEVNULL, stdout=output, stderr=subprocess.STDOUT,
                            user=entry.pw_uid, group=entry.pw_gid, extra_groups=[])


def run(arguments: Arguments, environment: Mapping[str, str]) -> str:
    process = start(arguments, environment)
    output = process.communicate()[0]
    if process.returncode != 0:
        raise RuntimeError(f"{arguments[0]} failed: {output}")
    return output


def stop(process: "subprocess.Popen[str]") -> None:
    process.terminate()
    process.communicate()


def seconds_taken(action: Callable[[], object]) -> float:
    began = time.perf_counter()
    action()
    return time.perf_counter() - began


def wait_until(holds: Callable[[], bool], patience: float = 600, pause: float = 0.1) -> None:
    deadline = time.monotonic() + patience
    while not holds():
        if time.monotonic() > deadline:
            raise TimeoutError(f"{holds.__qualname__} did not come true in {patience} s")
        time.sleep(pause)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
