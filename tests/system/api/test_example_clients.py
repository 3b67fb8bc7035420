import subprocess

import pytest

from harness.documents import job
from harness.places import ROOT
from harness.waiting import PATIENCE


@pytest.fixture
def example(service):
    def run(name, *arguments):
        return subprocess.run([ROOT / "etc/examples/clients" / name, *arguments], capture_output=True, text=True,
                              timeout=PATIENCE, env={"PATH": "/usr/bin:/bin", "PYTHONDONTWRITEBYTECODE": "1",
                                                     "GRIDGATE_URL": service.url, "GRIDGATE_TOKEN": service.token})
    return run


def test_the_broker_prints_a_jobs_output_or_why_it_failed(example):
    ran = example("broker.py", "/bin/echo", "a  b")
    assert (ran.returncode, ran.stdout) == (0, "a  b\n"), ran.stderr
    failed = example("broker.py", "/no/such/program")
    assert failed.returncode == 1 and "there is no program" in failed.stderr


def test_the_monitor_lists_hosts_queues_and_waiting_jobs(example, service, running):
    waiting = service.submit(job("true"), "--cpus", "16")
    printed = example("monitor.py").stdout
    service.run("cancel", waiting)
    assert "of 16 CPUs in use" in printed and "1 running and 1 waiting" in printed and waiting in printed


def test_the_reservation_client_reserves_and_gives_back(example):
    ran = example("reserve.py")
    assert ran.stdout.endswith("it is now Cancelled\n"), ran.stderr


def test_curl_makes_the_same_calls(example):
    ran = example("curl.sh")
    assert ran.returncode == 0, ran.stderr
    assert all(part in ran.stdout for part in ("Succeeded\nhello\n", '"CpuCount":16', "Cancelled\n"))
