"""Each fault is caused on a real Slurm."""
import os
import signal
from contextlib import contextmanager

import pytest

from harness.documents import exact, job, reservation, script
from harness.health import diagnosed, events, examined, health, host, impatient, repairs, why
from harness.soap import about, call
from harness.waiting import eventually
from slurm.probe import own_slurm

GATHERING = ("JobAcctGatherType=jobacct_gather/linux\nJobAcctGatherFrequency=1\n"
             "JobAcctGatherParams=OverMemoryKill")


def on(name):
    return f"<CandidateHosts><HostName>{name}</HostName></CandidateHosts>"


@contextmanager
def changed(slurm, subject, change, undo):
    slurm.run("scontrol", "update", subject, *change.split())
    try:
        yield
    finally:
        slurm.run("scontrol", "update", subject, undo, check=False)


@pytest.fixture
def too_wide(slurm):
    """Submits a job of 4 CPUs to a queue that then shrinks to 2. Slurm 24.11 refuses one that is too wide at once."""
    def submit(service):
        with changed(slurm, "PartitionName=batch", "State=DOWN", "State=UP"):
            activity = service.submit(job("true"), "--cpus", "4")
            service.reaches(activity, "Queued")
            slurm.run("scontrol", "update", "PartitionName=batch", "Nodes=n1")
        return activity

    yield submit
    slurm.run("scontrol", "update", "PartitionName=batch", "Nodes=n[1-2]")


def test_what_can_never_start_is_named_with_its_numbers_and_told_of_once(service_with, too_wide, mail):
    service = service_with(impatient("TooMuchTime", "TooManyCpus") + mail.settings
                           + 'notify.owner_domain = "example.org"\nnotify.gather = "1s"')
    long = service.submit(job("true"), "--queue", "short", "--time", "1h")
    wide = too_wide(service)
    assert "asks for 4 CPUs; the hosts of queue batch have 2 in all" in diagnosed(service, wide, "TooManyCpus", True)
    diagnosed(service, long, "TooMuchTime", stuck=True)
    assert ("asks for 60 minutes; queue short allows 10. Ask for less, or use queue batch."
            in service.run("why", long).stdout)
    assert service.status(long)["Diagnosis"] == "TooMuchTime"
    eventually(lambda: len(mail.mails) == 2)

    service.crash()
    assert examined(service.start(), 2)["Stuck"] == 2
    assert sorted(each["Subject"] for each in mail.mails) == sorted(
        [f"gridgate: activity {long} stuck: TooMuchTime", f"gridgate: activity {wide} stuck: TooManyCpus"])
    assert [text.split(":")[0] for text in events(service, long)][-2:] == ["stuck, TooMuchTime", "alarm"]


def test_a_job_from_outside_that_can_never_start_is_named_by_slurms_reason(slurm, service_with):
    service = service_with(impatient("Unsatisfiable"))
    number = slurm.sbatch("--nodes=5", "--hold")  # Slurm 24.11 would refuse it otherwise
    slurm.run("scontrol", "release", number, check=False)  # it complains of the size
    eventually(lambda: service.list("jobs", "--name", number))
    assert "the scheduler says: Partition" in diagnosed(service, number, "Unsatisfiable", stuck=True)
    assert service.list("jobs", "--name", number)[0]["Diagnosis"] == "Unsatisfiable"


def test_a_closed_queue_and_offline_hosts_are_named_until_they_open(slurm, service_with):
    service = service_with(impatient("QueueClosed", "HostsOffline"))
    with changed(slurm, "PartitionName=short", "State=DOWN", "State=UP"), \
            changed(slurm, "NodeName=n2", "State=DRAIN Reason=dimm", "State=RESUME"):
        shut_out = service.submit(job("true"), "--queue", "short")
        pinned = service.submit(job("true", resources=on("n2")))
        outside = slurm.sbatch("--nodelist=n2")
        eventually(lambda: service.list("jobs", "--name", outside))
        diagnosed(service, outside, "HostsOffline")
        assert "queue short, which is closed" in diagnosed(service, shut_out, "QueueClosed", stuck=True)
        assert "n2 is offline: dimm" in diagnosed(service, pinned, "HostsOffline", stuck=True)
    for each in (shut_out, pinned):
        assert "Diagnosis" not in service.finish(each)


def test_a_busy_queue_of_healthy_jobs_raises_no_alarm(slurm, service_with, gate, hook):
    service = service_with(impatient("TooManyCpus", "TooMuchMemory", "TooMuchTime", "Unsatisfiable", "QueueClosed",
                                     "HostsOffline", "HeldBySystem", "HostDown", "PastLimit", mode="repair")
                           + f'notify.admins = ["{hook.url}"]\nnotify.gather = "1s"')
    gate.enter(service, "--cpus", "4", "--time", "5m")
    first, second, held = (service.submit(job("true"), "--cpus", "4", "--time", "5m") for _ in range(3))
    service.reaches(held, "Queued")
    service.run("hold", held)
    later = slurm.sbatch("--begin=now+3600")
    follower = slurm.sbatch(f"--dependency=afterok:{later}")
    by_hand = slurm.sbatch("--hold")

    assert "have 0 free for it, of 4" in diagnosed(service, first, "WaitingForSlots")
    eventually(lambda: "at about 20" in diagnosed(service, second, "WaitingForPriority"))
    assert "on request" in diagnosed(service, held, "Held")
    eventually(lambda: service.list("jobs", "--name", by_hand))
    for number, diagnosis in ((follower, "WaitingForDependency"), (by_hand, "Held"), (later, "WaitingForTime")):
        diagnosed(service, number, diagnosis)
    examined(service, 7)
    assert examined(service, 7)["Stuck"] == 0 and hook.posts == []


@own_slurm()
def test_a_failed_launch_is_reported_and_then_repaired_but_not_for_a_job_from_outside(slurm, service_with):
    service = service_with(impatient("HeldBySystem"))
    spool = slurm.folder / "cluster/spool/n1"
    spool.rename(spool.with_name("away"))
    outside = slurm.sbatch("--nodelist=n1", "--hold")
    activity = service.submit(job("true", resources=on("n1")), "--rerunnable")
    slurm.run("scontrol", "release", outside)
    words = diagnosed(service, activity, "HeldBySystem", stuck=True)
    assert "launch failed requeued held" in words and "gridgate would clear the fault and release it" in words
    assert repairs(service, activity) == []

    spool.with_name("away").rename(spool)
    slurm.run("scontrol", "update", "NodeName=n1", "State=RESUME", check=False)
    service.stop()
    service.config = service.config.replace('"report"', '"repair"')
    assert service.start().finish(activity)["Outcome"] == "Succeeded"
    assert repairs(service, activity) == ["repair: attempt 1 of 3 to clear the fault and release it"]
    assert "not submitted through gridgate" in diagnosed(service, outside, "HeldBySystem", stuck=True)


def test_a_host_below_the_memory_floor_is_closed_until_memory_is_released(slurm, service_with, new_gate):
    service = service_with(impatient(mode="repair", memory_floor="100MiB"))
    gate = new_gate()
    with changed(slurm, "NodeName=n2", "State=DRAIN Reason=dimm", "State=RESUME"):
        gate.enter(service, "--memory", "4040M")
        eventually(lambda: "DRAIN" in slurm.show("node", "n1")["State"])
        third = service.submit(job("true"))
        assert "all but 56 MiB on n1, and the floor is 100 MiB" in diagnosed(service, third, "WaitingForMemory")

        service.crash()
        service.start()
        n1 = host(service, "n1")
        assert "drain" in n1["NativeState"]
        assert (n1["State"], n1["Occupancy"]) == ("up", "full") and "the floor is 100 MiB" in n1["Reason"]
        gate.open()
        assert service.finish(third)["Outcome"] == "Succeeded"
        assert host(service, "n2")["State"] == "offline"


def test_a_host_that_a_person_has_taken_over_is_not_reopened(slurm, service_with, gate):
    service = service_with(impatient(mode="repair", memory_floor="100MiB"))
    activity = gate.enter(service, "--memory", "4040M", resources=on("n1"))
    eventually(lambda: "DRAIN" in slurm.show("node", "n1")["State"])
    with changed(slurm, "NodeName=n1", "State=DRAIN Reason=dimm", "State=RESUME"):
        eventually(lambda: host(service, "n1")["State"] == "offline")
        gate.open()
        service.finish(activity)
        examined(service, 0)
        assert "DRAIN" in slurm.show("node", "n1")["State"]


@own_slurm()
def test_a_host_on_which_jobs_fail_at_once_is_closed_for_a_while(slurm, service_with, hook):
    service = service_with(impatient(mode="repair", host_failures=2, host_rest="20s")
                           + f'notify.admins = ["{hook.url}"]\nnotify.gather = "1s"')
    for name in ("n2", "n1", "n1"):
        service.finish(service.submit(script("exit $BROKEN", environment={"BROKEN": int(name == "n1")},
                                             resources=on(name))))
    eventually(lambda: host(service, "n1").get("Reason") == "gridgate: jobs fail here")
    assert "2 jobs in a row have failed there" in eventually(lambda: health(service)["HostFinding"])[0]["Evidence"]
    assert eventually(lambda: hook.with_cause("FailingHost"))[0]["Items"][0]["HostName"] == "n1"
    assert service.finish(service.submit(job("true")))["ExecutionHosts"] == ["n2"]
    eventually(lambda: host(service, "n1")["State"] == "up")
    assert len(hook.posts) == 1


@own_slurm(SLURM_EXTRA_CONF=GATHERING)
def test_an_idle_job_and_one_that_is_killed_for_its_memory_are_named(slurm, service_with):
    service = service_with(impatient() + 'health.ages.NoCpuUse = "3s"')
    idle = service.submit(job("sleep", "600"), "--memory", "100M")
    greedy = service.submit(job("python3", "-c", "import time; a = b'x' * 300_000_000; time.sleep(600)"),
                            "--memory", "50M")
    assert "has used next to no CPU" in diagnosed(service, idle, "NoCpuUse", stuck=True)
    assert service.finish(greedy)["Diagnosis"] == "OutOfMemory"
    assert "it asked for 50 MiB" in diagnosed(service, greedy, "OutOfMemory")


def test_a_job_that_is_requeued_again_and_again_is_named(slurm, service_with, gate):
    service = service_with(impatient(requeues=2))
    activity = gate.enter(service, "--rerunnable")
    number = service.status(activity)["JobID"]
    slurm.run("scontrol", "requeue", number)
    service.reaches(activity, "Queued")
    slurm.run("scontrol", "update", f"JobId={number}", "StartTime=now+2")
    service.reaches(activity, "Running")
    assert why(service, activity)["Diagnosis"] == "Healthy"
    slurm.run("scontrol", "requeue", number)
    assert "requeued by the scheduler 2 times" in diagnosed(service, activity, "RequeuedRepeatedly", stuck=True)


@own_slurm()
def test_a_job_whose_node_hangs_is_stuck_completing(slurm, service_with, gate):
    service = service_with(impatient("StuckCompleting"))
    activity = gate.enter(service, resources=on("n1"))
    daemon = slurm.signal("slurmd-n1", signal.SIGSTOP)
    try:
        slurm.run("scancel", service.status(activity)["JobID"])
        assert "has been completing on n1" in diagnosed(service, activity, "StuckCompleting", stuck=True)
    finally:
        os.kill(daemon, signal.SIGCONT)


@pytest.mark.slow
@own_slurm(SLURMD_TIMEOUT="30")
def test_only_a_rerunnable_job_is_requeued_off_a_dead_node(slurm, service_with, new_gate):
    service = service_with(impatient("HostDown", mode="repair"))
    slurm.set_node("n1", "DRAIN")
    once, again = new_gate(), new_gate()
    fragile, rerunnable = once.enter(service), again.enter(service, "--rerunnable")
    slurm.set_node("n1", "RESUME")
    slurm.signal("slurmd-n2", signal.SIGKILL)
    words = diagnosed(service, fragile, "HostDown", stuck=True)
    assert "is on n2, which is down" in words and "it is not Rerunnable" in words
    eventually(lambda: again.arrivals == 2, 180)
    assert service.reaches(rerunnable, "Running")["ExecutionHosts"] == ["n1"]
    assert repairs(service, rerunnable) == ["repair: attempt 1 of 3 to requeue it"] and once.arrivals == 1


@pytest.mark.slow
@own_slurm(SLURM_EXTRA_CONF="OverTimeLimit=10")
def test_a_job_past_its_limit_and_one_whose_reservation_has_ended_are_named(slurm, service_with, gate):
    service = service_with(impatient("PastLimit", "ReservationEnded"))
    name = service.reserve(reservation(slots=1, duration=60))
    overdue = gate.enter(service, "--time", "1m", "--reservation", name)
    left_out = service.submit(job("true"), "--time", "1m", "--reservation", name)
    assert "after its time limit of 1m" in diagnosed(service, overdue, "PastLimit", patience=120)
    assert f"waits for reservation {name}, which ended" in diagnosed(service, left_out, "ReservationEnded", True)


def test_memory_that_a_suspended_job_keeps_is_blamed_but_not_its_slots(slurm, service_with, gate):
    service = service_with(impatient("SuspendedTooLong"))
    sleeper = gate.enter(service, "--memory", "3G", resources=on("n1") + exact("TotalResourceCount", 1))
    service.run("suspend", sleeper)
    waiting = service.submit(job("true", resources=on("n1")), "--memory", "2G")
    words = diagnosed(service, waiting, "WaitingForMemory")
    assert "all but 1 GiB on n1, and it asks for 2 GiB" in words and "gridgate yield" in words
    assert "slots" not in diagnosed(service, sleeper, "SuspendedTooLong", stuck=True)


def warned(service, gate):
    """A job that is yielding, and has ignored the signal."""
    activity = gate.enter(service, "--rerunnable", before="trap '' USR1")
    call(service, about("ctl:YieldActivities", activity, more="<ctl:Grace>600</ctl:Grace>"))
    eventually(lambda: why(service, activity)["Yield"] == "Warned")
    return activity


def test_a_job_that_is_cancelled_in_its_grace_stays_cancelled_and_a_grace_can_be_cut_short(slurm, service, new_gate):
    cancelled, hurried = warned(service, new_gate()), warned(service, new_gate())
    slurm.run("scancel", service.status(cancelled)["JobID"])
    service.run("yield", "--grace", "0", hurried)
    assert service.finish(cancelled)["Outcome"] == "Cancelled" and service.status(hurried)["SubState"] == "Held"


def test_a_job_that_slurm_will_not_requeue_starts_again_where_it_is(slurm, service, gate):
    activity = gate.enter(service, "--rerunnable")
    slurm.run("scontrol", "update", f"JobId={service.status(activity)['JobID']}", "Requeue=0")
    assert "the scheduler refused" in service.refusal("yield", activity)
    eventually(lambda: gate.arrivals == 2)
    gate.open()
    assert service.finish(activity)["Outcome"] == "Succeeded"
