"""The Info documents, and what they cost."""
import json

from harness.documents import exact, job
from harness.places import ACCOUNT
from harness.records import members, moment, record
from harness.waiting import eventually
from htcondor.asking import (NO_MACHINE_SUITS, ONE_PARTITIONABLE_SLOT, STATIC_SLOTS, ad_of, job_id, pool_with, precede,
                             submit_outside)

MIB = 1 << 20


def host_shows(service, **expected):
    def probe():
        host, = service.list("hosts")
        return all(host.get(name) == value for name, value in expected.items()) and host
    return eventually(probe)


def listed(service, ids):
    """Their JobInfo, once all are there."""
    def probe():
        jobs = {each.get("JobID"): each for each in service.list("jobs")}
        return jobs.keys() >= set(ids) and [jobs[each] for each in ids]
    return eventually(probe)


def test_both_kinds_of_slot_fold_into_one_machine(pool, service):
    idle = host_shows(service, HostName="localhost", OSName="linux", CpuCount=4, TotalMemory=4096 * MIB,
                      ReservedMemory=0, Queues=["other", "usual"], NativeState="Unclaimed/Idle")
    assert {"CpuArch", "QueueLength1M", "FreeFilesystem"} <= idle.keys()
    ids = submit_outside(pool, "request_licence = 1", "request_memory = 256") \
        + submit_outside(pool, "requirements = TARGET.SlotID == 2")
    host_shows(service, State="up", Occupancy="partial", UsedCpuCount=2, ReservedMemory=1280 * MIB, Jobs=sorted(ids),
               AdditionalResources=[{"Name": "licence", "Total": 2, "Used": 1}])


@pool_with(static=STATIC_SLOTS)
def test_a_suspended_job_keeps_its_static_slot(pool, service, gate):
    activity = gate.enter(service)
    service.run("suspend", activity)
    host_shows(service, NativeState="Claimed/Suspended,Unclaimed/Idle", CpuCount=4, UsedCpuCount=1,
               ReservedMemory=1024 * MIB, Jobs=[job_id(service, activity)])
    assert ad_of(pool, service, activity)["JobStatus"] == 7


@pool_with(partitionable=ONE_PARTITIONABLE_SLOT)
def test_a_partitionable_slot_with_no_memory_left_is_full(service, gate):
    gate.enter(service, resources=exact("TotalPhysicalMemory", 4096 * MIB))
    host_shows(service, State="up", Occupancy="full", CpuCount=4, UsedCpuCount=1, ReservedMemory=4096 * MIB)


@pool_with(remembering="ABSENT_REQUIREMENTS = true\nEXPIRE_INVALIDATED_ADS = true\n"
                       "COLLECTOR_PERSISTENT_AD_LOG = $(SPOOL)/absent")
def test_a_machine_is_offline_while_drained_or_closed_and_down_when_absent(pool, service):
    pool.run("condor_drain", "-reason", "new disks", "slot1@localhost")
    host_shows(service, State="offline", Reason="new disks")
    pool.run("condor_drain", "-cancel", "slot1@localhost")
    host_shows(service, State="up", Reason=None)
    with open(pool.environment["CONDOR_CONFIG"], "a") as configuration:
        configuration.write("START = false\n")
    pool.run("condor_reconfig", "-daemon", "startd")
    host_shows(service, State="offline", Reason="its START expression is false")
    pool.run("condor_off", "-daemon", "startd")
    host_shows(service, State="down", CpuCount=4, UsedCpuCount=None)


def test_outside_jobs_and_arrays_are_listed(pool, service):
    running, = submit_outside(pool, "description = a nap", "allowed_execute_duration = 900")
    array = submit_outside(pool, "hold = true", "batch_name = sweep", count=3)
    for each in listed(service, array):
        assert members(each, "JobName", "JobStatus", "NativeState") == ("sweep", "Pending", "Held")
        assert "on hold" in each["Reason"] and not {"StartTime", "ActivityID"} & each.keys()
    eventually(lambda: "MemUsage" in listed(service, [running])[0])
    seen, = listed(service, [running])
    assert members(seen, "JobName", "Description", "OwnerName") == ("sleep", "a nap", ACCOUNT.pw_name)
    assert members(seen, "JobStatus", "ExecutionHosts", "CpuTime") == ("Running", ["localhost"], 0)
    assert (moment(seen["EstEndTime"]) - moment(seen["StartTime"])).total_seconds() == 900
    assert members(record(service, "queues", "usual"), "RunningJobs", "PendingJobs") == (1, 3)


def test_odd_text_in_outside_jobs_spoils_no_listing(pool, service):
    odd = ['MY.JobBatchName = "a\udcff\x01 | }, { \\"ClusterId\\": 1"', 'MY.JobBatchName = {[a = 1], real("NaN")}',
           'MY.JobBatchName = strcat("a", "b")', "MY.GridgateQueue = 1e999"]
    ids = [submit_outside(pool, "hold = true", line)[0] for line in odd]
    assert [each["JobName"] for each in listed(service, ids)] == ['a\ufffd\ufffd | }, { "ClusterId": 1', *["sleep"] * 3]
    assert len(service.list("jobs")) == len(odd)


def test_a_job_that_copies_a_tag_is_not_taken_for_the_activity(pool, service, gate):
    activity = gate.enter(service)
    copy, = submit_outside(pool, "hold = true", f'MY.GridgateId = "{activity}"')
    assert "ActivityID" not in listed(service, [copy])[0]
    gate.open()
    assert service.finish(activity)["Outcome"] == "Succeeded"
    assert pool.ads("condor_q", copy)[0]["JobStatus"] == 5


def test_a_poll_is_one_command_however_many_jobs_there_are(pool, service_with, folder):
    calls = folder / "calls"
    for program in ("condor_q", "condor_status", "condor_history", "condor_rm"):
        precede(pool, folder, program, f'echo {program} "$@" >>{calls}')
    service = service_with(f'bin_dir = "{folder}"')
    ids = submit_outside(pool, "hold = true", count=50)
    ids += [job_id(service, service.submit(job("true", extensions=NO_MACHINE_SUITS))) for _ in range(5)]
    listed(service, ids)
    calls.write_text("")
    eventually(lambda: calls.read_text().count("condor_status -schedd") >= 3)
    eventually(lambda: "condor_q" in calls.read_text() and "condor_status -json" in calls.read_text())
    lines = calls.read_text().splitlines()
    assert sorted(line.split()[0] for line in set(lines)) == ["condor_q", "condor_status", "condor_status"]
    assert len(lines) < len(ids)


@pool_with(own="")
def test_an_outage_changes_nothing_and_submissions_wait_for_its_end(pool, service):
    waiting = service.submit(job("true", extensions=NO_MACHINE_SUITS))
    service.reaches(waiting, "Queued")
    pool.run("condor_off", "-daemon", "schedd")
    eventually(lambda: json.loads(service.run("jobs", "--json").stdout)["Stale"])
    later = service.submit(job("true"))
    eventually(lambda: "condor_submit" in service.status(later).get("Reason", ""))
    assert service.status(waiting)["SubState"] == "Queued"
    pool.run("condor_on", "-daemon", "schedd")
    assert service.finish(later)["Outcome"] == "Succeeded"
    assert service.status(waiting)["SubState"] == "Queued"


@pool_with(gpus="MACHINE_RESOURCE_INVENTORY_GPUs = $(LIBEXEC)/condor_gpu_discovery -simulate:2,2,3,1 -properties\n"
                + ONE_PARTITIONABLE_SLOT)
def test_gpus_have_the_model_that_their_slot_names(pool, service):
    """The partitionable slot has two Tesla V100s and a TITAN RTX, and so names no model."""
    host_shows(service, Gpus=[{"Total": 3, "Used": 0}], Features=None)
    submit_outside(pool, "request_gpus = 1", 'require_gpus = DeviceName == "TITAN RTX"')
    host_shows(service, Gpus=[{"Total": 2, "Used": 0}, {"Model": "TITAN RTX", "Total": 1, "Used": 1}])
