import os
import shutil
from pathlib import Path

from harness.documents import script
from harness.feeds import entity, glue2
from harness.records import members
from harness.waiting import eventually

MIB = 1 << 20


def meminfo(label):
    rows = dict(line.split(":") for line in Path("/proc/meminfo").read_text().splitlines())
    return int(rows[label].split()[0]) * 1024


def the_host(service):
    host, = service.list("hosts")
    return host


def test_by_default_the_host_is_the_whole_machine(start_service):
    service = start_service()
    host = the_host(service)
    assert members(host, "HostName", "OSName") == (os.uname().nodename, "linux")
    assert host["CpuCount"] == len(os.sched_getaffinity(0))
    assert members(host, "TotalMemory", "TotalSwap") == (meminfo("MemTotal"), meminfo("SwapTotal"))
    assert host["TotalFilesystem"] == shutil.disk_usage(service.state).total
    assert 0 < host["FreeMemory"] < host["TotalMemory"]
    assert 0 <= host["FreeSwap"] <= host["TotalSwap"]
    assert 0 < host["FreeFilesystem"] <= host["TotalFilesystem"]


def test_the_load_figures_follow_the_kernels(start_service):
    service = start_service('poll_interval = "1s"')

    def agrees():
        host, (one, _, fifteen) = the_host(service), os.getloadavg()
        return abs(host["QueueLength1M"] - one) < 0.02 and abs(host["QueueLength15M"] - fifteen) < 0.02

    eventually(agrees)
    eventually(lambda: "CpuUtilization" in the_host(service))
    assert 0 <= the_host(service)["CpuUtilization"] <= 1


def test_the_settings_bound_the_host_and_jobs_take_from_it(service, gate):
    assert members(the_host(service), "CpuCount", "TotalMemory", "ReservedMemory") == (4, 1024 * MIB, 0)
    assert the_host(service)["FreeMemory"] <= 1024 * MIB

    def load():
        return members(the_host(service), "UsedCpuCount", "ReservedMemory", "Occupancy")

    gate.enter(service, "--cpus", "2", "--memory", "256MiB")
    eventually(lambda: load() == (2, 256 * MIB, "partial"))
    gate.enter(service, "--memory", "768MiB")
    eventually(lambda: load() == (3, 1024 * MIB, "full"))
    gate.open()
    eventually(lambda: load() == (0, 0, "idle"))


def test_a_running_jobs_memory_is_measured(start_service):
    service = start_service('poll_interval = "1s"')
    activity = service.submit(script("dd if=/dev/zero bs=40M count=1 | sleep 120"))
    eventually(lambda: service.status(activity).get("MemUsage", 0) >= 40 * MIB)
    assert service.status(activity)["MemUsage"] < 80 * MIB


def test_glue2_does_not_count_reserved_slots_as_free(start_service):
    service = start_service("[local]\ncpus = 8")
    service.run("reserve", "--slots", "6", "--duration", "10m")
    assert entity(glue2(service), "ComputingShare")["FreeSlots"] == "2"
