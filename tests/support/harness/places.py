"""Where things are, and who runs the service."""
import contextlib
import itertools
import os
import pwd
import shutil
import socket
import tempfile
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[3]
BUILD = ROOT / os.environ.get("GRIDGATE_BUILD", "build/test")

# Other projects' schemas and documents, which are not part of this repository.
REFERENCE = (ROOT.parent / "shared").resolve()
needs_reference = pytest.mark.skipif(not REFERENCE.is_dir(), reason="the third-party reference files are not here")

# Schedulers refuse root's jobs, and the kernel spares root some limits. scripts/test makes this account.
ACCOUNT = pwd.getpwnam("gridgate-test") if os.geteuid() == 0 else pwd.getpwuid(os.geteuid())
AS_ACCOUNT = {"user": ACCOUNT.pw_uid, "group": ACCOUNT.pw_gid, "extra_groups": []} if os.geteuid() == 0 else {}


def as_account(*command):
    """A command that runs as the account. With AS_ACCOUNT, Python must fork all of pytest, which costs much more."""
    switch = ["/usr/bin/setpriv", f"--reuid={ACCOUNT.pw_uid}", f"--regid={ACCOUNT.pw_gid}", "--clear-groups"]
    return [*(switch if AS_ACCOUNT else []), *command]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        return taken.getsockname()[1]


_steady_ports = itertools.count()


def steady_port():
    """For a server that restarts. It lies below the ephemeral ports, so no other test takes it meanwhile."""
    worker = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0")[2:])
    while True:
        port = 30000 + 100 * worker + next(_steady_ports) % 100
        with contextlib.suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port


def scratch_folder(inside=None):
    """A new folder with a short path that belongs to the account."""
    folder = Path(tempfile.mkdtemp(prefix="gg-", dir=inside))
    folder.chmod(0o755)
    os.chown(folder, ACCOUNT.pw_uid, ACCOUNT.pw_gid)
    return folder


def remove_folder(folder):
    shutil.rmtree(folder, ignore_errors=True)
