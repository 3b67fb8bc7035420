"""What the local scheduler remembers when the service, which it lives in, starts again."""
import ctypes
import os
import signal

import pytest

from harness.documents import job
from harness.gate import has_gone
from harness.records import ending, members, printed_by, waits_for
from harness.service import Service
from harness.waiting import eventually

PR_SET_CHILD_SUBREAPER = 36


@pytest.fixture
def orphan_wrapper(service, gate):
    """Stops the service and gives the pid of its job's wrapper, which has become this process's child.

    A container's init may be slow to reap it, and the service would then find a zombie where a real machine has none.
    """
    def orphan():
        wrapper = os.getsid(gate.pids[0])
        prctl = ctypes.CDLL(None).prctl
        assert prctl(PR_SET_CHILD_SUBREAPER, ctypes.c_ulong(1)) == 0
        try:
            service.stop()
        finally:
            prctl(PR_SET_CHILD_SUBREAPER, ctypes.c_ulong(0))
        return wrapper
    return orphan


@pytest.mark.parametrize("interrupt", [Service.stop, Service.crash], ids=["stopped", "killed"])
def test_suspended_and_held_jobs_stay_so(service, new_gate, interrupt):
    first, second = new_gate(), new_gate()
    suspended = first.enter(service, "--cpus", "3", then="exit 3")
    held = service.submit(second.job(then="exit 4"), "--cpus", "2")
    service.reaches(held, "Queued")
    service.run("hold", held)
    service.run("suspend", suspended)
    eventually(first.is_frozen)
    first.open()
    second.open()

    interrupt(service)
    service.start()
    assert printed_by(service, job("echo", "later")) == "later\n"
    assert service.status(suspended)["SubState"] == "Suspended"
    assert first.departures == 0
    service.run("resume", suspended)
    assert ending(service.finish(suspended)) == ("Failed", "Failed", 3)
    assert (service.status(held)["SubState"], second.arrivals) == ("Held", 0)
    service.run("release", held)
    assert ending(service.finish(held)) == ("Failed", "Failed", 4)


def test_a_running_job_keeps_its_memory_and_its_id(service, gate):
    earlier = service.status(gate.enter(service, "--memory", "1GiB"))
    service.crash()
    service.start()
    later = waits_for(service, service.submit(job("true"), "--memory", "1MiB"), "waiting for memory")
    assert int(later["JobID"]) > int(earlier["JobID"])


def test_wall_time_is_still_enforced(service, gate):
    activity = service.submit(gate.job(), "--time", "2s")
    eventually(lambda: "StartTime" in service.status(activity))
    service.crash()
    service.start()
    assert service.finish(activity)["Outcome"] == "TimedOut"
    eventually(gate.is_deserted)


def test_a_cancellation_is_carried_through(service_with, gate):
    service = service_with(kill_grace="1s")
    activity = gate.enter(service, before="trap '' TERM")
    service.run("cancel", activity)
    service.crash()
    service.start()
    assert service.finish(activity)["Outcome"] == "Cancelled"
    eventually(gate.is_deserted)


def test_a_job_killed_without_a_record_is_lost_and_not_run_again(service, gate, orphan_wrapper):
    activity = gate.enter(service)
    wrapper = orphan_wrapper()
    os.killpg(wrapper, signal.SIGKILL)
    os.waitpid(wrapper, 0)
    service.start()
    assert ending(service.finish(activity)) == ("Failed", "Lost", None)
    assert gate.arrivals == 1


def test_a_program_whose_wrapper_was_killed_meanwhile_does_not_run_on_unaccounted(service, gate, orphan_wrapper):
    activity = gate.enter(service)
    wrapper = orphan_wrapper()
    os.kill(wrapper, signal.SIGKILL)
    os.waitpid(wrapper, 0)
    service.start()
    assert members(service.finish(activity), "ActivityState", "Outcome") == ("Failed", "Lost")
    eventually(gate.is_deserted)


def test_what_a_job_left_running_meanwhile_is_killed(service, gate, folder, orphan_wrapper):
    leftover = f"while [ -d {folder} ]; do sleep 1; done & echo $! >{folder}/pid"
    activity = gate.enter(service, then=leftover)
    wrapper = orphan_wrapper()
    gate.open()
    os.waitpid(wrapper, 0)
    service.start()
    assert service.finish(activity)["Outcome"] == "Succeeded"
    eventually(lambda: has_gone(int((folder / "pid").read_text())))
