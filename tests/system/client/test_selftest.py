"""What `gridgate selftest` says and does when things are wrong."""
import signal
import subprocess

from harness.waiting import PATIENCE, eventually


def unfinished(service):
    return [job for job in service.list("jobs") if job["SubState"] != "Ended"]


def test_a_site_whose_jobs_cannot_run_fails_with_the_cause(start_service):
    result = start_service('job_prologue = "exit 9"').run("selftest", check=False)
    failed = [line for line in result.stdout.splitlines() if line.startswith("FAILED  success")]
    assert result.returncode == 1 and "job_prologue" in failed[0] and "--log-commands" in result.stderr


def test_a_reservation_is_tried_when_asked_for(start_service):
    service = start_service("")
    assert "ok      job in the reservation" in service.run("selftest", "--reservation").stdout
    assert service.list("reservations") == []


def test_a_full_cluster_times_out_and_the_waiting_jobs_are_cancelled(start_service, gate):
    service = start_service("local.cpus = 1")
    blocker = gate.enter(service)
    result = service.run("selftest", "--timeout", "1", check=False)
    assert result.returncode == 1 and "(--timeout), still" in result.stdout
    assert "ok      hold and release" in result.stdout
    assert [job["ActivityID"] for job in unfinished(service)] == [blocker]


def test_an_interruption_cleans_up(start_service, gate):
    service = start_service("local.cpus = 1")
    gate.enter(service)
    with subprocess.Popen([service.programs / "gridgate", "selftest"], env=service.environment,
                          stdout=subprocess.DEVNULL) as client:
        eventually(lambda: len(unfinished(service)) == 4)
        client.send_signal(signal.SIGINT)
        assert client.wait(PATIENCE) == 130
    assert len(unfinished(service)) == 1
