import os

import pytest

from harness.documents import exact, job
from harness.records import printed_by

GIB = 1 << 30


def architecture(name):
    return f"<CPUArchitecture><CPUArchitectureName>{name}</CPUArchitectureName></CPUArchitecture>"


def system(name):
    return (f"<OperatingSystem><OperatingSystemType><OperatingSystemName>{name}</OperatingSystemName>"
            "</OperatingSystemType></OperatingSystem>")


def hosts(*names):
    return f"<CandidateHosts>{''.join(f'<HostName>{name}</HostName>' for name in names)}</CandidateHosts>"


REFUSED = {
    "CPUArchitecture": architecture("sparc"),
    "OperatingSystem": system("AIX"),
    "CandidateHosts": hosts("elsewhere"),
    "TotalCPUCount": exact("TotalCPUCount", 5),
    "IndividualCPUCount": exact("IndividualCPUCount", 5),
    "TotalResourceCount": exact("TotalResourceCount", 2),
    "TotalPhysicalMemory": exact("TotalPhysicalMemory", GIB + 1),
    "IndividualPhysicalMemory": exact("IndividualPhysicalMemory", GIB + 1),
    "IndividualDiskSpace": exact("IndividualDiskSpace", GIB),
    "NodeProperties": "<x:NodeProperties><x:NodeProperty>bigmem</x:NodeProperty></x:NodeProperties>",
    "ConsumableResources": '<x:ConsumableResources><x:Resource name="matlab">2</x:Resource></x:ConsumableResources>',
    "NativeSpecification": "<x:NativeSpecification>-x</x:NativeSpecification>",
}


@pytest.mark.parametrize("element", REFUSED)
def test_what_the_machine_cannot_give_is_refused_by_name(service, element):
    assert element in service.refusal("submit", "-", input=job("true", resources=REFUSED[element]))
    assert service.list("jobs") == []


def test_a_job_may_ask_for_exactly_this_machine(service):
    host, = service.list("hosts")
    resources = (hosts("elsewhere", os.uname().nodename) + system("LINUX") + architecture(host["CpuArch"])
                 + exact("TotalCPUCount", 4) + exact("TotalPhysicalMemory", GIB) + exact("TotalResourceCount", 1))
    assert printed_by(service, job("echo", "ran", resources=resources)) == "ran\n"
