import os
import signal

import pytest

from harness.documents import job, script
from harness.gate import has_gone
from harness.records import ending, members, printed_by
from harness.waiting import eventually


def test_each_job_has_its_own_process_group_and_session(service, gate):
    gate.enter(service)
    gate.enter(service)
    first, first_child, second, second_child = gate.pids
    for family_of in (os.getpgid, os.getsid):
        assert (family_of(first), family_of(second)) == (family_of(first_child), family_of(second_child))
        assert len({family_of(first), family_of(second), family_of(service.process.pid)}) == 3


def test_a_job_inherits_no_descriptors_and_no_ignored_or_blocked_signals(service):
    assert printed_by(service, script("ls /proc/$$/fd; :")).split() == ["0", "1", "2"]
    status = dict(line.split(":", 1) for line in printed_by(service, job("cat", "/proc/self/status")).splitlines())
    for mask in ("SigIgn", "SigBlk"):
        assert [each.name for each in signal.Signals if int(status[mask], 16) >> (each - 1) & 1] == [], mask


def test_sigint_ends_a_job(service):
    ended = service.finish(service.submit(script("kill -INT $$; echo survived")))
    assert members(ended, "Outcome", "Signal") == ("Failed", signal.SIGINT)


def test_a_job_is_told_its_id_and_cpus(service):
    activity = service.submit(script("echo $GRIDGATE_JOB_ID $GRIDGATE_CPUS"), "--cpus", "3")
    job_id = service.finish(activity)["JobID"]
    assert service.output(activity) == f"{job_id} 3\n"


@pytest.mark.parametrize("launcher", ["", "timeout 600"], ids=["same group", "another group"])
def test_what_a_job_leaves_running_is_killed_at_its_end(service, folder, launcher):
    leftover = f"{launcher} sh -c 'trap \"\" TERM; echo $$ >{folder}/pid; while [ -d {folder} ]; do sleep 1; done' &"
    activity = service.submit(script(f"{leftover} until [ -s {folder}/pid ]; do sleep 0.1; done"))
    assert service.finish(activity)["Outcome"] == "Succeeded"
    eventually(lambda: has_gone(int((folder / "pid").read_text())))


def test_a_cancelled_job_may_tidy_up_within_the_grace(service_with, gate, folder):
    service = service_with(kill_grace="1h")
    activity = gate.enter(service, before=f"trap 'touch {folder}/warned; until [ -e {folder}/tidied ]; do sleep 0.1; "
                                          "done; echo tidied; exit' TERM")
    service.run("cancel", activity)
    eventually((folder / "warned").exists)
    assert service.status(activity)["SubState"] == "Cancelling"
    (folder / "tidied").touch()
    assert service.finish(activity)["Outcome"] == "Cancelled"
    assert service.output(activity) == "tidied\n"


def test_a_job_that_ignores_sigterm_is_killed_after_the_grace(service_with, gate):
    service = service_with(kill_grace="1s")
    activity = gate.enter(service, before="trap '' TERM")
    service.run("cancel", activity)
    assert members(service.finish(activity), "Outcome", "Signal") == ("Cancelled", signal.SIGKILL)
    eventually(gate.is_deserted)


def test_a_job_whose_wrapper_is_killed_has_failed_and_its_program_goes_too(service, gate):
    activity = gate.enter(service, "--cpus", "4")
    os.kill(os.getsid(gate.pids[0]), signal.SIGKILL)
    assert members(service.finish(activity), "Outcome", "Signal") == ("Failed", signal.SIGKILL)
    eventually(gate.is_deserted)
    assert printed_by(service, job("echo", "next")) == "next\n"


def test_a_jobs_end_is_noticed_without_a_timed_poll(service, gate):
    assert 'poll_interval = "1h"' in service.config
    activity = gate.enter(service, then="exit 3")
    gate.open()
    assert ending(service.reaches(activity, "Ended")) == ("Failed", "Failed", 3)
