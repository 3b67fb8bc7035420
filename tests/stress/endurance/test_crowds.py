"""Many connections that do nothing useful."""
import contextlib
import os
import select
import socket
import urllib.parse

from harness.documents import job
from harness.waiting import eventually


def test_idle_and_trickling_clients_keep_nobody_waiting_and_leave_nothing_behind(start_service):
    service = start_service('[limits]\nrequest_time = "1h"')
    address = urllib.parse.urlsplit(service.url)

    def descriptors():
        return len(os.listdir(f"/proc/{service.process.pid}/fd"))

    before = descriptors()
    with contextlib.ExitStack() as stack:
        crowd = [stack.enter_context(socket.create_connection((address.hostname, address.port))) for _ in range(500)]
        for connection in crowd[::2]:
            connection.sendall(b"POST / HTTP/1.1\r\nContent-Length: 100\r\n\r\n<")
        assert service.finish(service.submit(job("true")))["Outcome"] == "Succeeded"
        answers = select.poll()
        for connection in crowd:
            answers.register(connection, select.POLLIN)
        assert answers.poll(0) == []  # none was dropped to make room
    eventually(lambda: descriptors() <= before + 2)
