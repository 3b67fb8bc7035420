"""Clients and services that go away in the middle of something."""
import signal
import subprocess

import pytest

from harness.documents import job
from harness.gate import Gate
from harness.waiting import PATIENCE, eventually


def client(service, *arguments):
    return subprocess.Popen([service.programs / "gridgate", *arguments], env=service.environment, text=True,
                            stderr=subprocess.PIPE)


def is_waiting(service, count=1):
    return service.log.count("WaitForActivities") >= count


def test_a_wait_outlasts_a_restart_on_another_port(start_service, folder):
    service, gate = start_service('[log]\nlevel = "debug"'), Gate(folder)
    with client(service, "wait", gate.enter(service)) as waiting:
        eventually(lambda: is_waiting(service))
        service.crash()
        gate.open()
        service.start()
        assert waiting.wait(PATIENCE) == 0, waiting.stderr.read()


def test_an_interrupted_submit_says_how_to_find_its_job(start_service):
    service = start_service('[log]\nlevel = "debug"')
    with client(service, "submit", "--wait", "--", "sleep", "600") as waiting:
        eventually(lambda: is_waiting(service))
        waiting.send_signal(signal.SIGINT)
        assert f"gridgate wait {service.list('jobs')[0]['ActivityID']}" in waiting.stderr.read()


def test_an_abandoned_wait_gives_its_connection_back(start_service):
    service = start_service('[log]\nlevel = "debug"\n[limits]\nconnections = 3')
    activity = service.submit(job("sleep", "600"))
    for count in range(1, 6):
        eventually(lambda: service.run("queues", check=False).returncode == 0, patience=20)
        with client(service, "wait", activity) as waiting:
            eventually(lambda: is_waiting(service, count) or waiting.poll() is not None)
            waiting.kill()
    assert eventually(lambda: service.run("queues", check=False).returncode == 0, patience=20)


def test_a_closed_terminal_stops_the_service_cleanly(start_service):
    ignored = signal.signal(signal.SIGHUP, signal.SIG_DFL)
    service = start_service()
    signal.signal(signal.SIGHUP, ignored)
    service.process.send_signal(signal.SIGHUP)
    assert service.process.wait(PATIENCE) == 0 and not (service.state / "url").exists()
    service.process = None


@pytest.mark.parametrize("arguments", [("status", ""), ("submit", "--reservation", "", "--", "true")])
def test_an_unset_shell_variable_is_not_taken_for_no_value(start_service, arguments):
    assert "empty" in start_service().refusal(*arguments)


def test_a_job_that_could_not_start_says_why_to_whoever_waits(start_service):
    document = job("true", posix="<p:WorkingDirectory>/absent</p:WorkingDirectory>")
    said = start_service().refusal("submit", "--wait", "-", input=document)
    assert "cannot enter the WorkingDirectory /absent" in said
