"""What HTCondor understood of each request."""
import platform
import re

import pytest

from harness import soap
from harness.documents import exact, job, reservation, script, text
from harness.gate import Gate
from harness.records import members, printed_by, tomorrow
from harness.waiting import eventually
from htcondor.asking import (NO_MACHINE_SUITS, ONE_PARTITIONABLE_SLOT, ad_of, job_id, native, pool_with, precede,
                             submit_outside)

MIB = 1 << 20


def consumable(name, amount):
    return f"<x:ConsumableResources><x:Resource name='{name}'>{amount}</x:Resource></x:ConsumableResources>"


def test_htcondor_understands_a_full_request_and_runs_it(pool, service, gate):
    architecture = {"x86_64": "x86_64", "aarch64": "arm"}[platform.machine()]
    activity = gate.enter(
        service, posix="<p:WallTimeLimit>90000</p:WallTimeLimit>",
        identification="<JobName>my job</JobName><Description>about it</Description><JobProject>p1</JobProject>",
        resources="<CandidateHosts><HostName>n1.example.org</HostName><HostName>LOCALHOST</HostName></CandidateHosts>"
                  "<OperatingSystem><OperatingSystemType><OperatingSystemName>LINUX</OperatingSystemName>"
                  "</OperatingSystemType></OperatingSystem>"
                  f"<CPUArchitecture><CPUArchitectureName>{architecture}</CPUArchitectureName></CPUArchitecture>"
                  + exact("IndividualDiskSpace", 5 * MIB + 1) + exact("TotalCPUCount", 2)
                  + exact("TotalPhysicalMemory", 300 * MIB + 1),
        extensions="<x:Queue>other</x:Queue><x:NodeProperties><x:NodeProperty>bigmem</x:NodeProperty>"
                   "</x:NodeProperties>" + consumable("licence", 2))
    expected = {"JobBatchName": "my_job", "JobDescription": "about it", "AcctGroup": "p1", "RequestCpus": 2,
                "RequestMemory": 301, "RequestDisk": 5121, "Requestlicence": 2, "AllowedJobDuration": 90000,
                "GridgateId": activity, "GridgateQueue": "other", "ShouldTransferFiles": "NO", "JobUniverse": 5}
    ad = ad_of(pool, service, activity)
    assert {name: ad.get(name) for name in expected} == expected
    assert ad["Environment"] == f"GRIDGATE_JOB_ID={job_id(service, activity)}"


@pytest.mark.parametrize("parts", [
    {"resources": "<CandidateHosts><HostName>local</HostName><HostName>localhost.org</HostName></CandidateHosts>"},
    {"resources": "<CPUArchitecture><CPUArchitectureName>powerpc</CPUArchitectureName></CPUArchitecture>"},
    {"resources": "<OperatingSystem><OperatingSystemType><OperatingSystemName>MACOS</OperatingSystemName>"
                  "</OperatingSystemType></OperatingSystem>"},
    {"resources": exact("IndividualPhysicalMemory", 3000 * MIB)},
    {"extensions": NO_MACHINE_SUITS},
    {"extensions": consumable("licence", 3)},
    {"extensions": native("requirements = TARGET.Memory > 9000")},
], ids=["hosts", "architecture", "system", "memory", "property", "consumable", "native"])
def test_a_need_that_no_machine_meets_matches_no_slot(pool, service, parts):
    analysis = pool.run("condor_q", "-better-analyze", job_id(service, service.submit(job("true", **parts))))
    assert re.search(r"\b3 (slots )?are rejected by your job's requirements", analysis)  # later versions say "slots"


@pool_with(partitionable=ONE_PARTITIONABLE_SLOT)
def test_an_exclusive_job_takes_the_whole_machine(pool, service, gate):
    gate.enter(service, resources="<ExclusiveExecution>true</ExclusiveExecution>")
    eventually(lambda: pool.run("condor_status", "-constraint", 'SlotType == "Dynamic"', "-af", "Cpus") == "4\n")


def test_a_description_is_never_expanded(pool, service, gate):
    description = text('$(Cmd) $$(x) "q" é\nqueue\\')
    activity = gate.enter(service, identification=f"<Description>{description}</Description>")
    assert ad_of(pool, service, activity)["JobDescription"] == '_(Cmd) __(x) "q" é queue/'


def test_native_options_are_added(pool, service_with, gate):
    service = service_with('allow_native_specification = true\njob_categories.urgent = ["priority = 7"]')
    activity = gate.enter(service, extensions="<x:JobCategory>urgent</x:JobCategory>" + native(
        '+Flavour = "long"', "requirements = TARGET.SlotID == 3"))
    assert members(ad_of(pool, service, activity), "JobPrio", "Flavour", "RemoteHost") == (7, "long", "slot3@localhost")


def test_what_cannot_be_honoured_is_refused_by_name(pool, service):
    for element, parts in [("TotalResourceCount", {"resources": exact("TotalResourceCount", 2)}),
                           ("JobProject", {"identification": "<JobProject>$(x)</JobProject>"}),
                           ("Reservation", {"extensions": "<x:Reservation>r1</x:Reservation>"}),
                           ("NativeSpecification", {"extensions": native("executable = /bin/false")}),
                           ("NativeSpecification", {"extensions": native('+Cmd = "/bin/false"')})]:
        assert element in service.refusal("submit", "-", input=job("true", **parts))
    assert pool.ads("condor_q") == []


def test_a_job_that_htcondor_refuses_ends_in_its_words(service):
    ended = service.finish(service.submit(job("true", extensions=native("requirements = false) || (true"))))
    assert ended["Outcome"] == "Refused" and "Parse error" in ended["Reason"]


@pool_with(limited="MAX_JOBS_PER_OWNER = 1\nSUBMIT_REQUIREMENT_NAMES = Small\n"
                   "SUBMIT_REQUIREMENT_Small = RequestCpus < 2\n"
                   'SUBMIT_REQUIREMENT_Small_REASON = "one CPU only"')
def test_a_full_schedd_is_tried_again_but_its_policy_is_final(pool, service):
    ended = service.finish(service.submit(job("true", resources=exact("TotalCPUCount", 2))))
    assert ended["Outcome"] == "Refused" and "one CPU only" in ended["Reason"]
    in_the_way, = submit_outside(pool, "hold = true")
    activity = service.submit(job("true"))
    eventually(lambda: "MAX_JOBS_PER_OWNER" in service.status(activity).get("Reason", ""))
    pool.run("condor_rm", in_the_way)
    assert service.finish(activity)["Outcome"] == "Succeeded"


def test_a_hold_spares_a_job_that_has_just_started(pool, service_with, folder, gate):
    service = service_with(f'bin_dir = "{folder}"')
    needs_both = {"extensions": consumable("licence", 2)}
    earlier = Gate(folder)
    earlier.enter(service, before=f"(until [ -e {folder}/go ]; do sleep 0.1; done; kill $$) &", **needs_both)
    activity = service.submit(gate.job(before=f"touch {folder}/started", **needs_both))
    service.reaches(activity, "Queued")
    precede(pool, folder, "condor_hold", f"touch {folder}/go; until [ -e {folder}/started ]; do sleep 0.1; done")
    assert "no longer has it waiting" in service.refusal("hold", activity)
    gate.open()
    assert service.finish(activity)["Outcome"] == "Succeeded"


def test_a_site_that_names_no_queues_has_one(pool, start_service):
    service = start_service('backend = "htcondor"', pool.environment)
    queue, = service.list("queues")
    assert members(queue, "QueueName", "IsDefault", "QueueEnabled", "MaxJobs") == ("batch", True, True, 10000)
    assert queue["AdditionalInfo"] == [{"Name": "Schedd", "Value": "localhost"}]
    assert printed_by(service, script("echo ran"), "--queue", "batch") == "ran\n"


def test_the_fault_and_the_factory_say_that_there_are_no_reservations(service):
    reply = soap.call(service, soap.create_reservation(reservation(1, tomorrow(), duration=3600)))
    assert "has no reservations" in reply.fault("bes:UnsupportedFeatureFault")
    attributes = soap.call(service, "<bes:GetFactoryAttributesDocument/>").result
    assert soap.one(attributes, "//ctl:Reservations").text == "false"
    assert soap.ARDL not in soap.find(attributes, "//bes:BESExtension/text()")
    assert "Reservation" not in soap.find(attributes, "//ctl:Feature/text()")
