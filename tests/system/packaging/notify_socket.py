# This folder has no __init__.py: as a package it would hide the library `packaging`, which pytest imports.
"""The socket on which systemd hears from a service."""
import socket

from harness.waiting import PATIENCE


class NotifySocket(socket.socket):
    def __init__(self, folder):
        super().__init__(socket.AF_UNIX, socket.SOCK_DGRAM)
        path = folder / "notify"
        self.bind(str(path))
        path.chmod(0o777)
        self.settimeout(PATIENCE)
        self.environment = {"NOTIFY_SOCKET": str(path)}

    def hear(self):
        """The variables of the next message."""
        return dict(line.split("=", 1) for line in self.recv(4096).decode().splitlines())
