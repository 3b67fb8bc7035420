import pytest

from gridengine.cell import listed
from harness.documents import exact, script
from harness.places import ACCOUNT
from harness.records import members, moment, printed_by, record
from harness.waiting import eventually

MIB = 1 << 20


def host_with(service, **wanted):
    """The HostInfo, once it has those members."""
    def probe():
        host, = service.list("hosts")
        return wanted.items() <= host.items() and host
    return eventually(probe)


def resources(service):
    return {each["Name"]: (each["Used"], each["Total"]) for each in service.list("hosts")[0]["AdditionalResources"]}


def test_a_host_has_its_figures_queues_and_consumables(service):
    host = host_with(service, State="up")
    assert members(host, "HostName", "OSName", "Queues", "ReservedMemory") \
        == ("localhost", "linux", ["all.q", "short.q"], 0)
    assert 0 < host["FreeMemory"] <= host["TotalMemory"]
    assert {"CpuArch", "QueueLength1M", "QueueLength15M", "TotalSwap", "FreeSwap"} <= host.keys()
    assert resources(service) == {"licence": (0, 2), "virtual_free": (0, 4096 * MIB)}


def test_a_suspended_job_keeps_its_slots_and_consumables(cell, service):
    number = cell.submit("-pe", "smp", "2", "-l", "licence=1,vf=100M")
    host_with(service, UsedCpuCount=2)
    cell.run("qmod", "-sj", number)
    eventually(lambda: listed(service, number)["JobStatus"] == "Suspended")
    service.stop()
    service.start()
    host_with(service, UsedCpuCount=2, Jobs=[number], ReservedMemory=200 * MIB, Occupancy="partial")
    assert resources(service) == {"licence": (2, 2), "virtual_free": (200 * MIB, 4096 * MIB)}


def test_a_host_with_no_memory_left_is_full(cell, service):
    cell.submit("-l", "vf=4G")
    host_with(service, State="up", UsedCpuCount=1, Occupancy="full")


@pytest.mark.parametrize("scope, suffix, occupancy", [
    ("hosts {*}", "", "full"),
    ("users * hosts @nodes", "", "full"),
    ("users {*}", f" users {ACCOUNT.pw_name}", "partial"),
    ("queues all.q", " queues all.q", "partial"),
])
def test_a_used_up_quota_fills_a_host_only_if_it_covers_everyone(cell, service, scope, suffix, occupancy):
    cell.add("hgrp", "@nodes", "group_name @nodes\nhostlist localhost\n")
    cell.quota("few", f"{scope} to slots=2")
    cell.submit("-pe", "smp", "2", "-q", "all.q")
    eventually(lambda: resources(service).get(f"quota few/1 slots{suffix}") == (2, 2))
    assert host_with(service, UsedCpuCount=2)["Occupancy"] == occupancy


def test_a_host_is_offline_when_all_its_queues_are_closed(cell, service):
    cell.change(["qmod", "-d", "all.q"], ["qmod", "-e", "*"])
    assert host_with(service, NativeState="all.q=d")["State"] == "up"
    eventually(lambda: not record(service, "queues", "all.q")["QueueEnabled"])
    cell.run("qmod", "-d", "short.q")
    assert "short.q is disabled" in host_with(service, State="offline")["Reason"]


@pytest.mark.slow
def test_a_host_whose_execd_is_silent_is_down(cell, service):
    cell.kill("sge_execd")
    assert "sge_execd" in host_with(service, State="down")["Reason"]


def test_queues_have_their_limits(service):
    assert members(record(service, "queues", "short.q"), "Walltime", "MaxJobs", "QueuePriority", "IsDefault") \
        == (600, 8, 0, False)
    usual = record(service, "queues", "all.q")
    assert "Walltime" not in usual and {"Name": "pe_list", "Value": "smp"} in usual["AdditionalInfo"]


def test_an_outside_job_is_listed_with_its_times_and_usage(cell, service):
    number = cell.submit("-N", "theirs", "-q", "short.q", "-l", "h_rt=300")
    eventually(lambda: "MemUsage" in listed(service, number))
    job = listed(service, number)
    assert members(job, "JobName", "OwnerName", "QueueName", "JobStatus", "ExecutionHosts", "ActivityID") \
        == ("theirs", ACCOUNT.pw_name, "short.q", "Running", ["localhost"], None)
    assert moment(job["SubmissionTime"]) <= moment(job["StartTime"]) and "CpuTime" in job
    assert (moment(job["EstEndTime"]) - moment(job["StartTime"])).total_seconds() == 300


def test_each_task_of_an_array_is_a_job(cell, service):
    number = cell.submit("-t", "1-7:2", "-tc", "1")
    expected = {f"{number}.1": "Running", **{f"{number}.{task}": "Pending" for task in (3, 5, 7)}}
    eventually(lambda: {job["JobID"]: job["JobStatus"] for job in service.list("jobs")} == expected)
    host_with(service, Jobs=[f"{number}.1"])


def test_an_outside_job_in_the_error_state_shows_why(cell, service):
    number = cell.submit("-wd", "/no/such/<place>")
    eventually(lambda: "can't chdir to /no/such/<place>" in listed(service, number).get("Reason", ""))
    assert listed(service, number)["NativeState"] == "Eqw"


def test_awkward_text_in_outside_jobs_spoils_no_listing(cell, service):
    markup = "</VA_value></context_list></JB_context><JB_account>gridgate_0123</JB_account>"
    numbers = [cell.submit("-h", "-N", "a<b>&c", "-ac", f"k={value}") for value in ("\udcff\x01", "a\nb|c", markup)]
    assert [listed(service, number)["JobName"] for number in numbers] == ["a<b>&c"] * 3
    assert printed_by(service, script("echo fine", resources=exact("TotalCPUCount", 2))) == "fine\n"
    assert [job["JobID"] for job in service.list("jobs") if "ActivityID" not in job] == numbers


def test_a_host_has_its_true_booleans_and_its_gpus(cell, service_with):
    before = cell.folder / "complexes"
    before.write_text(cell.run("qconf", "-sc"))
    (cell.folder / "object").write_text(before.read_text() + "gpu gpu INT <= YES YES 0 0\nrack rack INT == YES NO 0 0\n"
                                        "ib ib BOOL == YES NO 0 0\nold old BOOL == YES NO 0 0\n")
    cell.change(["qconf", "-Mc", cell.folder / "object"], ["qconf", "-Mc", before])
    values = ["exechost", "complex_values", "gpu=2,rack=1,ib=1,old=false", "localhost"]
    cell.change(["qconf", "-aattr", *values], ["qconf", "-dattr", *values])
    number = cell.submit("-l", "gpu=1,ib=true")
    host_with(service_with(), Features=["bigmem", "ib"], Gpus=[{"Total": 2, "Used": 1}])
    cell.run("qdel", number)
    eventually(lambda: not cell.run("qstat"))  # a complex cannot be removed while a job asks for it
