"""A real scheduler, started by its script in scripts/clusters."""
import os
import subprocess

import pytest

from clusters.cluster import Cluster
from harness.places import ROOT, as_account, remove_folder, scratch_folder
from harness.waiting import PATIENCE


def require_root(scheduler):
    if os.geteuid() != 0:
        if os.environ.get("CI"):
            pytest.fail(f"starting {scheduler} needs root")
        pytest.skip(f"starting {scheduler} needs root")


class RealCluster(Cluster):
    script_environment = {}  # settings for the script
    script_arguments = []  # after the folder
    folder = None

    def start(self):
        require_root(self.name)
        self.folder = scratch_folder()
        self.restart()

    def restart(self):
        """Starts whichever of its daemons are not running, and keeps the queue."""
        exports = self._script("start")
        self.environment = {"PATH": "/usr/bin:/bin",
                            **dict(line.removeprefix("export ").split("=", 1) for line in exports.splitlines())}

    def stop(self):
        if self.folder:
            self._script("stop")
            remove_folder(self.folder)

    def run(self, *command, input=None, check=True, as_root=False):
        """The output of one of the scheduler's own commands."""
        result = subprocess.run(command if as_root else as_account(*command), input=input or "", cwd="/tmp",
                                env={**self.environment, "LC_ALL": "C"}, capture_output=True, text=True,
                                errors="surrogateescape", timeout=2 * PATIENCE)
        assert result.returncode == 0 or not check, result.stdout + result.stderr
        return result.stdout

    def _script(self, action):
        result = subprocess.run([ROOT / f"scripts/clusters/{self.name}.sh", action, self.folder / "cluster",
                                 *self.script_arguments * (action == "start")],
                                env={**os.environ, **self.script_environment}, capture_output=True, text=True)
        assert result.returncode == 0, result.stderr
        return result.stdout
