"""What LSF understands of a job."""
import pytest

from harness import rest
from harness.documents import exact, script
from harness.records import members, printed_by, waits_for
from harness.waiting import eventually
from standins.lsf import Host, Queue

MIB = 1 << 20


def test_lsf_takes_every_option_and_runs_the_job_where_it_asks(lsf, service_with):
    lsf.configure(shared={"matlab": 2}, hosts=[
        Host("plain"), Host("power", type="LINUXPPC64LE", resources=["bigmem"]),
        Host("full", resources=["bigmem"], load={"tmp": 10}), Host("unasked", resources=["bigmem"]),
        Host("chosen", resources=["bigmem"])])
    service = service_with("""job_categories = { roomy = ["-G physics", '-R "select[swp > 1GB]"'] }""")
    candidates = "".join(f"<HostName>{name}</HostName>" for name in ("plain", "power", "full", "chosen"))
    activity = service.submit(script(
        "true", identification="<JobName>a run[1-5] \"$(x)\"</JobName><JobProject>p1</JobProject>",
        posix="<p:WallTimeLimit>90</p:WallTimeLimit><p:CPUTimeLimit>500</p:CPUTimeLimit>",
        resources=f"<CandidateHosts>{candidates}</CandidateHosts><ExclusiveExecution>true</ExclusiveExecution>"
                  "<CPUArchitecture>x86_64</CPUArchitecture><OperatingSystem>LINUX</OperatingSystem>"
                  + exact("IndividualDiskSpace", 100 * MIB) + exact("TotalCPUTime", 130)
                  + exact("TotalCPUCount", 2) + exact("TotalResourceCount", 1),
        extensions="<x:Queue>short</x:Queue><x:JobCategory>roomy</x:JobCategory>"
                   "<x:NodeProperties><x:NodeProperty>bigmem</x:NodeProperty></x:NodeProperties>"
                   "<x:ConsumableResources><x:Resource name='matlab'>2</x:Resource></x:ConsumableResources>"))
    assert members(service.finish(activity), "Outcome", "JobName") == ("Succeeded", 'a run[1-5] "$(x)"')
    [job] = lsf.jobs()
    assert (job.placement, job.run_limit, job.cpu_limit) == ({"chosen": 2}, 2, 3)
    assert members(job.options, "-P", "-q", "-G", "-x", "-rn") == ("p1", "short", "physics", True, True)


def test_slots_are_spread_over_as_many_hosts_as_were_asked_for(lsf, service):
    lsf.configure(hosts=[Host("a", 4), Host("b", 4)])
    for counts, placement in [({"TotalCPUCount": 3}, {"a": 3}), ({"TotalResourceCount": 2}, {"a": 1, "b": 1}),
                              ({"TotalCPUCount": 4, "IndividualCPUCount": 2}, {"a": 2, "b": 2}),
                              ({"TotalCPUCount": 3, "TotalResourceCount": 2}, {"a": 2, "b": 1})]:
        ended = service.finish(service.submit(script("true", resources="".join(map(exact, counts, counts.values())))))
        assert lsf.jobs()[-1].placement == placement
        assert ended["ExecutionHosts"] == list(placement)


@pytest.mark.parametrize("scope, unit", [("slot", None), ("host", "GB"), ("job", "MB")])
def test_memory_is_reserved_and_limited_however_the_site_counts_it(lsf, service_with, scope, unit):
    lsf.configure(memory_per=scope, unit_for_limits=unit)
    service = service_with(f'lsf.memory_per = "{scope}"')
    shape = exact("TotalCPUCount", 4) + exact("TotalResourceCount", 2)
    for memory in (exact("TotalPhysicalMemory", 1200 * MIB), exact("IndividualPhysicalMemory", 600 * MIB)):
        assert service.finish(service.submit(script("true", resources=shape + memory)))["Outcome"] == "Succeeded"
    assert [(sum(job.reserved.values()), job.memory_limit) for job in lsf.jobs()] == [(1200, 1200)] * 2


def test_a_pending_job_says_why(lsf, service):
    lsf.configure(queues=[Queue("normal", status="Open:Inact")])
    activity = service.submit(script("true", resources=exact("TotalPhysicalMemory", 2**40)))
    assert waits_for(service, activity, "inactivated")["Reason"] == "The queue is inactivated by the administrator"
    lsf.configure(queues=[Queue("normal")])
    waits_for(service, activity, "reserving resource (mem) not satisfied: 2 hosts")


def test_commands_get_a_clean_environment_and_jobs_only_what_locates_lsf(lsf, cluster, start_service):
    service = start_service(f'timezone = "Asia/Seoul"\n{cluster.config}',
                            {"LSF_ENVDIR": "/etc/lsf", "LSB_BJOBS_FORMAT": "id", "LSB_DEFAULTQUEUE": "short"})
    assert printed_by(service, script("echo $LSF_ENVDIR $TZ $LC_ALL $LSB_NTRIES")) == "/etc/lsf\n"
    environment = eventually(lambda: lsf.calls("bjobs"))[0].environment
    assert environment.pop("PATH").startswith(f"{lsf.bin}:")
    assert environment == {"LC_ALL": "C", "TZ": "Asia/Seoul", "LSF_ENVDIR": "/etc/lsf", "LSB_NTRIES": "1"}


def test_a_job_runs_where_its_gpus_are(lsf, service_with):
    lsf.configure(memory_per="slot", hosts=[Host("plain"), Host("old", gpus=["K80"]), Host("new", gpus=["A100"])])
    service = service_with("lsf.memory_per = 'slot'\ndefault_options = ['-gpu num=4:j_exclusive=yes']")
    activity = rest.submit(service, rest.shell("true", Tasks=2, Gpus=1, GpuModel="A100"))
    assert service.finish(activity)["Outcome"] == "Succeeded"
    [job] = lsf.jobs()
    assert (job.placement, job.options["-gpu"]) == ({"new": 2}, "num=1/host:gmodel=A100:j_exclusive=yes")
