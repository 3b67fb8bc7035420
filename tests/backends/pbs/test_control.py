"""Control actions, where PBS's commands do less than their exit codes say."""
from harness.documents import exact, job
from harness.health import diagnosed
from harness.waiting import eventually
from standins.pbs import Vnode


def waiting(service):
    activity = service.submit(job("true", resources=exact("TotalCPUCount", 5)))
    return activity, service.reaches(activity, "Queued")["JobID"]


def test_a_cancel_is_not_repeated_while_pbs_waits_to_kill_the_job(pbs, service, gate):
    pbs.configure(kill_delay=7)  # longer than the pause before a cancel that failed is repeated
    deaf, suspended = gate.enter(service, before="trap '' TERM"), gate.enter(service)
    service.run("suspend", suspended)
    service.run("cancel", deaf, suspended)
    assert [service.finish(each)["Outcome"] for each in (deaf, suspended)] == ["Cancelled"] * 2
    assert sum(len(call.arguments) for call in pbs.calls("qdel")) == 2


def test_why_tells_of_a_cancel_that_pbs_does_not_take(pbs, service, gate):
    activity = gate.enter(service)
    pbs.configure(vnodes=[Vnode("node1", state="down")])
    service.run("cancel", activity)
    assert "could not connect to MOM" in diagnosed(service, activity, "SiteOutage")
    pbs.configure(vnodes=[Vnode("node1")])
    assert service.finish(activity)["Outcome"] == "Cancelled"


def test_a_release_lifts_pbss_own_hold_or_says_who_can(pbs, service):
    activity, job_id = waiting(service)
    pbs.fail_to_start(job_id)
    diagnosed(service, activity, "HeldBySystem")
    pbs.configure(manager=False)
    assert "only a PBS manager" in service.refusal("release", activity)
    pbs.configure(manager=True)
    service.run("release", activity)
    assert pbs.jobs()[0]["job_state"] == "Q"
    service.run("release", activity)


def test_a_release_or_resumption_that_changes_nothing_is_an_error(pbs, service, new_gate):
    held, job_id = waiting(service)
    pbs.run("qhold", "-h", "s", job_id)
    service.reaches(held, "Held")
    assert "it is still held: Job held by" in service.refusal("release", held)

    pbs.configure(vnodes=[Vnode("node1", ncpus=1)])
    first, second = new_gate(), new_gate()
    activity = first.enter(service)
    service.run("suspend", activity)
    second.enter(service)
    assert "it is still suspended: Not Running" in service.refusal("resume", activity)
    assert "goes on by itself" in diagnosed(service, activity, "Suspended")
    second.open()
    service.reaches(activity, "Running")


def test_a_dependency_is_no_persons_hold(pbs, service):
    first = pbs.submit_as("someone", "-h")
    second = pbs.submit_as("someone", "-W", f"depend=afterok:{first}")
    eventually(lambda: service.list("jobs", "--name", second))
    assert f"depends on other jobs: afterok:{first}" in diagnosed(service, second, "WaitingForDependency")
