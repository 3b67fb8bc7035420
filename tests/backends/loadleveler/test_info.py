"""The Info documents."""
import time

from harness.documents import exact
from harness.records import members
from harness.waiting import eventually
from standins.loadleveler import JobClass, Machine


def test_hosts_have_their_states_and_figures(ll, service_with):
    ll.configure(machines=[Machine("a", cpus=4, load=1.0, swap=2048, disk=1024), Machine("b", state="Drned"),
                           Machine("c", state="Down"), Machine("d", state="Busy", arch="R6000", os="AIX53")])
    a, b, c, d = eventually(lambda: service_with().list("hosts"))
    assert members(a, "State", "Occupancy", "CpuArch", "OSName", "CpuCount", "UsedCpuCount") == (
        "up", "idle", "x86_64", "linux", 4, 0)
    assert members(a, "QueueLength1M", "CpuUtilization", "TotalMemory", "FreeMemory", "FreeSwap", "FreeFilesystem") == (
        1.0, 0.25, 4 * 2**30, 4 * 2**30, 2 * 2**20, 2**20)
    assert members(b, "State", "NativeState") == ("offline", "Drned")
    assert members(c, "State", "CpuCount", "Occupancy") == ("down", None, None)
    assert members(d, "State", "Occupancy", "CpuArch", "OSName") == ("up", "full", "powerpc", "aix")


def test_use_comes_from_the_consumables_or_else_from_the_count_of_jobs(ll, service, gate):
    def first_host():
        return members(service.list("hosts")[0], "UsedCpuCount", "ReservedMemory", "Jobs")

    activity = gate.enter(service, resources=exact("IndividualCPUCount", 2) + exact("TotalPhysicalMemory", 2**30))
    job = service.status(activity)["JobID"]
    eventually(lambda: first_host() == (2, 2**30, [job]))
    ll.configure(consumables=False)
    eventually(lambda: first_host()[1] is None and first_host()[0] >= 1)


def test_a_host_has_its_features_and_gpus(ll, service_with):
    ll.configure(machines=[Machine("a", features=["smt", "bigmem"], resources={"GPU": 2})])
    service = service_with()
    [host] = eventually(lambda: service.list("hosts"))
    assert members(host, "Features", "Gpus") == (["bigmem", "smt"], [{"Total": 2, "Used": 0}])


def test_an_active_reservation_takes_whole_hosts(ll, service):
    ll.reserve_as("daemon", ["node2"], time.time() - 60, time.time() + 600)
    eventually(lambda: [host["ReservedCpuCount"] for host in service.list("hosts")] == [0, 2])


def test_classes_become_queues(ll, service_with):
    ll.configure(classes=[JobClass("No_class"), JobClass("short", 600, maxjobs=3, comment="for: tests", priority=7)])
    usual, short = service_with().list("queues")
    assert members(usual, "IsDefault", "MaxJobs", "Walltime", "QueueEnabled") == (True, 4, None, True)
    assert members(short, "IsDefault", "MaxJobs", "Walltime", "QueuePriority") == (False, 3, 600, 7)
    assert short["AdditionalInfo"][0] == {"Name": "Class_comment", "Value": "for: tests"}


def test_jobs_from_outside_are_listed_and_counted(ll, service):
    step = ll.submit_as("daemon", "# @ job_name = wow!\n# @ class = short\n# @ hold = user\n# @ queue\ntrue\n")
    [job] = eventually(lambda: service.list("jobs"))
    assert members(job, "JobID", "JobName", "OwnerName", "JobStatus", "NativeState", "ActivityID") == (
        step, "wow!", "daemon", "Pending", "H", None)
    assert "SubmissionTime" in job
    assert members(service.list("queues", "--name", "short")[0], "PendingJobs", "JobIDs") == (1, [step])


def test_a_poll_is_one_command_however_many_jobs_wait(ll, service):
    for _ in range(20):
        ll.submit_as("daemon", "# @ hold = user\n# @ queue\ntrue\n")
    eventually(lambda: len(service.list("jobs")) == 20)
    assert {call.arguments[0] for call in ll.calls("llq")} == {"-r"}
