"""The client as it is on a terminal."""
import fcntl
import os
import pty
import struct
import subprocess
import termios


def on_terminal(service, columns, *arguments):
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
    subprocess.run([service.programs / "gridgate", *arguments], env=service.environment, stdout=theirs, check=True)
    os.close(theirs)
    with open(ours, "rb", buffering=0) as screen:
        return screen.read(65536).decode().splitlines()
