"""Runs jobs, each in a process group of its own."""
import contextlib
import ctypes
import os
import resource
import signal
from collections import namedtuple
from pathlib import Path

# `limits` maps a resource to (hard, soft), where None is no limit.
Launch = namedtuple("Launch", "arguments environment directory umask input output error append limits")
_PR_SET_CHILD_SUBREAPER = 36
_PARENT, _GROUP, _TIMES = 1, 2, slice(11, 15)


def _processes():
    """Each process's id, and the fields of its status that follow its name."""
    for name in filter(str.isdigit, os.listdir("/proc")):
        with contextlib.suppress(OSError):
            yield int(name), Path("/proc", name, "stat").read_bytes().rpartition(b")")[2].split()


def _become(launch):
    signal.set_wakeup_fd(-1)
    for number in signal.valid_signals() - {signal.SIGKILL, signal.SIGSTOP}:
        signal.signal(number, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_SETMASK, ())
    os.umask(launch.umask)
    os.chdir(launch.directory)
    writing = os.O_WRONLY | os.O_CREAT | (os.O_APPEND if launch.append else os.O_TRUNC)
    os.dup2(os.open(launch.input, os.O_RDONLY), 0)
    os.dup2(os.open(launch.output, writing, 0o666), 1)
    os.dup2(1 if launch.error == launch.output else os.open(launch.error, writing, 0o666), 2)
    for which, pair in launch.limits.items():
        ceiling = resource.getrlimit(which)[1]
        unbounded = ceiling == resource.RLIM_INFINITY
        hard, soft = (ceiling if each is None else each if unbounded else min(each, ceiling) for each in pair)
        resource.setrlimit(which, (soft, hard))
    os.execve(launch.arguments[0], launch.arguments, launch.environment)


class Process:
    def __init__(self, launch):
        self._complaints, complain = os.pipe2(os.O_CLOEXEC | os.O_NONBLOCK)
        # Until the child has dropped this process's handlers, a signal meant for the job must wait.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
        self.id = os.fork()
        if self.id == 0:
            try:
                os.setpgid(0, 0)
                _become(launch)
            except Exception as error:
                os.write(complain, ascii(error).encode())
            finally:
                os._exit(127)
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        os.close(complain)
        # Both sides make the group, so that it exists whichever runs first.
        with contextlib.suppress(OSError):
            os.setpgid(self.id, self.id)

    def signal(self, number):
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.id, number)

    def cpu_seconds(self):
        ticks = sum(sum(map(int, fields[_TIMES])) for _, fields in _processes() if int(fields[_GROUP]) == self.id)
        return ticks / os.sysconf("SC_CLK_TCK")

    def finish(self):
        """Kills what the job left in its group. Gives the reason why it could not start, or nothing."""
        self.signal(signal.SIGKILL)
        with open(self._complaints, "rb") as complaints:
            return (complaints.read() or b"").decode()


class Runner:
    """Owns every child of this process, and adopts their orphans so that none outlives it."""

    def __init__(self):
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
        self._running = {}

    def start(self, launch, ended):
        """`reap` will call `ended` with the wait status and the reason why the job could not start, if any."""
        process = Process(launch)
        self._running[process.id] = process, ended
        return process

    def reap(self):
        with contextlib.suppress(ChildProcessError):
            # The child is left waiting until its group is killed, so that its id cannot be given to another.
            while child := os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT):
                process, ended = self._running.pop(child.si_pid, (None, None))
                complaint = process and process.finish()
                status = os.waitpid(child.si_pid, 0)[1]
                if ended:
                    ended(status, complaint)

    def kill_all(self):
        for process, _ in self._running.values():
            process.finish()
        self._running.clear()
        while children := [child for child, fields in _processes() if int(fields[_PARENT]) == os.getpid()]:
            for child in children:
                os.kill(child, signal.SIGKILL)
                os.waitpid(child, 0)
