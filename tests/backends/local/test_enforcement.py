import signal

import pytest

from harness.documents import job, script
from harness.records import members

MIB = 1 << 20
SPIN = "while :; do :; done"


def limit(element, value):
    return f"<p:{element}>{value}</p:{element}>"


def holding(mebibytes):
    """A command that keeps this much in memory, because nothing reads what it tries to write."""
    return f"dd if=/dev/zero bs={mebibytes}M count=1 | sleep 120"


def test_memory_limit_counts_all_of_a_jobs_processes(service):
    ended = service.finish(service.submit(script(f"{holding(30)} & {holding(30)}",
                                                 posix=limit("MemoryLimit", 50 * MIB))))
    assert members(ended, "ActivityState", "Outcome") == ("Failed", "OutOfMemory")
    assert "MemoryLimit" in ended["Reason"]


def test_a_job_within_its_limits_outlives_one_that_is_not(service, gate):
    modest = gate.enter(service, "--time", "1h", posix=limit("MemoryLimit", 50 * MIB))
    greedy = service.submit(script(holding(60), posix=limit("MemoryLimit", 50 * MIB)))
    assert service.finish(greedy)["Outcome"] == "OutOfMemory"
    gate.open()
    assert service.finish(modest)["Outcome"] == "Succeeded"


def test_total_cpu_time_counts_processes_that_have_come_and_gone(service):
    brief = "sh -c 'i=0; while [ $i -lt 20000 ]; do i=$((i + 1)); done'"
    total = "<TotalCPUTime><UpperBoundedRange>1</UpperBoundedRange></TotalCPUTime>"
    ended = service.finish(service.submit(script(f"while :; do {brief}; done", resources=total)))
    assert ended["Outcome"] == "TimedOut"
    assert "CPU time" in ended["Reason"]
    assert ended["CpuTime"] >= 1


def test_cpu_time_limit_ends_a_program_that_spins(service):
    ended = service.finish(service.submit(script(SPIN, posix=limit("CPUTimeLimit", 1) + limit("CoreDumpLimit", 0))))
    assert members(ended, "ActivityState", "Signal") == ("Failed", signal.SIGXCPU)
    assert "CPU time" in ended["Reason"]


def test_file_size_limit_cuts_a_file_short(service):
    posix = limit("FileSizeLimit", 4096) + limit("CoreDumpLimit", 0)
    activity = service.submit(job("head", "-c", "100000", "/dev/zero", posix=posix))
    assert members(service.finish(activity), "Outcome", "Signal") == ("Failed", signal.SIGXFSZ)
    assert len(service.output(activity)) == 4096


@pytest.mark.parametrize("element, value, command, complaint", [
    ("VirtualMemoryLimit", 50 * MIB, "dd if=/dev/zero of=/dev/null bs=100M count=1", "memory exhausted"),
    ("DataSegmentLimit", 50 * MIB, "dd if=/dev/zero of=/dev/null bs=100M count=1", "memory exhausted"),
    ("OpenDescriptorsLimit", 16, "paste" + " /dev/null" * 20, "Too many open files"),
    ("OpenDescriptorsLimit", 16, "ulimit -n 17", "not permitted"),
], ids=["address space", "data", "descriptors", "raising it"])
def test_a_program_cannot_go_past_a_limit(service, element, value, command, complaint):
    activity = service.submit(script(command, posix=limit(element, value)))
    assert service.finish(activity)["Outcome"] == "Failed"
    assert complaint in service.output(activity, "--stderr")


def test_a_limit_that_cannot_be_set_is_named_and_nothing_runs(service, gate):
    gate.open()
    ended = service.finish(service.submit(gate.job(posix=limit("OpenDescriptorsLimit", 1 << 40))))
    assert ended["Outcome"] == "Failed"
    assert "OpenDescriptorsLimit" in ended["Reason"]
    assert gate.arrivals == 0


def test_the_default_wall_time_is_enforced(start_service, gate):
    service = start_service('default_wall_time = "1s"')
    ended = service.finish(service.submit(gate.job()))
    assert ended["Outcome"] == "TimedOut"
    assert "wall time" in ended["Reason"]
