"""A test's handle on a stand-in scheduler."""
import marshal
import os
import shutil
import socket
import subprocess
from pathlib import Path
from types import SimpleNamespace

from harness.places import ACCOUNT, AS_ACCOUNT, as_account
from harness.waiting import PATIENCE

PYTHON = "/usr/bin/python3"
_SOURCES = Path(__file__).resolve().parents[1]


class Installation:
    """Puts the commands in `folder/bin` and the rest in `folder/package`, where the account can read them.

    The account must be able to reach the folder, and its path must be short enough for a socket's.
    """

    def __init__(self, folder, package, commands):
        self.folder = Path(folder).resolve()
        self.bin = self.folder / "bin"
        self.environment = {"PATH": f"{self.bin}:/usr/bin:/bin", "LC_ALL": "C"}
        self._package = package
        self._home = self.folder / package
        self._address = str(self._home / "socket")
        self._server = None
        self._install(commands)

    def _install(self, commands):
        for name in ("machinery", self._package):
            # Without __init__.py, which is the tests' side and needs their harness.
            shutil.copytree(_SOURCES / name, self._home / "standins" / name, dirs_exist_ok=True,
                            ignore=shutil.ignore_patterns("__init__.py", "__pycache__"))
        self.bin.mkdir(exist_ok=True)
        program = self._home / "command"
        subprocess.run(["cc", "-Wall", "-Wextra", f'-DSOCKET_PATH="{self._address}"', "-o", program,
                        _SOURCES / "machinery/command.c"], check=True)
        for command in commands:
            shutil.copy(program, self.bin / command)
        for path in (self.bin, *(self.bin / each for each in commands), self._home, *self._home.rglob("*")):
            path.chmod(0o755)
        if AS_ACCOUNT:
            os.chown(self._home, ACCOUNT.pw_uid, ACCOUNT.pw_gid)

    def start(self):
        """Starts the background process, which also ends if this one does."""
        self._server = subprocess.Popen(
            [PYTHON, "-SB", "-X", "utf8", "-m", f"standins.{self._package}", self._address], cwd=self._home, env={},
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True, **AS_ACCOUNT)
        assert self._server.stdout.readline() == b"ready\n", "the stand-in scheduler did not start"
        return self

    def stop(self):
        """Ends the background process and every job that it started."""
        if server := self._server:
            self._server = None
            server.terminate()
            server.stdout.close()
            try:
                status = server.wait(PATIENCE)
            finally:
                server.stdin.close()
            assert status == 0, "the stand-in scheduler crashed"

    def reset(self):
        """Kills all jobs, ends hanging commands, and forgets everything but the next job number."""
        self._control("reset")

    def run(self, command, *args, input=None, environment=None, timeout=PATIENCE):
        """Runs a command as the account in the folder, with these further variables. Gives a CompletedProcess."""
        return subprocess.run(as_account(self.bin / command, *map(str, args)), input=input or "", capture_output=True,
                              encoding="utf-8", errors="surrogateescape", cwd=self.folder, timeout=timeout,
                              env=self.environment | (environment or {}))

    def calls(self, command=None):
        """The commands run so far: command, arguments, environment, input, user, time, fault, status, errors."""
        return [SimpleNamespace(**each) for each in self._control("calls") if command in (None, each["command"])]

    def fault(self, command, mode, times=1):
        """Spoils the next calls of a command: all of them if `times` is None, and no more if `mode` is.

        The modes are "down" (the central manager), "hang", "effect_then_hang", "effect_then_garbage" and
        "filter_rejects". A command hangs until it is killed, or until `reset` or `stop`.
        """
        self._control("fault", command=command, mode=mode, times=times)

    def _control(self, name, /, **arguments):
        body = b"control\0" + marshal.dumps((name, arguments))
        with socket.socket(socket.AF_UNIX) as link:
            link.settimeout(PATIENCE)
            link.connect(self._address)
            link.sendall(len(body).to_bytes(4) + body)
            worked, result = marshal.loads(b"".join(iter(lambda: link.recv(1 << 20), b"")))
        if not worked:
            raise ValueError(result)
        return result
