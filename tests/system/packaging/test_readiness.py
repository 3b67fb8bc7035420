import subprocess

import pytest

from harness.places import AS_ACCOUNT
from harness.waiting import PATIENCE, eventually
from notify_socket import NotifySocket


@pytest.fixture
def systemd(folder):
    with NotifySocket(folder) as listener:
        yield listener


def test_systemd_is_told_of_readiness_and_of_stopping(systemd, start_service):
    service = start_service(environment=systemd.environment)
    assert systemd.hear() == {"READY": "1", "STATUS": f"listening on {service.url}"}
    service.stop()
    assert systemd.hear() == {"STOPPING": "1"}


def test_a_service_that_cannot_start_is_never_ready(systemd, start_service):
    first = start_service()
    second = subprocess.run([first.programs / "gridgated", "--listen", "127.0.0.1:0"], capture_output=True, text=True,
                            env=first.environment | systemd.environment, timeout=PATIENCE, **AS_ACCOUNT)
    assert "another gridgated" in second.stderr
    systemd.setblocking(False)
    with pytest.raises(BlockingIOError):
        systemd.hear()


def test_a_socket_that_is_gone_is_logged_and_stops_nothing(folder, start_service):
    service = start_service(environment={"NOTIFY_SOCKET": str(folder / "gone")})
    assert service.list("hosts")
    eventually(lambda: "cannot reach systemd" in service.log)


def test_jobs_do_not_see_the_socket(systemd, start_service):
    seen = start_service(environment=systemd.environment).run("submit", "--wait", "--", "env").stdout
    assert "GRIDGATE_JOB_ID=" in seen and "NOTIFY_SOCKET" not in seen


def test_the_schedulers_commands_do_not_see_the_socket(systemd, folder, start_service):
    seen = folder / "seen"
    for name in "sbatch scancel scontrol squeue sinfo sacct sstat".split():
        (folder / name).write_text(f"#!/bin/sh\nenv >>{seen}\nexit 1\n")
        (folder / name).chmod(0o755)
    service = start_service(f'backend = "slurm"\nbin_dir = "{folder}"', systemd.environment)
    eventually(lambda: seen.exists() and "PATH=" in seen.read_text())
    service.stop()
    assert "NOTIFY_SOCKET" not in seen.read_text()
