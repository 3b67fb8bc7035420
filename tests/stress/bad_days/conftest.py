import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from clusters.real import require_root
from harness.places import ACCOUNT, remove_folder, scratch_folder
from site_mode.conftest import issuer, new_site, pki  # noqa: F401
from slurm.conftest import slurm  # noqa: F401


class Share:
    """A mounted folder for jobs_dir. `backing` has its files, whatever the fault is.

    `bare` stands for the mount point beneath the share, which anyone may write.
    """

    def __init__(self, folder):
        self.path, self.backing, self.bare = folder / "jobs", folder / "backing", folder / "bare"
        for each in (self.path, self.backing, self.bare):
            each.mkdir()
        self.bare.chmod(0o777)
        command = [sys.executable, Path(__file__).with_name("share_server.py"), self.backing, self.bare, self.path]
        self._server = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        self.mend()

    def fail(self, **fault):
        """share_server.py lists the arguments."""
        print(json.dumps(fault), file=self._server.stdin, flush=True)
        assert self._server.stdout.readline() == "done\n"

    def mend(self):
        self.fail()

    def close(self):
        self._server.communicate()


@pytest.fixture
def mounted():
    require_root("a file system")
    if not os.path.exists("/dev/fuse"):
        pytest.skip("this machine has no FUSE")
    folder = scratch_folder()
    share = Share(folder)
    yield share
    share.close()
    remove_folder(folder)


@pytest.fixture
def share(mounted, start_service, new_site):  # noqa: F811
    """It is mended before the services are stopped, and unmounted after."""
    yield mounted
    mounted.mend()


@pytest.fixture(params=["local", "slurm"])
def backend(request):
    """Its name, and the variables that the service needs for it."""
    return request.param, request.getfixturevalue("slurm").environment if request.param == "slurm" else {}


@pytest.fixture
def personal(backend, share, start_service):
    """Starts a service in personal mode, with its jobs on the share."""
    name, environment = backend
    os.chown(share.backing, ACCOUNT.pw_uid, ACCOUNT.pw_gid)
    return lambda settings="": start_service(f"""backend = "{name}"
        jobs_dir = "{share.path}"
        poll_interval = "1s"
        record_grace = "2s"
        {settings}""", environment)


@pytest.fixture
def shared_site(backend, share, new_site):  # noqa: F811
    """Makes a site with its jobs on the share."""
    name, environment = backend
    operator = ACCOUNT.pw_name if name == "slurm" else None
    usual = {"backend": name, "operator_user": operator, "jobs_dir": str(share.path)}
    return lambda settings={}, **parts: new_site({**usual, **settings}, environment=environment, **parts)


@pytest.fixture
def folder(folder):
    folder.chmod(0o777)
    return folder
