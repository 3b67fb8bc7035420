"""Each mapping, as Slurm understood it."""
import pytest

from harness.documents import exact, job, script
from harness.places import ACCOUNT
from harness.records import members, printed_by

MIB = 1 << 20
NATIVE = "allow_native_specification = true"


def candidates(*names):
    return f"<CandidateHosts>{''.join(f'<HostName>{name}</HostName>' for name in names)}</CandidateHosts>"


def consumable(name, amount):
    return f'<x:ConsumableResources><x:Resource name="{name}">{amount}</x:Resource></x:ConsumableResources>'


def native(text):
    return f"<x:NativeSpecification>{text}</x:NativeSpecification>"


def test_names_queue_and_time(slurm, service):
    activity = service.submit(job(
        "true", identification="<JobName>1st try/é</JobName><JobProject>p1</JobProject>",
        posix="<p:WallTimeLimit>61</p:WallTimeLimit>", extensions="<x:Queue>short</x:Queue>"))
    seen = slurm.understood(service, activity)
    assert members(seen, "JobName", "Account", "Partition", "TimeLimit", "Requeue", "Comment") == (
        "j1st_try___", "p1", "short", "00:02:00", "0", f"gridgate:{activity}:{ACCOUNT.pw_name}")
    assert seen["StdOut"].endswith(f"{activity}/control/log") and seen["WorkDir"].endswith(f"{activity}/work")
    assert service.finish(activity)["JobName"] == "1st try/é"


def test_resources(slurm, service):
    cases = [
        (exact("TotalCPUCount", 3), {"NumCPUs": "3", "NumTasks": "3"}),
        (exact("TotalResourceCount", 2), {"NumNodes": "2", "NumTasks": "2"}),
        (exact("IndividualCPUCount", 2) + exact("TotalCPUCount", 4), {"NumNodes": "2", "NtasksPerN:B:S:C": "2:0:*:*"}),
        (exact("TotalCPUCount", 3) + exact("TotalPhysicalMemory", 100 * MIB), {"MinMemoryCPU": "34M"}),
        (exact("TotalResourceCount", 2) + exact("TotalPhysicalMemory", 100 * MIB), {"MinMemoryNode": "50M"}),
        (exact("IndividualPhysicalMemory", 70 * MIB + 1), {"MinMemoryNode": "71M"}),
        (exact("IndividualDiskSpace", 5 * MIB), {"MinTmpDiskNode": "5M"}),
        ("<ExclusiveExecution>true</ExclusiveExecution>", {"OverSubscribe": "NO", "NumCPUs": "2"}),
        ("<x:NodeProperties><x:NodeProperty>real</x:NodeProperty><x:NodeProperty>rack2</x:NodeProperty>"
         "</x:NodeProperties>", {"Features": "rack2&real", "NodeList": "n2"}),
        (consumable("matlab", 2), {"Licenses": "matlab:2"}),
        (consumable("gres/widget", 2), {"TresPerNode": "gres/widget:2"}),
        ("<x:Rerunnable>true</x:Rerunnable>", {"Requeue": "1"}),
        (candidates("n2", "elsewhere"), {"ExcNodeList": "n1", "NodeList": "n2"}),
        (candidates("n1", "n2"), {"NumNodes": "1"}),
    ]
    activities = [service.submit(job("true", resources=resources)) for resources, _ in cases]
    for activity, (resources, expected) in zip(activities, cases):
        assert service.finish(activity)["Outcome"] == "Succeeded", resources
        seen = slurm.understood(service, activity)
        seen["TresPerNode"] = seen.get("TresPerNode", "").replace("gres:", "gres/")  # Slurm 22.05 has a colon
        assert {name: seen.get(name) for name in expected} == expected, resources


def test_a_job_may_ask_for_the_platform_that_the_nodes_have(service):
    host = service.list("hosts")[0]
    platform = f"<OperatingSystem>LINUX</OperatingSystem><CPUArchitecture>{host['CpuArch']}</CPUArchitecture>"
    assert printed_by(service, job("uname", resources=platform)) == "Linux\n"


def test_what_cannot_be_honoured_is_refused_by_name(service_with):
    service = service_with(NATIVE)
    for element, parts in [
        ("CandidateHosts", {"resources": candidates("elsewhere")}),
        ("CPUArchitecture", {"resources": "<CPUArchitecture>sparc</CPUArchitecture>"}),
        ("OperatingSystem", {"resources": "<OperatingSystem>AIX</OperatingSystem>"}),
        ("TotalCPUTime", {"resources": exact("TotalCPUTime", 60)}),
        ("MemoryLimit", {"posix": f"<p:MemoryLimit>{MIB}</p:MemoryLimit>"}),
        ("NativeSpecification", {"extensions": native("--comm=mine")}),
    ]:
        assert element in service.refusal("submit", "-", input=job("true", **parts))


def test_what_sbatch_refuses_ends_the_job_in_its_words(service):
    ended = service.finish(service.submit(job("true", resources=exact("IndividualPhysicalMemory", 65536 * MIB))))
    assert ended["Outcome"] == "Refused" and "Memory specification" in ended["Reason"]


def test_native_options_reach_slurm(slurm, service_with):
    service = service_with(f'{NATIVE}\njob_categories = {{ kind = ["--nice=7"] }}')
    activity = service.submit(job("true", extensions="<x:JobCategory>kind</x:JobCategory>" + native("--contiguous")))
    assert members(slurm.understood(service, activity), "Nice", "Contiguous") == ("7", "1")


def test_srun_spans_the_nodes_with_the_jobs_variables_and_not_sbatchs(service):
    document = script("srun sh -c 'echo $SLURMD_NODENAME $MINE $LC_ALL $TZ'", environment={"MINE": "kept"},
                      resources=exact("TotalResourceCount", 2))
    assert sorted(printed_by(service, document).splitlines()) == ["n1 kept", "n2 kept"]


def test_a_hold_is_the_owners_and_an_operators_shows_too(slurm, service, gate):
    gate.enter(service, resources=exact("TotalCPUCount", slurm.slots))
    activity = service.submit(job("true"))
    service.reaches(activity, "Queued")
    service.run("hold", activity)
    seen = slurm.understood(service, activity)
    assert members(seen, "Reason", "Priority") == ("JobHeldUser", "0")
    service.run("release", activity)
    slurm.run("scontrol", "hold", seen["JobId"], as_root=True)
    assert service.reaches(activity, "Held")["Reason"] == "JobHeldAdmin"


@pytest.mark.parametrize("action, state", [("suspend", "SUSPENDED"), ("cancel", "CANCELLED")])
def test_several_jobs_are_controlled_at_once(slurm, service, gate, action, state):
    activities = [gate.enter(service) for _ in range(2)]
    service.run(action, *activities)
    for activity in activities:
        service.reaches(activity, "Suspended" if action == "suspend" else "Ended")
        assert slurm.understood(service, activity)["JobState"] == state
