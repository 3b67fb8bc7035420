"""Submitting, controlling and ending jobs."""
import pytest

from harness import rest
from harness.documents import exact, job, script
from harness.records import members
from harness.waiting import eventually
from standins.loadleveler import JobClass, Machine


def test_loadleveler_takes_every_keyword_and_runs_the_job_where_it_asks(ll, service_with):
    ll.configure(machines=[Machine("node1"), Machine("node2", features=["bigmem"], resources={"matlab": 2})])
    service = service_with('job_categories = { net = ["network.MPI = sn_all,shared,US"] }')
    activity = service.submit(script(
        "ulimit -s; ulimit -n",
        identification="<JobName>a run</JobName><JobProject>p1</JobProject><Description>$(home)\\</Description>",
        posix="<p:WallTimeLimit>90</p:WallTimeLimit><p:StackSizeLimit>4194304</p:StackSizeLimit>"
              "<p:OpenDescriptorsLimit>99</p:OpenDescriptorsLimit><p:CPUTimeLimit>500</p:CPUTimeLimit>"
              "<p:CoreDumpLimit>0</p:CoreDumpLimit><p:FileSizeLimit>100</p:FileSizeLimit>"
              + "".join(f"<p:{limit}Limit>1000000000</p:{limit}Limit>"
                        for limit in ("DataSegment", "Memory", "VirtualMemory")),
        resources="<CandidateHosts><HostName>node1</HostName><HostName>node2</HostName></CandidateHosts>"
                  "<CPUArchitecture>x86_64</CPUArchitecture><OperatingSystem>LINUX</OperatingSystem>"
                  "<ExclusiveExecution>true</ExclusiveExecution>"
                  + exact("IndividualPhysicalMemory", 2**30) + exact("IndividualDiskSpace", 2**20)
                  + exact("IndividualCPUTime", 50) + exact("TotalCPUTime", 100) + exact("TotalCPUCount", 2)
                  + exact("TotalPhysicalMemory", 2**30),
        extensions="<x:Queue>short</x:Queue><x:JobCategory>net</x:JobCategory>"
                   "<x:NodeProperties><x:NodeProperty>bigmem</x:NodeProperty></x:NodeProperties>"
                   "<x:ConsumableResources><x:Resource name='matlab'>2</x:Resource></x:ConsumableResources>"))
    assert members(service.finish(activity), "Outcome", "JobName") == ("Succeeded", "a run")
    assert service.output(activity) == "4096\n99\n"
    [step] = ll.steps()
    assert set(step.hosts) == {"node2"}
    assert members(step.keywords, "step_name", "comment", "account_no") == (f"gg_{activity}", "$ (home)", "p1")


@pytest.mark.parametrize("counts", [{"TotalCPUCount": 4}, {"TotalResourceCount": 2},
                                    {"TotalCPUCount": 4, "IndividualCPUCount": 2},
                                    {"TotalCPUCount": 3, "TotalResourceCount": 2}], ids=str)
def test_a_parallel_step_shows_all_its_hosts_for_one_long_listing(ll, service, gate, counts):
    activity = gate.enter(service, resources="".join(exact(*count) for count in counts.items()))
    eventually(lambda: service.status(activity)["ExecutionHosts"] == ["node1", "node2"])
    calls = len(ll.calls("llq"))
    eventually(lambda: len(ll.calls("llq")) > calls + 2)
    assert sum("-l" in call.arguments for call in ll.calls("llq")) == 1


def test_commands_get_a_clean_environment(ll, loadleveler_cluster, start_service):
    start_service(f'timezone = "Asia/Seoul"\n{loadleveler_cluster.config}',
                  {"LL_RES_ID": "front.9.r", "LOADL_CONFIG": "/etc/site.cfg", "SECRET": "x"})
    environment = eventually(lambda: ll.calls("llq"))[0].environment
    assert environment.pop("PATH").startswith(f"{ll.bin}:")
    assert environment == {"LC_ALL": "C", "TZ": "Asia/Seoul", "LOADL_CONFIG": "/etc/site.cfg",
                           "LOADL_STATUS_LEVEL": "machine"}


def test_a_job_that_vanishes_is_lost(ll, service, gate):
    activity = gate.enter(service, "--time", "5m")
    ll.vanish(service.status(activity)["JobID"])
    assert members(service.finish(activity), "Outcome", "ExitCode") == ("Lost", None)


def test_a_job_killed_at_its_classes_limit_has_timed_out(ll, service, gate):
    ll.configure(classes=[JobClass("No_Class", wall_clock_limit=6)])
    ended = service.finish(gate.enter(service))
    assert ended["Outcome"] == "TimedOut" and "6s" in ended["Reason"]


def test_a_job_that_timed_out_while_the_service_was_down_is_not_taken_for_lost(ll, service, gate):
    activity = gate.enter(service, "--time", "8s")
    service.crash()
    eventually(lambda: ll.steps()[0].gone)
    assert service.start().finish(activity)["Outcome"] == "TimedOut"


def test_a_job_cancelled_from_outside_is_cancelled(ll, service, gate):
    activity = gate.enter(service)
    ll.run("llcancel", service.status(activity)["JobID"])
    ended = service.finish(activity)
    assert ended["Outcome"] == "Cancelled" and "outside" in ended["Reason"]


@pytest.mark.parametrize("flags, runs, outcome", [((), 1, "NodeFailed"), (("--rerunnable",), 2, "Succeeded")])
def test_a_vacated_job_runs_again_only_if_it_may(ll, service, gate, flags, runs, outcome):
    activity = gate.enter(service, *flags)
    ll.vacate(service.status(activity)["JobID"])
    eventually(lambda: ll.steps()[0].runs == 2)
    gate.open()
    assert (service.finish(activity)["Outcome"], gate.arrivals) == (outcome, runs)


@pytest.mark.parametrize("code, status, outcome", [("NR", "Pending", "NotRun"), ("SX", "Done", "Refused"),
                                                   ("CA", "Done", "Cancelled"), ("C", "Done", "Lost")])
def test_the_status_follows_the_table_and_the_outcome_what_happened(ll, service, code, status, outcome):
    activity = service.submit(script("true", resources=exact("IndividualPhysicalMemory", 2**40)))
    ll.force_state(service.reaches(activity, "Queued")["JobID"], code)
    assert members(service.finish(activity), "JobStatus", "Outcome", "NativeState") == (status, outcome, code)


def test_a_refusal_to_preempt_is_passed_on(ll, service, gate):
    ll.configure(preemption=False)
    activity = gate.enter(service)
    assert "llpreempt" in service.refusal("suspend", activity)
    assert service.status(activity)["SubState"] == "Running"


def test_it_does_without_the_format_codes_that_a_version_lacks(ll, service_with, gate):
    ll.configure(unknown_codes=["%sn"])
    service = service_with()
    activity = gate.enter(service)
    eventually(lambda: [job.get("ActivityID") for job in service.list("jobs")] == [activity])
    gate.open()
    assert service.finish(activity)["Outcome"] == "Succeeded"


def test_a_release_never_lifts_a_system_hold_even_for_an_administrator(ll, service):
    activity = service.submit(job("true", resources=exact("TotalCPUCount", 5)))
    step = service.reaches(activity, "Queued")["JobID"]
    ll.run("llhold", "-s", step)
    service.reaches(activity, "Held")
    assert "system hold" in service.refusal("release", activity)
    assert not any("-r" in call.arguments for call in ll.calls("llhold"))


def test_a_job_runs_where_its_gpus_are(ll, loadleveler_cluster, start_service):
    ll.configure(machines=[Machine("old", features=["gpu_k80"], resources={"cuda": 1}),
                           Machine("bare", features=["gpu_a100"]),
                           Machine("new", features=["gpu_a100"], resources={"cuda": 1})])
    service = start_service(f'poll_interval = "500ms"\n{loadleveler_cluster.config}\n'
                            'gpu_resource = "cuda"\ngpu_feature_prefix = "gpu_"')
    activity = rest.submit(service, rest.shell("true", Tasks=2, Gpus=1, GpuModel="a100"))
    assert service.finish(activity)["Outcome"] == "Succeeded"
    assert set(ll.steps()[0].hosts) == {"new"}
    assert service.list("hosts", "--name", "new")[0]["Gpus"][0]["Total"] == 1
