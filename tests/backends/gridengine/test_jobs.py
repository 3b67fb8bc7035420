"""Each mapping, as Grid Engine understood it."""
from gridengine.cell import assignments
from harness.documents import exact, job, script
from harness.records import members, printed_by, waits_for
from harness.waiting import eventually

MIB = 1 << 20
PLATFORM = """<CPUArchitecture><CPUArchitectureName>{}</CPUArchitectureName></CPUArchitecture>
    <OperatingSystem><OperatingSystemType><OperatingSystemName>LINUX</OperatingSystemName></OperatingSystemType>
    </OperatingSystem>"""


def consumable(name, amount):
    return f'<x:ConsumableResources><x:Resource name="{name}">{amount}</x:Resource></x:ConsumableResources>'


def running(cell, service, gate, *flags, **parts):
    return cell.understood(service.status(gate.enter(service, *flags, **parts))["JobID"])


def test_the_name_project_queue_and_tag_arrive(cell, service, gate):
    cell.add("prj", "p1", "name p1\noticket 0\nfshare 0\nacl NONE\nxacl NONE\n")
    activity = gate.enter(service, "--queue", "short.q",
                          identification="<JobName>1st: a/b</JobName><JobProject>p1</JobProject>")
    seen = cell.understood(service.status(activity)["JobID"])
    assert members(seen, "job_name", "project", "hard_queue_list", "account", "restart") \
        == ("j1st__a_b", "p1", "short.q", f"gridgate_{activity}", "n")
    assert service.status(activity)["JobName"] == "1st: a/b"
    gate.open()
    service.finish(activity)


def test_memory_consumables_and_cpu_time_are_divided_among_the_slots(cell, service, gate):
    seen = running(cell, service, gate, "--time", "25h", "--rerunnable", extensions=consumable("licence", 2),
                   resources=exact("TotalCPUCount", 2) + exact("TotalPhysicalMemory", 201 * MIB)
                   + exact("TotalCPUTime", 600))
    assert members(seen, "parallel environment", "restart") == ("smp range: 2", "y")
    assert assignments(seen["hard resource_list"]) \
        == {"h_rt": "90000", "h_cpu": "300", "virtual_free": "101M", "licence": "1"}


def test_a_job_runs_on_a_host_that_meets_its_demands(cell, service, gate):
    architecture = service.list("hosts")[0]["CpuArch"]
    seen = running(cell, service, gate, resources=PLATFORM.format(architecture)
                   + "<CandidateHosts><HostName>localhost</HostName></CandidateHosts>"
                   + "<ExclusiveExecution>true</ExclusiveExecution>" + exact("IndividualPhysicalMemory", 64 * MIB)
                   + "<x:NodeProperties><x:NodeProperty>bigmem</x:NodeProperty></x:NodeProperties>")
    asked = assignments(seen["hard resource_list"])
    assert members(asked, "mem_total", "exclusive", "bigmem") == ("64M", "true", "true")
    assert asked["arch"].startswith("(lx*")
    assert seen["hard_queue_list"] == "*@localhost"


def test_a_job_for_another_architecture_waits_and_says_why(service):
    waits_for(service, service.submit(job("true", resources=PLATFORM.format("sparc"))), "arch=")


def test_cpus_for_each_host_choose_the_parallel_environment(cell, service_with):
    cell.add("p", "pairs", cell.run("qconf", "-sp", "smp").replace("smp", "pairs").replace("$pe_slots", "2"))
    service = service_with(own='fixed_environments = { 2 = "pairs" }')
    activity = service.submit(job("true", resources=exact("IndividualCPUCount", 2) + exact("TotalResourceCount", 3)))
    assert cell.understood(service.reaches(activity, "Queued")["JobID"])["parallel environment"] == "pairs range: 6"
    assert printed_by(service, script("echo $PE $NSLOTS", resources=exact("IndividualCPUCount", 3))) == "smp 3\n"
    assert "IndividualCPUCount" in service.refusal(
        "submit", "-", input=job("true", resources=exact("IndividualCPUCount", 3) + exact("TotalResourceCount", 2)))


def test_native_options_arrive_but_cannot_replace_the_services(cell, service_with, gate):
    service = service_with('allow_native_specification = true\njob_categories = { low = ["-p -100"] }')
    native = "<x:NativeSpecification>{}</x:NativeSpecification>"
    seen = running(cell, service, gate, "--time", "5m",
                   extensions="<x:JobCategory>low</x:JobCategory>" + native.format("-ac k=v -soft -l bigmem=true"))
    assert members(seen, "priority", "context", "soft resource_list", "hard resource_list") \
        == ("-100", "k=v", "bigmem=true", "h_rt=300")
    for options in ("-A other", "-l h_rt=9", "-t 1-3"):
        refusal = service.refusal("submit", "--time", "5m", "-", input=job("true", extensions=native.format(options)))
        assert "NativeSpecification" in refusal


def test_what_grid_engine_refuses_ends_the_job_with_its_words(service):
    ended = service.finish(service.submit(job("true", extensions=consumable("unheard_of", 1))))
    assert ended["Outcome"] == "Refused" and 'unknown resource "unheard_of"' in ended["Reason"]


def test_a_job_in_the_error_state_shows_why_and_runs_once_released(cell, service, folder):
    prolog = folder / "prolog"
    prolog.write_text(f"#!/bin/sh\n[ -e {folder}/mended ] || exit 100\n")
    prolog.chmod(0o755)
    cell.change(["qconf", "-mattr", "queue", "prolog", prolog, "short.q"],
                ["qconf", "-mattr", "queue", "prolog", "NONE", "short.q"])
    activity = service.submit(job("true"), "--queue", "short.q")
    held = service.reaches(activity, "Held")
    assert members(held, "NativeState", "JobStatus") == ("Eqw", "Pending")
    eventually(lambda: "prolog" in service.status(activity)["Reason"])
    (folder / "mended").touch()
    service.run("release", activity)
    assert service.finish(activity)["Outcome"] == "Succeeded"


def test_an_amount_that_cannot_be_shared_as_asked_is_refused(service_with):
    service = service_with("allow_native_specification = true")
    one_licence = script("true", extensions=consumable("licence", 1))
    assert "per_job_resources" in service.refusal("submit", "--cpus", "4", "-", input=one_licence)
    more_slots = script("true", extensions="<x:NativeSpecification>-pe smp 4</x:NativeSpecification>")
    assert "may not use -pe" in service.refusal("submit", "--cpus", "1", "-", input=more_slots)
