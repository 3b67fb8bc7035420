import signal

import pytest

from harness.documents import job, script
from harness.records import ending, members
from harness.waiting import PATIENCE


def test_a_job_gives_its_output_error_and_exit_code(service):
    activity = service.submit(script("echo out; echo err >&2"))
    assert ending(service.finish(activity)) == ("Finished", "Succeeded", 0)
    assert service.output(activity) == "out\n"
    assert service.output(activity, "--stderr") == "err\n"


@pytest.mark.parametrize("code", [3, 99, 100, 127, 255])
def test_any_other_exit_code_is_a_failure_and_is_not_run_again(service, gate, code):
    gate.open()
    ended = service.finish(service.submit(gate.job(then=f"exit {code}")))
    assert ending(ended) == ("Failed", "Failed", code)
    assert "Signal" not in ended
    assert gate.arrivals == 1


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM, signal.SIGSEGV], ids=lambda number: number.name)
def test_death_by_a_signal_is_a_failure_that_names_it(service, number):
    ended = service.finish(service.submit(script(f"ulimit -c 0; kill -{number.value} $$")))
    assert members(ended, "ActivityState", "Outcome", "Signal") == ("Failed", "Failed", number)
    assert f"signal {number.value}" in ended["Reason"]


@pytest.mark.parametrize("program, code", [("/no/such/program", 127), ("no-such-program", 127), ("/etc/passwd", 126)])
def test_a_program_that_cannot_be_run_is_named(service, program, code):
    ended = service.finish(service.submit(job(program)))
    assert ending(ended) == ("Failed", "Failed", code)
    assert program in ended["Reason"]


@pytest.mark.parametrize("element", ["Input", "Output", "Error", "WorkingDirectory"])
def test_a_path_that_cannot_be_used_is_named_and_nothing_runs(service, gate, element):
    gate.open()
    ended = service.finish(service.submit(gate.job(posix=f"<p:{element}>/no/such/place</p:{element}>")))
    assert members(ended, "ActivityState", "Outcome") == ("Failed", "Failed")
    assert element in ended["Reason"] and "/no/such/place" in ended["Reason"]
    assert gate.arrivals == 0


def test_a_job_that_outlasts_its_wall_time_has_timed_out(cluster, service, gate):
    activity = service.submit(gate.job(posix=f"<p:WallTimeLimit>{cluster.clock_step}</p:WallTimeLimit>"))
    ended = service.finish(activity, PATIENCE + 2 * cluster.clock_step)
    assert members(ended, "ActivityState", "Outcome") == ("Failed", "TimedOut")
    assert gate.departures == 0
