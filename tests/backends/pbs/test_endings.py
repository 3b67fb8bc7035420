"""Each way in which a job ends, with job history and without."""
import pytest

from harness.documents import exact, script
from harness.records import ending, members
from harness.waiting import eventually

ONE_SECOND = "<p:WallTimeLimit>1</p:WallTimeLimit>"


def test_a_job_that_ends_by_itself_has_its_exit_code(history, service):
    activities = [service.submit(script(f"exit {code}")) for code in (0, 3)]
    first, second = map(service.finish, activities)
    assert [ending(first), ending(second)] == [("Finished", "Succeeded", 0), ("Failed", "Failed", 3)]
    assert (second.get("NativeState") == "F") == history


@pytest.mark.parametrize("kill_delay", [pytest.param(1, marks=pytest.mark.slow), 0], ids=["term", "kill"])
def test_the_wall_time_is_recognised_even_if_the_wrapper_is_killed(pbs, history, service, gate, kill_delay):
    pbs.configure(kill_delay=kill_delay)
    assert service.finish(service.submit(gate.job(posix=ONE_SECOND)))["Outcome"] == "TimedOut"


@pytest.mark.slow
def test_the_wall_time_is_recognised_where_it_has_no_status_of_its_own(pbs, service, gate):
    pbs.configure(job_history_enable=True, old=True, kill_delay=0)
    assert service.finish(service.submit(gate.job(posix=ONE_SECOND)))["Outcome"] == "TimedOut"
    assert pbs.jobs()[0]["Exit_status"] == "265"


def test_qdel_from_outside_is_a_cancellation(pbs, history, service, gate):
    activity = gate.enter(service)
    pbs.run("qdel", service.status(activity)["JobID"])
    ended = service.finish(activity)
    assert ended["Outcome"] == "Cancelled" and "outside gridgate" in ended["Reason"]


@pytest.mark.slow
def test_only_the_history_tells_why_a_job_left_no_record(pbs, history, service, gate):
    verdicts = {-27: "OutOfMemory", -14: "NodeFailed", None: "NodeFailed"}
    activities = [gate.enter(service) for _ in verdicts]
    waiting = service.submit(gate.job(resources=exact("TotalCPUCount", 5)))
    pbs.run("qdel", service.reaches(waiting, "Queued")["JobID"])
    for activity, status in zip(activities, verdicts):
        pbs.kill(service.status(activity)["JobID"], status)
    outcomes = [service.finish(each)["Outcome"] for each in (*activities, waiting)]
    assert outcomes == ([*verdicts.values(), "Cancelled"] if history else ["Lost"] * 4)


@pytest.mark.slow
def test_a_job_that_the_history_has_dropped_hides_no_others_verdict(pbs, service, gate):
    pbs.configure(job_history_enable=True)
    dropped, kept = gate.enter(service), gate.enter(service)
    ids = [service.status(each)["JobID"] for each in (dropped, kept)]
    service.stop()
    for each in ids:
        pbs.kill(each, -27)
    pbs.purge(ids[0])
    service.start()
    assert service.finish(kept)["Outcome"] == "OutOfMemory"
    assert any(call.status == 153 for call in pbs.calls("qstat"))


@pytest.mark.slow
def test_the_total_cpu_time_is_enforced(pbs, service):
    pbs.configure(job_history_enable=True)
    short_processes = script("while :; do seq 2000000 >/dev/null; done", resources=exact("TotalCPUTime", 1))
    ended = service.finish(service.submit(short_processes))
    assert members(ended, "Outcome", "Reason") == ("Failed", "it reached its CPU time limit")


def test_a_process_may_ask_for_more_cpu_time_than_the_job_has(service):
    activity = service.submit(script("ulimit -t", posix="<p:CPUTimeLimit>120</p:CPUTimeLimit>",
                                     resources=exact("TotalCPUTime", 60)))
    service.finish(activity)
    assert service.output(activity) == "60\n"


def test_a_job_that_is_moved_to_another_server_is_followed_by_its_folder(pbs, service, gate):
    pbs.configure(job_history_enable=True, scheduling=False)
    activity, cancelled = service.submit(gate.job(then="exit 3")), service.submit(gate.job())
    for each in (activity, cancelled):
        pbs.move_to_peer(service.reaches(each, "Queued")["JobID"])
        eventually(lambda: "moved to workq@peer.example" in service.status(each).get("Reason", ""))
    service.run("cancel", cancelled)
    assert service.finish(cancelled)["Outcome"] == "Cancelled"
    pbs.configure(scheduling=True)
    service.reaches(activity, "Running")
    gate.open()
    assert ending(service.finish(activity)) == ("Failed", "Failed", 3) and gate.arrivals == 1


def test_a_job_that_was_deleted_after_a_move_says_so(pbs, service, gate):
    pbs.configure(job_history_enable=True)
    activity = service.submit(gate.job(resources=exact("TotalCPUCount", 5)))
    job_id = service.reaches(activity, "Queued")["JobID"]
    service.stop()
    pbs.run("qdel", job_id)
    pbs.override(job_id, {"job_state": "M"})
    ended = service.start().finish(activity)
    assert ended["Outcome"] == "Failed" and "moved to another server" in ended["Reason"]
