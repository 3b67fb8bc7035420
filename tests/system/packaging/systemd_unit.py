"""Stands in for systemctl, from what the installed unit says."""
import shlex
import subprocess
from pathlib import Path

from harness.waiting import PATIENCE

FILE = Path("/lib/systemd/system/gridgated.service")
PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
PROTECT_SYSTEM = 'for each in /usr /etc; do mount --bind -o ro $each $each || exit; done; exec "$@"'


def values_of(key):
    return [line.partition("=")[2] for line in FILE.read_text().splitlines() if line.startswith(key + "=")]


def confinement():
    """The command that applies as much of the unit's hardening as can be had without systemd."""
    dropped = " ".join(values_of("CapabilityBoundingSet")).replace("~", "").lower().replace("cap_", "-").split()
    command = ["setpriv", "--bounding-set=" + ",".join(dropped)]
    if subprocess.run(["unshare", "--mount", "true"]).returncode != 0:  # as in most containers
        return command
    return ["unshare", "--mount", "sh", "-c", PROTECT_SYSTEM, "sh", *command]


class Unit:
    def __init__(self, systemd):
        self.systemd = systemd
        self.process = None

    def start(self):
        self.process = subprocess.Popen([*confinement(), *shlex.split(*values_of("ExecStart"))], cwd="/",
                                        env={"PATH": PATH, **self.systemd.environment}, stdin=subprocess.DEVNULL)
        assert self.systemd.hear()["READY"] == "1"

    def reload(self):
        """Gives the status that follows."""
        subprocess.run(shlex.split(values_of("ExecReload")[0].replace("$MAINPID", str(self.process.pid))), check=True)
        return self.systemd.hear()["STATUS"]

    def stop(self):
        self.process.terminate()
        assert self.process.wait(PATIENCE) == 0
        assert self.systemd.hear() == {"STOPPING": "1"}

    def restart(self):
        self.stop()
        self.start()

    def close(self):
        if self.process:
            self.process.kill()
            self.process.wait()
