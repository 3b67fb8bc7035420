"""The Info documents."""
import time

import pytest

from harness.documents import exact
from harness.records import members, moment, record
from harness.waiting import eventually
from standins.lsf import Host, Queue

MIB = 1 << 20
DAY = 86400


def test_each_status_of_a_host_has_its_state(lsf, service_with):
    expected = {"ok": ("up", "idle"), **dict.fromkeys(["closed_Full", "closed_Excl", "closed_Busy"], ("up", "full")),
                **dict.fromkeys(["closed_Adm", "closed_Lock", "closed_Wind", "closed_LIM", "closed_RC"],
                                ("offline", None)),
                **dict.fromkeys(["unavail", "unreach"], ("down", None))}
    lsf.configure(hosts=[Host(f"a-name-that-lsf-would-cut-{status}", status=status, comment="new disk")
                         for status in expected])
    hosts = {host["NativeState"]: host for host in service_with().list("hosts")}
    assert {status: members(host, "State", "Occupancy") for status, host in hosts.items()} == expected
    assert [status for status, host in hosts.items() if "Reason" not in host] == ["ok"]
    assert "new disk" in hosts["closed_Adm"]["Reason"]
    assert not {"FreeMemory", "TotalMemory", "CpuArch", "QueueLength1M"} & hosts["unavail"].keys()


@pytest.mark.parametrize("unit", [None, "GB"])
def test_all_load_indices_reach_host_info(lsf, service_with, unit):
    load = {"r15s": 0.5, "r1m": 1.5, "r15m": 2.5, "ut": 0.25, "pg": 3.5, "io": 40, "ls": 2, "it": 7, "tmp": 10240,
            "swp": 512, "mem": 3072, "scratch": 12.5, "health": "good"}
    lsf.configure(unit_for_limits=unit, hosts=[Host("a", type="LINUXPPC64LE", load=load, resources=["gpu"]), Host("b")],
                  queues=[Queue("normal"), Queue("only_b", hosts=["b"])])
    host = record(service_with(), "hosts", "a")
    assert members(host, "QueueLength15S", "QueueLength1M", "QueueLength15M", "CpuUtilization", "PagingActivity") \
        == (0.5, 1.5, 2.5, 0.25, 3.5)
    assert members(host, "FreeFilesystem", "FreeSwap", "FreeMemory", "TotalMemory", "TotalSwap") \
        == tuple(size * MIB for size in (10240, 512, 3072, 4096, 2048))
    assert members(host, "CpuArch", "OSName", "Queues") == ("powerpc", "linux", ["normal"])
    assert host["Features"] == ["gpu"]
    assert {each["Name"]: each.get("Total") for each in host["AdditionalResources"]} == {
        "type=LINUXPPC64LE": None,
        "io": 40, "ls": 2, "it": 7, "scratch": 12.5, "health=good": None, "gpu": None, "ncpus": 2,
        "mem_after_reservations": 3072 * MIB}


def test_a_host_closed_by_reserved_memory_says_so_and_still_has_it_free(lsf, service_with, gate):
    lsf.configure(hosts=[Host("a", load={"mem": 1000}, load_sched={"mem": 100}),
                         Host("b", load={"mem": 50, "r1m": 9.0}, load_sched={"mem": 100, "r1m": 4.0})])
    service = service_with()
    gate.enter(service, resources=exact("TotalPhysicalMemory", 950 * MIB))
    eventually(lambda: "reservations" in record(service, "hosts", "a").get("Reason", ""))
    reserved, loaded = service.list("hosts")
    assert members(reserved, "State", "Occupancy", "FreeMemory", "ReservedMemory", "Reason") == (
        "up", "full", 1000 * MIB, 950 * MIB,
        "reservations took its memory below the loadSched threshold of 100 MiB: 950 MiB is reserved, "
        "and 50 MiB is left")
    assert loaded["Reason"] == ("mem is 50M, past its loadSched threshold of 100M; "
                                "r1m is 9.0, past its loadSched threshold of 4.0")


def test_queues_have_their_limits(lsf, service_with):
    lsf.configure(queues=[Queue("normal"), Queue("night", 40, 90, 16, "Closed:Inact")])
    queues = {queue["QueueName"]: members(queue, "QueuePriority", "QueueEnabled", "MaxJobs", "Walltime", "IsDefault")
              for queue in service_with().list("queues")}
    assert queues == {"normal": (30, True, None, None, True), "night": (40, False, 16, 5400, False)}


@pytest.mark.parametrize("display_year", [False, True])
def test_dates_on_either_side_of_new_year_get_their_year(lsf, service_with, display_year):
    """On any day, one of the two dates is in another year."""
    earlier, later = (time.time() // 60 * 60 + days * DAY for days in (-300, 300))
    lsf.configure(display_year=display_year)
    job_id = lsf.submit_as("ann", "#BSUB -H\ntrue", submitted=earlier)
    name = lsf.reserve_as("ann", {"node1": 1}, later, later + 3 * DAY)
    service = service_with('timezone = "Asia/Seoul"')
    eventually(lambda: service.list("jobs") and service.list("reservations"))
    assert moment(record(service, "jobs", job_id)["SubmissionTime"]).timestamp() == earlier
    listed = record(service, "reservations", name)
    assert [moment(listed[end]).timestamp() for end in ("StartTime", "EndTime")] == [later, later + 3 * DAY]


def test_other_peoples_jobs_are_listed_with_their_outcomes_whatever_their_names(lsf, service):
    lsf.submit_as("ann", "#BSUB -J 'a \"b\" \\ \udcff }'\n#BSUB -Jd 'for the paper'\nexit 4")
    lsf.submit_as("bob", "echo {\necho }")
    eventually(lambda: [job["JobStatus"] for job in service.list("jobs")] == ["Done"] * 2)
    jobs = [members(job, "OwnerName", "JobName", "Description", "Outcome", "ExitCode") for job in service.list("jobs")]
    assert jobs == [("ann", 'a "b" \\ \ufffd }', "for the paper", "Failed", 4),
                    ("bob", "echo {;echo }", None, "Succeeded", 0)]
