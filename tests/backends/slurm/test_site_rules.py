"""Slurm as sites configure it: wrappers, defaults, hidden nodes, accounts and limits."""
import re
import subprocess

import pytest

from harness.documents import exact, job, script
from harness.health import diagnosed, why
from harness.places import ACCOUNT, as_account
from harness.records import members, printed_by
from harness.waiting import eventually
from slurm.probe import own_slurm

CLOUD = """SuspendProgram=/bin/true
ResumeProgram=/bin/true
SuspendTime=3600
SuspendExcNodes=n[1-2]
NodeName=cloud1 NodeHostname=localhost NodeAddr=127.0.0.1 Port=1 CPUs=2 RealMemory=4096 State=CLOUD
PartitionName=elastic Nodes=n[1-2],cloud1
PartitionName=cloud Nodes=cloud1 State=DOWN"""


def on(*names):
    return "<CandidateHosts>" + "".join(f"<HostName>{name}</HostName>" for name in names) + "</CandidateHosts>"


def category(name):
    return f"<x:JobCategory>{name}</x:JobCategory>"


def wrap_sbatch(folder, commands):
    (folder / "sbatch").write_text(f"#!/bin/sh\n{commands}\n")
    (folder / "sbatch").chmod(0o755)
    return f'bin_dir = "{folder}"\n'


@pytest.fixture
def check(slurm, programs, folder):
    """Gives the verdict and the text of each line of gridgated --check, by its subject."""
    def run(settings=""):
        (folder / "site.toml").write_text(f"{settings}\n{slurm.config}")
        result = subprocess.run(as_account(programs / "gridgated", "--check", "--config", "site.toml", "--state-dir",
                                           "state"), cwd=folder, env=slurm.environment, capture_output=True, text=True)
        lines = {subject: f"{verdict} {text}" for verdict, subject, text in re.findall(
            r"^(\w+) +([^:]+): (.*)", result.stdout, re.MULTILINE)}
        assert (result.returncode != 0) == any(line.startswith("FAILED") for line in lines.values()), result
        return lines
    return run


def test_defaults_fill_in_what_a_job_and_its_category_leave_open(slurm, service_with):
    service = service_with("""
        default_project = "all"
        default_memory_per_cpu = "100MiB"
        default_options = ["--nice=5 --constraint=real"]
        queue_defaults.batch = {options = ["--nice=7"], wall_time = "3m"}
        queue_defaults.short = {project = "brief", memory_per_cpu = "50MiB"}
        job_categories.own = ["--partition=short --account=own", "--mem=30M --nice=9"]""")

    def understood(*flags, **parts):
        shown = slurm.understood(service, service.submit(job("true", **parts), *flags))
        return *members(shown, "Partition", "Account", "Nice", "Features"), shown.get("MinMemoryNode")

    assert understood() == ("batch", "all", "7", "real", "100M")
    assert understood("--queue", "short") == ("short", "brief", "5", "real", "50M")
    assert understood(extensions=category("own")) == ("short", "own", "9", "real", "30M")
    rack = "<x:NodeProperties><x:NodeProperty>rack1</x:NodeProperty></x:NodeProperties>"
    assert understood("--memory", "10M", identification="<JobProject>mine</JobProject>", extensions=rack) == (
        "batch", "mine", "7", "rack1", "10M")
    assert "runs in short" in service.refusal("submit", "--queue", "batch", "-",
                                              input=job("true", extensions=category("own")))


def test_a_wrapper_gets_its_variable_its_file_and_a_node_count_and_its_answer_is_read(slurm, start_service, folder):
    settings = wrap_sbatch(folder, """
        [ "$TICKET" = valid ] && grep -q '^#SBATCH --nodes=' "$2" || exit 1
        printf '5000 hours left.\\nYour \\033[1mjob %s\\033[0m is on its way.\\n' "$(/usr/bin/sbatch "$@")" """)
    service = start_service(f"""{settings}
        command_variables = ["TICKET"]
        script_as_file = true
        default_options = ["--nodes=1-2 --use-min-nodes"]
        {slurm.config}""", {**slurm.environment, "TICKET": "valid"})
    for cpus, nodes in [(1, "1"), (2, "1"), (3, "2")]:
        assert printed_by(service, script("echo $SLURM_JOB_NUM_NODES", resources=exact("TotalCPUCount", cpus))) \
            == f"{nodes}\n"
    assert "no id in the answer" not in service.log


def test_a_commands_cpus_are_on_one_node_if_one_is_large_enough(slurm, service, gate):
    other = slurm.sbatch("--nodes=2", "--ntasks-per-node=1")
    eventually(lambda: slurm.show("job", other)["JobState"] == "RUNNING")
    report = "echo $SLURM_JOB_NUM_NODES $(srun echo rank | wc -l)"
    assert printed_by(service, script(report, resources=exact("TotalCPUCount", 2))) == "2 2\n"
    together, wide = (service.run("submit", "--cpus", cpus, "--", "sh", "-c", report).stdout.strip() for cpus in "23")
    service.reaches(together, "Queued")
    slurm.run("scancel", other)
    assert [service.finish(each)["Outcome"] for each in (together, wide)] == ["Succeeded"] * 2
    assert [service.output(each) for each in (together, wide)] == ["1 2\n", "2 3\n"]


@own_slurm(SLURM_EXTRA_CONF=CLOUD)
def test_a_node_that_is_powered_down_is_excluded_or_chosen_as_any_other(slurm, service):
    pinned = service.submit(job("true", resources=on("n2")), "--queue", "elastic")
    assert slurm.understood(service, pinned)["ExcNodeList"] in ("cloud1,n1", "n1,cloud1")
    linux = "<OperatingSystem><OperatingSystemType><OperatingSystemName>LINUX</OperatingSystemName>" \
            "</OperatingSystemType></OperatingSystem>"
    unbooted = service.submit(job("true", resources=on("cloud1") + linux), "--queue", "cloud")
    assert slurm.understood(service, unbooted)["ExcNodeList"] == "n[1-2]"


@pytest.mark.parametrize("rule, cpus", [("MinNodes=2", "1"), ("MinNodes=2", "2"), ("MaxCPUsPerNode=1", "2")])
def test_a_job_is_not_held_to_one_node_where_its_partition_forbids_that(slurm, service_with, rule, cpus):
    slurm.run("scontrol", "create", "PartitionName=ruled", "Nodes=n[1-2]", rule)
    try:
        service = service_with()
        eventually(lambda: "ruled" in [queue["QueueName"] for queue in service.list("queues")])
        activity = service.submit(job("true"), "--queue", "ruled") if cpus == "1" else service.run(
            "submit", "--queue", "ruled", "--cpus", cpus, "--", "true").stdout.strip()
        assert service.finish(activity)["Outcome"] == "Succeeded"
    finally:
        slurm.run("scancel", "--partition=ruled")
        eventually(lambda: not slurm.run("squeue", "--noheader", "--partition=ruled"))
        slurm.run("scontrol", "delete", "PartitionName=ruled")


def test_sbatchs_variables_are_defaults_and_override_nothing(slurm, service_with):
    service = service_with('command_variables = ["SBATCH_TIMELIMIT=7", "SBATCH_PARTITION=short"]')
    own = service.submit(job("true"), "--queue", "batch", "--time", "9m")
    plain = service.submit(job("true"))
    assert [members(slurm.understood(service, each), "Partition", "TimeLimit") for each in (own, plain)] == [
        ("batch", "00:09:00"), ("short", "00:07:00")]


def test_check_finds_a_default_time_that_the_default_queue_does_not_allow(check):
    assert check('default_queue = "short"\ndefault_wall_time = "100h"')["queues"].startswith("FAILED")
    assert check('default_queue = "short"\ndefault_wall_time = "1m"')["queues"].startswith("ok")


def test_why_never_says_to_wait_for_what_will_not_come(slurm, service_with):
    service = service_with("allow_native_specification = true")
    failed = slurm.sbatch("--hold", commands="exit 1")
    dependent = service.submit(job("true", extensions=f"<x:NativeSpecification>--dependency=afterok:{failed}"
                                                      "</x:NativeSpecification>"))
    assert f"afterok:{failed}" in diagnosed(service, dependent, "WaitingForDependency")
    slurm.run("scontrol", "release", failed)
    assert f"a dependency that can no longer be met: afterok:{failed}" in diagnosed(service, dependent, "Unsatisfiable")

    slurm.run("scontrol", "create", "reservation", "ReservationName=m", "StartTime=now+2hours", "Duration=60",
              "Users=root", "Flags=maint,ignore_jobs", "Nodes=ALL")
    endless, long = service.submit(job("true")), service.submit(job("true"), "--time", "3h")
    said = diagnosed(service, endless, "TooMuchTime")
    assert re.search("time limit of less than (1h5|2h)", said) and "Wait" not in said
    assert "it could start now" in diagnosed(service, long, "WaitingForTime")


def test_check_finds_a_category_or_default_that_cannot_work(check, service_with):
    assert check('job_categories.fine = ["--partition=short --gres=widget:1"]')["dry run"].startswith("ok")
    assert "job_categories.gpu would be refused" in check('job_categories.gpu = ["--gres=gpu:1"]')["dry run"]
    assert "no queue gone" in check('job_categories.old = ["--partition=gone"]')["queues"]
    assert "default_options may not set --output" in check('default_options = ["--output=x"]')["translation"]
    assert "syntax error" in check('job_prologue = "if true"')["job_prologue"]

    service = service_with('job_categories = {fine = ["--nice=1"], broken = ["--array=1-2"]}')
    assert "job_categories.broken cannot work" in service.log
    assert service.refusal("submit", "-", input=job("true", extensions=category("x"))).endswith("site has: fine\n")


@pytest.mark.slow
@own_slurm(SLURM_ACCOUNTING="yes", SLURM_EXTRA_CONF="AccountingStorageEnforce=associations,limits,qos\n"
                                                    "AccountingStorageTRES=gres/widget")
def test_an_account_that_slurm_lacks_or_bars_or_limits_is_named(slurm, check, service_with):
    def sacctmgr(line):
        slurm.run("sacctmgr", "--immediate", *line.split())

    assert f"a plain job of {ACCOUNT.pw_name} would be refused" in check()["dry run"]
    # Without a default QOS, the new associations can crash slurmctld 22.05.
    sacctmgr("add account astro,local defaultqos=normal")
    sacctmgr("add qos each set MaxTRESPerJob=gres/widget=1")
    sacctmgr("add qos user set MaxTRESPerUser=gres/widget=1")
    sacctmgr(f"add user {ACCOUNT.pw_name} account=local qos=normal,each,user defaultqos=normal")
    eventually(lambda: check()["dry run"].startswith("ok"))

    service = service_with('default_qos = "each"\njob_categories.user = ["--qos=user"]')
    two = '<x:ConsumableResources><x:Resource name="gres/widget">2</x:Resource></x:ConsumableResources>'
    assert "allows one job" in diagnosed(service, service.submit(job("true", extensions=two)), "Unsatisfiable")
    assert "more than its quota allows" in diagnosed(
        service, service.submit(job("true", extensions=two + category("user"))), "Unsatisfiable")

    slurm.run("scontrol", "update", "PartitionName=short", "State=DOWN")
    barred = service.submit(job("true"), "--queue", "short")
    service.reaches(barred, "Queued")
    slurm.run("scontrol", "update", "PartitionName=short", "State=UP", "AllowAccounts=astro")
    assert "may not run in its queue" in diagnosed(service, barred, "Unsatisfiable")
    assert "Wait" not in why(service, barred)["Advice"]
