"""Debian's ARC CE in front of a cluster, with its default settings.

Its package is unpacked and not installed, because installing it would start the server and add a test CA to
/etc/grid-security. The server sees the unpacked files laid over /usr, in a mount namespace of its own.
"""
import contextlib
import os
import signal
import subprocess
from collections.abc import Iterator
from pathlib import Path

from bench import places
from bench.credentials import USER, Credentials
from bench.peers import Slurm
from bench.site import ONE

UNPACKED = places.ROOT / "build/arc-ce"
DAEMONS = ("arex", "arex-ws")


def unpack() -> None:
    """With those of its dependencies that are not installed."""
    if (UNPACKED / "usr").exists():
        return
    (UNPACKED / "archives/partial").mkdir(parents=True, exist_ok=True)
    subprocess.run(["apt-get", "install", "-qq", "--download-only", "--no-install-recommends", "--reinstall",
                    "-o", f"Dir::Cache={UNPACKED}", "-o", "APT::Sandbox::User=root", "nordugrid-arc-arex"], check=True)
    for package in UNPACKED.glob("archives/*.deb"):
        subprocess.run(["dpkg-deb", "--extract", package, UNPACKED], check=True)


def configuration(folder: Path, url: str, credentials: Credentials) -> str:
    blocks: dict[str, dict[str, str | Path]] = {
        "common": {"hostname": "localhost", "x509_host_cert": credentials.host_certificate,
                   "x509_host_key": credentials.host_key, "x509_cert_dir": credentials.ca_dir},
        "authgroup:bench": {"subject": USER},
        "mapping": {"map_to_user": f"bench {ONE}:{ONE}"},
        "lrms": {"lrms": "slurm", "slurm_use_sacct": "no"},
        "arex": {**{f"{name}dir": folder / name for name in ("control", "session", "tmp")},
                 **{name: folder / name for name in ("logfile", "joblog", "helperlog")},
                 "pidfile": folder / "arex.pid"},
        "arex/ws": {"wsurl": url, "logfile": folder / "ws.log", "pidfile": folder / "arex-ws.pid"},
        "arex/ws/jobs": {"allowaccess": "bench"},
        "infosys": {"logfile": folder / "infosys.log"},
        "infosys/glue2": {}, "infosys/cluster": {}, "queue:batch": {},
    }
    return "".join(f"[{block}]\n" + "".join(f"{key} = {value}\n" for key, value in lines.items())
                   for block, lines in blocks.items())


def stop(pid_file: Path) -> None:
    pid = int(pid_file.read_text())
    os.kill(pid, signal.SIGTERM)
    places.wait_until(lambda: not Path(f"/proc/{pid}/exe").exists())


@contextlib.contextmanager
def arc_ce(cluster: Slurm, credentials: Credentials) -> Iterator[str]:
    """Gives its address."""
    port = places.free_port()
    url = f"https://localhost:{port}/arex"
    folder = places.scratch_folder("root")
    (folder / "tmp").mkdir()
    (folder / "tmp").chmod(0o1777)
    # Without this file it makes one in the background, which takes a core for many minutes.
    (folder / "control").mkdir()
    credentials.run("openssl", "genpkey", "-genparam", "-algorithm", "DH", "-pkeyopt", "group:ffdhe2048",
                    "-out", folder / "control/dhparam.pem")
    (folder / "arc.conf").write_text(configuration(folder, url, credentials))
    environment = {"PATH": "/usr/sbin:/usr/bin", "ARC_CONFIG": str(folder / "arc.conf"), **cluster.environment}
    with contextlib.ExitStack() as stack, open(folder / "start.log", "w") as log:
        for daemon in DAEMONS:
            subprocess.run(["unshare", "--mount", "sh", "-ec", 'mount -t overlay -o "lowerdir=$1:/usr" arc /usr; "$2"',
                            "sh", UNPACKED / "usr", f"/usr/share/arc/arc-{daemon}-start"],
                           env=environment, stdout=log, stderr=log, check=True)
            stack.callback(stop, folder / f"{daemon}.pid")
        places.wait_until(lambda: places.is_listening(port), 60)
        yield url


if __name__ == "__main__":
    unpack()
