"""The ways in which LSF ends a job, and the states in which it has not."""
import pytest

from harness.documents import exact, job, script
from harness.records import ending, members
from harness.waiting import eventually


def test_a_job_that_outgrows_its_memory_is_out_of_memory(service):
    hog = job("/usr/bin/python3", "-c", "import time; kept = b'x' * 80_000_000; time.sleep(60)",
              resources=exact("TotalPhysicalMemory", 40 << 20))
    ended = service.finish(service.submit(hog))
    assert ended["Outcome"] == "OutOfMemory" and "TERM_MEMLIMIT" in ended["Reason"]


def test_a_job_that_uses_up_its_cpu_time_has_timed_out(lsf, service):
    lsf.configure(minute=0.2)
    ended = service.finish(service.submit(script("while :; do :; done", resources=exact("TotalCPUTime", 60))))
    assert ended["Outcome"] == "TimedOut" and "TERM_CPULIMIT" in ended["Reason"]


def test_a_job_that_exits_with_0_at_its_run_limit_has_still_timed_out(lsf, service, gate):
    lsf.configure(minute=1)
    activity = service.submit(gate.job(before="trap 'exit 0' USR2"), "--time", "1m")
    assert service.finish(activity)["Outcome"] == "TimedOut"


def test_a_job_killed_from_outside_is_cancelled_or_has_failed_in_lsfs_words(lsf, service, gate):
    first, second = gate.enter(service), gate.enter(service)
    lsf.run("bkill", service.status(first)["JobID"])
    lsf.terminate(service.status(second)["JobID"], "TERM_PROCESSLIMIT")
    cancelled, failed = service.finish(first), service.finish(second)
    assert cancelled["Outcome"] == "Cancelled" and "outside" in cancelled["Reason"]
    assert failed["Outcome"] == "Failed" and "TERM_PROCESSLIMIT" in failed["Reason"]


@pytest.mark.parametrize("flags, runs, outcome", [((), 1, "NodeFailed"), (("--rerunnable",), 2, "Succeeded")])
def test_a_job_whose_host_fails_runs_again_only_if_it_may(lsf, service, gate, flags, runs, outcome):
    activity = gate.enter(service, *flags)
    lsf.fail_host_of(service.status(activity)["JobID"])
    gate.open()
    assert (service.finish(activity)["Outcome"], gate.arrivals) == (outcome, runs)


def test_a_job_that_lsf_cannot_see_has_not_ended(lsf, service, gate):
    activity = gate.enter(service, then="exit 3")
    job_id = service.status(activity)["JobID"]
    for state, status in [("SSUSP", "Suspended"), ("UNKWN", "Unknown"), ("ZOMBI", "Unknown")]:
        lsf.force_state(job_id, state)
        eventually(lambda: service.status(activity).get("NativeState") == state)
        assert members(service.status(activity), "JobStatus", "ActivityState") == (status, "Running")
    lsf.force_state(job_id, None)
    gate.open()
    assert ending(service.finish(activity)) == ("Failed", "Failed", 3)


def test_a_job_that_lsf_has_forgotten_keeps_its_exit_code(lsf, service):
    lsf.configure(clean_period=0)
    assert ending(service.finish(service.submit(script("exit 7")))) == ("Failed", "Failed", 7)
