"""The example documents, unchanged, on every backend."""
import re
import socket

import pytest

from harness.places import ROOT
from harness.records import ending, members
from harness.waiting import PATIENCE

HELLO = (ROOT / "etc/examples/hello.jsdl").read_text()
NOW = (ROOT / "etc/examples/now.ardl").read_text()


def test_the_example_job_says_the_same_everywhere(cluster, service):
    activity = service.submit(HELLO)
    assert ending(service.finish(activity)) == ("Finished", "Succeeded", 0)
    host = r"\S+" if cluster.shared_folder else re.escape(socket.gethostname())
    assert re.fullmatch(f"Hello from {host}\n", service.output(activity))


def test_the_example_job_runs_in_the_example_reservation(cluster, service):
    if not cluster.has_reservations:
        pytest.skip("this cluster has no reservations")
    name = service.reserve(NOW)
    ended = service.finish(service.submit(HELLO, "--reservation", name), PATIENCE + 3 * cluster.clock_step)
    assert members(ended, "Outcome", "ReservationID") == ("Succeeded", name)
