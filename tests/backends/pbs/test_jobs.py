"""What PBS understands of a job."""
import pytest

from harness import rest
from harness.documents import exact, job, script
from harness.mpi import spmd
from harness.records import members, printed_by, record, waits_for
from harness.waiting import eventually
from standins.pbs import Vnode

NODES = "cat $PBS_NODEFILE"


def hosts(*names):
    return "<CandidateHosts>" + "".join(f"<HostName>{name}</HostName>" for name in names) + "</CandidateHosts>"


def asked(pbs, *names):
    return members(pbs.jobs()[-1], *(f"Resource_List.{name}" for name in names))


def test_names_limits_and_native_options_reach_the_server(pbs, service_with):
    service = service_with("allow_native_specification = true")
    printed_by(service, job(
        "true", identification="<JobName>1 b</JobName><JobProject>physics</JobProject>",
        resources=exact("TotalCPUTime", 90) + exact("IndividualCPUTime", 61),
        extensions="<x:WallTime>PT36H</x:WallTime><x:Rerunnable>true</x:Rerunnable>"
                   "<x:NativeSpecification>-p 7 -P big</x:NativeSpecification>"))
    assert members(pbs.jobs()[0], "Job_Name", "Account_Name", "Rerunable", "Priority", "project", "Mail_Points") \
        == ("j1_b", "physics", "True", "7", "big", "n")
    assert asked(pbs, "walltime", "cput", "pcput") == ("36:00:00", "00:01:30", "00:01:01")
    printed_by(service, job("true"))
    assert pbs.jobs()[1]["Rerunable"] == "False"


def test_cpus_and_memory_are_spread_over_the_hosts_asked_for(pbs, service):
    resources = exact("TotalCPUCount", 3) + exact("TotalResourceCount", 2) + exact("TotalPhysicalMemory", 2**30)
    assert printed_by(service, script(NODES, resources=resources)).split() == ["node1", "node1", "node2"]
    assert asked(pbs, "select", "place") == ("1:ncpus=2:mem=512mb:mpiprocs=2+1:ncpus=1:mem=512mb", "scatter")


@pytest.mark.slow
def test_candidates_properties_and_resources_choose_the_host(pbs, service_with):
    pbs.configure(server_resources={"matlab": 2}, vnodes=[
        Vnode("node1"), Vnode("node2", state="offline"), Vnode("node3"),
        Vnode("node4", resources={"fast": "True", "cpu": "zen", "ngpus": 1})])
    service = service_with('pbs.job_wide_resources = ["matlab"]\npbs.architectures.x86_64 = "cpu=zen"')
    assert printed_by(service, script(NODES, resources=hosts("node2", "node3.cluster.example"))) == "node3\n"
    for needs in ("<x:NodeProperties><x:NodeProperty>fast</x:NodeProperty></x:NodeProperties>",
                  "<CPUArchitecture><CPUArchitectureName>x86_64</CPUArchitectureName></CPUArchitecture>",
                  '<x:ConsumableResources><x:Resource name="ngpus">1</x:Resource>'
                  '<x:Resource name="matlab">2</x:Resource></x:ConsumableResources>'):
        assert printed_by(service, script(NODES, resources=needs)) == "node4\n"
    assert asked(pbs, "select", "matlab") == ("1:ncpus=1:ngpus=1", "2")
    assert "CandidateHosts" in service.refusal(
        "submit", "-", input=job("true", resources=hosts("node1") + exact("TotalCPUCount", 3)))


def test_an_exclusive_job_shuts_others_out_and_the_wait_has_pbss_reason(service, gate):
    gate.enter(service, resources=hosts("node1") + "<ExclusiveExecution>true</ExclusiveExecution>")
    waits_for(service, service.submit(job("true", resources=hosts("node1"))), "Insufficient amount of resource")
    eventually(lambda: members(record(service, "hosts", "node1"), "NativeState", "Occupancy", "UsedCpuCount")
               == ("job-exclusive", "full", 1))


def test_each_process_of_an_spmd_job_has_its_threads_on_one_host(pbs, service_with):
    service = service_with('launchers.MPI = ["env PROCESSES={processes}"]')
    document = spmd("/bin/sh", "-c", f"{NODES}; echo $PROCESSES $OMP_NUM_THREADS", processes=2, threads=2)
    assert printed_by(service, document).split() == ["node1", "node2", "2", "2"]


@pytest.mark.slow
def test_several_jobs_are_suspended_and_cancelled_together(service, gate):
    activities = [gate.enter(service) for _ in range(2)]
    service.run("suspend", *activities)
    eventually(gate.is_frozen)
    service.run("cancel", *activities)
    assert [service.finish(each)["Outcome"] for each in activities] == ["Cancelled"] * 2


def test_only_an_operator_can_suspend(pbs, service, gate):
    pbs.configure(operator=False)
    assert "Unauthorized Request" in service.refusal("suspend", gate.enter(service))


@pytest.mark.parametrize("old", [False, True], ids=["escaped", "raw-newlines"])
def test_one_jobs_text_cannot_pass_for_anothers_record(pbs, service, gate, old):
    pbs.configure(old=old)
    activity = gate.enter(service)
    ours = service.status(activity)["JobID"]
    forgery = f"\n\nJob Id: {ours}\n    job_state = F\n"
    theirs = pbs.submit_as("eve", "-h", "-N", "odd", "-v", f"A=\udcff{'x' * 80},B={forgery}")
    assert (forgery in pbs.run("qstat", "-f", "-w").stdout) == old
    listed = eventually(lambda: service.list("jobs", "--name", theirs))
    assert members(listed[0], "JobName", "OwnerName", "NativeState") == ("odd", "eve", "H")
    assert members(service.status(activity), "SubState", "NativeState") == ("Running", "R")
    assert len(service.list("jobs")) == 2


def test_a_job_runs_where_its_gpus_are(pbs, service_with):
    pbs.configure(vnodes=[Vnode("plain"), Vnode("old", resources={"ngpus": 2, "gpu_type": "k80"}),
                          Vnode("new", resources={"ngpus": 2, "gpu_type": "a100"})])
    service = service_with()
    assert printed_by(service, script(NODES, extensions="<x:Gpus>2</x:Gpus><x:GpuModel>a100</x:GpuModel>")) == "new\n"
    assert record(service, "hosts", "old")["Gpus"][0]["Model"] == "k80"
    both = rest.submit(service, rest.shell(NODES, Tasks=2, TasksPerHost=1, GpusPerHost=2))
    assert service.finish(both)["Outcome"] == "Succeeded" and sorted(service.output(both).split()) == ["new", "old"]
