"""The background process: answers commands and tests, logs the calls, and sleeps until something is due."""
import contextlib
import marshal
import os
import pwd
import select
import signal
import socket
import struct
import sys
import time
import traceback

from . import localtime
from .call import Call, Refusal
from .faults import GARBAGE, Faults
from .runner import Runner


def _printed(lines):
    return os.fsencode("".join(line + "\n" for line in lines))


def _read_call(link, request):
    """command.c describes the request and the answer."""
    _, user, group = struct.unpack("iII", link.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))
    command, directory, umask, argument_count, variable_count, rest = os.fsdecode(request).split("\0", 5)
    *arguments, rest = rest.split("\0", int(argument_count))
    *variables, standard_input = rest.split("\0", int(variable_count))
    return Call(command, arguments, dict(each.split("=", 1) for each in variables), directory, int(umask),
                standard_input, pwd.getpwuid(user).pw_name, 0 in (user, group))


def _answer_to(call):
    errors = _printed(call.errors)
    return b"%d %d\n" % (call.status, len(errors)) + errors + _printed(call.output)


class Server:
    """Serves the scheduler that `make_scheduler(runner)` gives, until standard input closes.

    A scheduler has `commands` (functions of a call, by name), `controls` (an object whose methods tests may call),
    `advance()` (does what is due and gives the time of the next such thing, or None), `fail(call, fault)` and
    `add_noise(call)`.
    """

    def __init__(self, make_scheduler):
        self._make_scheduler = make_scheduler
        self._runner = Runner()
        self._received = {}
        self._hanging = set()
        self.reset()

    def reset(self):
        self._runner.kill_all()
        for link in list(self._hanging):
            self._close(link)
        self._scheduler = self._make_scheduler(self._runner)
        self._faults = Faults()
        self._log = []

    def calls(self):
        return self._log

    def fault(self, command, mode, times):
        if command not in self._scheduler.commands:
            raise ValueError(f"there is no command {command!r}")
        self._faults.order(command, mode, times)

    def serve(self, address):
        listener = socket.socket(socket.AF_UNIX)
        listener.bind(address)
        os.chmod(address, 0o600)
        listener.listen(128)
        woken, wake = os.pipe2(os.O_CLOEXEC | os.O_NONBLOCK)
        signal.set_wakeup_fd(wake, warn_on_full_buffer=False)
        signal.signal(signal.SIGCHLD, lambda *_: None)
        signal.signal(signal.SIGTERM, lambda *_: sys.exit())
        print("ready", flush=True)
        try:
            while sys.stdin not in (ready := self._wait([sys.stdin, listener, woken, *self._received])):
                for each in ready:
                    if each is listener:
                        self._received[listener.accept()[0]] = b""
                    elif each == woken:
                        os.read(woken, 4096)
                    elif each in self._received:
                        self._receive(each)
        finally:
            self._runner.kill_all()
            os.unlink(address)

    def _wait(self, sources):
        self._runner.reap()
        due = self._scheduler.advance()
        return select.select(sources, [], [], None if due is None else min(max(due - time.time(), 0), 3600))[0]

    def _close(self, link):
        del self._received[link]
        self._hanging.discard(link)
        # A job that has not reached its program yet holds a copy of the socket.
        with contextlib.suppress(OSError):
            link.shutdown(socket.SHUT_RDWR)
        link.close()

    def _receive(self, link):
        try:
            chunk = link.recv(1 << 20)
        except OSError:
            chunk = b""
        if not chunk:
            return self._close(link)
        data = self._received[link] = self._received[link] + chunk
        if len(data) < 4 + int.from_bytes(data[:4]):
            return
        kind, _, request = data[4:].partition(b"\0")
        answer = self._call(link, request) if kind == b"call" else marshal.dumps(self._control(*marshal.loads(request)))
        if answer is None:
            return self._hanging.add(link)
        with contextlib.suppress(OSError):
            link.settimeout(10)
            link.sendall(answer)
        self._close(link)

    def _control(self, name, arguments):
        try:
            target = self if name in ("reset", "calls", "fault") else self._scheduler.controls
            return True, getattr(target, name)(**arguments)
        except Exception:
            return False, traceback.format_exc()

    def _call(self, link, request):
        call = _read_call(link, request)
        localtime.adopt_zone(call.environment)
        fault = self._faults.take(call.command)
        self._perform(call, fault)
        hangs = fault in ("hang", "effect_then_hang")
        self._log.append({"command": call.command, "arguments": call.arguments, "environment": call.environment,
                          "input": call.input, "user": call.user, "time": time.time(), "fault": fault,
                          "status": None if hangs else call.status, "errors": call.errors})
        return None if hangs else _answer_to(call)

    def _perform(self, call, fault):
        try:
            if fault in ("down", "filter_rejects"):
                self._scheduler.fail(call, fault)
            elif fault != "hang":
                self._scheduler.commands[call.command](call)
        except Refusal as refusal:
            call.fail(*refusal.args)
        except Exception:
            call.fail("the stand-in has a bug", traceback.format_exc())
            call.status = os.EX_SOFTWARE
        if fault == "effect_then_garbage":
            call.output, call.errors = [GARBAGE], []
        else:
            self._scheduler.add_noise(call)
