import socket
import subprocess

import pytest

from harness.documents import exact, job, script
from harness.places import ROOT
from harness.waiting import PATIENCE


@pytest.fixture
def broker(built, service):
    def run(file, *urls):
        return subprocess.run([built / "broker", file, *(urls or [service.url])], capture_output=True, text=True,
                              env={"GRIDGATE_TOKEN": service.token}, timeout=PATIENCE)
    return run


def test_it_passes_over_a_dead_service_and_prints_the_jobs_output(broker, service):
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        dead = f"http://127.0.0.1:{held.getsockname()[1]}/"
        ran = broker(ROOT / "etc/examples/hello.jsdl", dead, service.url)
    assert ran.returncode == 0 and ran.stdout.startswith("Hello from "), ran.stderr
    assert f"passing over {dead}" in ran.stderr and f"accepted by {service.url}" in ran.stderr


def test_it_says_how_a_job_failed(broker, folder):
    (folder / "job.jsdl").write_text(script("echo so far; exit 3"))
    ran = broker(folder / "job.jsdl")
    assert (ran.returncode, ran.stdout) == (1, "so far\n") and "Failed: " in ran.stderr


def test_it_gives_the_line_of_a_mistake(broker, folder):
    (folder / "job.jsdl").write_text(job("true", resources=exact("TotalCPUCount", 2.5)))
    ran = broker(folder / "job.jsdl")
    assert ran.returncode == 1 and ran.stderr.startswith(f"{folder}/job.jsdl:11: TotalCPUCount")
