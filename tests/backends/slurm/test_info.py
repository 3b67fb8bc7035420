import grp
from datetime import timedelta

from harness.places import ACCOUNT
from harness.records import members, moment, record
from harness.waiting import eventually
from slurm.probe import own_slurm

MIB = 1 << 20


def once(service, kind, name, **wanted):
    """The record, once it is listed with those members."""
    return eventually(lambda: [each for each in service.list(kind, "--name", name)
                               if wanted.items() <= each.items()])[0]


def test_an_outside_job_and_its_host(slurm, service):
    job_id = slurm.sbatch("--job-name=theirs", "--comment=a note", "--partition=short", "--time=5", "--nodelist=n2",
                          "--ntasks=2", "--mem=100M", "--gres=widget:1")
    job = once(service, "jobs", job_id, JobStatus="Running")
    assert members(job, "JobName", "Description", "OwnerName", "QueueName", "ExecutionHosts", "ActivityID") == (
        "theirs", "a note", ACCOUNT.pw_name, "short", ["n2"], None)
    assert moment(job["EstEndTime"]) - moment(job["StartTime"]) == timedelta(minutes=5)

    host = once(service, "hosts", "n2", Jobs=[job_id], NativeState="allocated")
    assert members(host, "State", "Occupancy", "CpuCount", "UsedCpuCount", "OSName", "Queues") == (
        "up", "full", 2, 2, "linux", ["batch", "short"])
    assert members(host, "TotalMemory", "ReservedMemory", "TotalFilesystem") == (4096 * MIB, 100 * MIB, 1024 * MIB)
    assert host["AdditionalResources"] == [{"Name": "gres/widget", "Total": 2, "Used": 1}]
    assert members(host, "Features", "Gpus") == (["rack2", "real"], None)


def test_outside_jobs_endings(slurm, service):
    for commands, expected in [("true", ("Succeeded", 0, None)), ("exit 3", ("Failed", 3, None)),
                               ("kill -9 $$", ("Failed", None, 9))]:
        job = once(service, "jobs", slurm.sbatch(commands=commands), JobStatus="Done")
        assert members(job, "Outcome", "ExitCode", "Signal") == expected


def test_each_task_of_an_array_is_a_job(slurm, service):
    array = slurm.sbatch("--array=1-3%1")
    once(service, "jobs", f"{array}_1", JobStatus="Running")
    assert record(service, "jobs", f"{array}_3")["JobStatus"] == "Pending"
    assert members(record(service, "queues", "batch"), "RunningJobs", "PendingJobs") == (1, 2)


def test_odd_names_spoil_nothing(slurm, service, gate):
    activity = gate.enter(service)
    names = ["two\nlines", "a|b;c@d", "caf\udcff", "9|root|RUNNING|0\n10|root", "<&>\x01"]
    ids = [slurm.sbatch("--hold", f"--job-name={name}", f"--comment={name}") for name in names]
    for job_id, name in zip(ids, names):
        shown = name.replace("\udcff", "\ufffd").replace("\x01", "\ufffd")
        assert members(once(service, "jobs", job_id), "JobName", "Description") == (shown, shown)
    assert {each["JobID"] for each in service.list("jobs") if each["JobStatus"] != "Done"} == {
        *ids, service.status(activity)["JobID"]}


def test_another_users_copy_of_our_comment_is_not_our_job(slurm, service, gate):
    activity = gate.enter(service)
    copy = slurm.run("sbatch", "--parsable", "--hold", "--wrap=true",
                     f"--comment={slurm.understood(service, activity)['Comment']}", as_root=True).strip()
    assert "ActivityID" not in once(service, "jobs", copy, OwnerName="root")
    gate.open()
    assert service.finish(activity)["Outcome"] == "Succeeded"
    assert slurm.show("job", copy)["JobState"] == "PENDING"


@own_slurm(SLURM_EXTRA_CONF="ReturnToService=0")
def test_closed_hosts_and_queues(slurm, service):
    once(service, "jobs", slurm.sbatch("--nodelist=n1"), JobStatus="Running")
    slurm.set_node("n1", "DRAIN", "bad disk | see\nNodeName=n9")
    slurm.set_node("n2", "DOWN")
    draining = once(service, "hosts", "n1", State="offline")
    assert members(draining, "UsedCpuCount", "Reason") == (1, "bad disk | see\nNodeName=n9")
    once(service, "hosts", "n2", State="down")
    assert len(service.list("hosts")) == 2

    slurm.run("scontrol", "update", "PartitionName=short", "State=DRAIN", "PriorityTier=7")
    assert members(once(service, "queues", "short", QueueEnabled=False), "Walltime", "QueuePriority") == (600, 7)
    assert "Walltime" not in record(service, "queues", "batch")


@own_slurm(SLURM_GPUS="yes")
def test_gpu_models_and_the_partitions_that_the_account_may_use(slurm, service_with):
    own_group = grp.getgrgid(ACCOUNT.pw_gid).gr_name
    for name, rule in [("ours", f"AllowGroups=daemon,{own_group}"), ("theirs", "AllowGroups=daemon"),
                       ("roots", "RootOnly=YES")]:
        slurm.run("scontrol", "create", f"PartitionName={name}", "Nodes=n2", rule)
    slurm.sbatch("--gres=gpu:a100:1")
    service = service_with()
    host = once(service, "hosts", "n1", UsedCpuCount=1)
    assert host["Gpus"] == [{"Model": "a100", "Total": 2, "Used": 1}, {"Model": "v100", "Total": 1, "Used": 0}]
    assert {"Name": "gres/gpu", "Total": 3, "Used": 1} in host["AdditionalResources"]

    once(service, "queues", "theirs")
    assert sorted(service.get("/v1/me").json["Queues"]) == ["batch", "ours", "short"]
