"""The account, variables and limits that a program starts with."""
from harness.documents import job, script
from harness.places import ACCOUNT
from harness.records import members, printed_by

MIB = 1 << 20


def test_a_job_has_its_accounts_variables_and_none_of_the_daemons(service_with):
    leaky = {name: "/of-the-daemon" for name in ("SECRET", "HOME", "USER", "LOGNAME", "TMPDIR")}
    service = service_with('job_path = "/site/bin:/usr/bin:/bin"', leaky)
    printed = printed_by(service, job("/usr/bin/env", "-0"))
    seen = dict(entry.split("=", 1) for entry in printed.split("\0")[:-1])
    assert members(seen, "HOME", "USER", "LOGNAME") == (ACCOUNT.pw_dir, ACCOUNT.pw_name, ACCOUNT.pw_name)
    assert seen["PATH"] == "/site/bin:/usr/bin:/bin"
    assert "of-the-daemon" not in printed
    assert "XDG_STATE_HOME" not in seen
    assert service.token not in printed


def test_a_job_runs_as_its_account_and_no_other(service):
    assert printed_by(service, job("id", "-un", posix=f"<p:UserName>{ACCOUNT.pw_name}</p:UserName>")) \
        == f"{ACCOUNT.pw_name}\n"
    assert "UserName" in service.refusal("submit", "-", input=job("id", posix="<p:UserName>root</p:UserName>"))


def test_the_prologue_prepares_each_job_but_the_jobs_own_variables_win(service_with):
    service = service_with("job_prologue = '''\nexport FIRST=site SECOND=site\necho \"it's the prologue\"\n'''")
    printed = printed_by(service, script("echo $FIRST $SECOND", environment={"SECOND": "job"}))
    assert printed == "it's the prologue\nsite job\n"


def test_the_program_sees_its_posix_limits(service):
    limits = [
        ("FileSizeLimit", "Max file size", 3 * MIB),
        ("CoreDumpLimit", "Max core file size", 0),
        ("DataSegmentLimit", "Max data size", 200 * MIB),
        ("LockedMemoryLimit", "Max locked memory", 32 * 1024),
        ("OpenDescriptorsLimit", "Max open files", 77),
        ("StackSizeLimit", "Max stack size", 2 * MIB),
        ("CPUTimeLimit", "Max cpu time", 120),
        ("ProcessCountLimit", "Max processes", 2000),
        ("VirtualMemoryLimit", "Max address space", 500 * MIB),
    ]
    posix = "".join(f"<p:{element}>{value}</p:{element}>" for element, _, value in limits)
    rows = printed_by(service, job("/bin/cat", "/proc/self/limits", posix=posix)).splitlines()
    soft = {row[:26].strip(): row[26:].split()[0] for row in rows}
    assert {row: soft[row] for _, row, _ in limits} == {row: str(value) for _, row, value in limits}
