"""Batch scripts, and the flags that stand for their directives."""
import json
import re
import subprocess

import pytest

from harness.documents import job
from harness.places import ROOT
from harness.waiting import eventually

SCRIPT = """#!/bin/sh
#SBATCH -J fit --ntasks=2 --cpus-per-task=2 --mem=100M -t 45 --export=ALL,A=1
echo "$SLURM_JOB_NAME $SLURM_NTASKS $SLURM_CPUS_PER_TASK $A ${SECRET-none} $*"
"""


def test_a_script_runs_with_its_arguments_and_only_the_variables_that_are_named(start_service):
    service = start_service("local.cpus = 4", {"SECRET": "kept"})
    result = service.run("submit", "--wait", "-", "--", "a b", input=SCRIPT)
    assert result.stdout == "fit 2 2 1 none a b\n" and "only variables that are named" in result.stderr
    flags = ["--name=other", "-n", "3", "-c1", "--env", "A=2", "--env", "SECRET"]
    assert service.run("submit", "--wait", *flags, "-", input=SCRIPT).stdout == "other 3 1 2 kept \n"


@pytest.mark.parametrize("flags, expected, gone", [
    (["--time", "2-00:00:00"], "--time=2880", "--time=45"), (["-t", "01:30:00"], "--time=90", "--time=45"),
    (["--memory", "1G"], "--mem-per-cpu=256M", "--mem="), (["--mem-per-cpu", "10"], "--mem-per-cpu=10M", "--mem="),
    (["--cpus", "3"], "--ntasks=3", "--cpus-per-task"), (["--nodes", "2"], "--nodes=2", "--nodes=1"),
    (["--gpus", "a100:2"], "gpu:a100:2", "--licenses"), (["--project", "p1", "--qos", "high"], "--qos=high", "--gres"),
], ids=str)
def test_a_flag_overrides_a_directive(run, flags, expected, gone):
    shown = run("gridgate", "translate", "--backend", "slurm", *flags, "-", input=SCRIPT).stdout
    assert expected in shown and gone not in shown


@pytest.mark.parametrize("backend, expected", [
    ("lsf", "#BSUB -n 4"), ("pbs", "ncpus=4:mem=100mb:mpiprocs=2:ompthreads=2"), ("htcondor", "request_cpus = 4"),
    ("gridengine", "h_rt=00:45:00"), ("loadleveler", "wall_clock_limit = 00:45:00")])
def test_a_slurm_script_is_translated_for_another_scheduler(run, backend, expected):
    shown = run("gridgate", "translate", "--backend", backend, "-", input=SCRIPT).stdout
    assert expected in shown and "#SBATCH" not in shown


def test_all_that_cannot_be_honoured_is_refused_at_once_and_can_be_ignored(service):
    script = ("#!/bin/sh\n#SBATCH -p nowhere\n#SBATCH --signal=USR1\n#SBATCH -t 5\n#SBATCH --qos=high\n"
              "#SBATCH --mail-user=ann@example.org --mail-type=END\n#SBATCH -d afterok:999999\necho ran\n")
    before = service.list("jobs")
    said = service.refusal("submit", "-", input=script)
    assert re.findall(r"standard input:(\d)", said) == list("235667") and len(service.list("jobs")) == len(before)
    ignoring = [f"--ignore-directive={name}" for name in re.findall(r"--ignore-directive (\S+)", said)]
    assert service.run("submit", "--wait", *ignoring, "-", input=script).stdout == "ran\n"


def test_a_script_that_is_run_as_a_command_gets_a_warning(service):
    (service.folder / "job.sh").write_text(SCRIPT)
    for command in (["./job.sh"], ["bash", "job.sh"]):
        printed = service.run("submit", "--input", "job.sh", "--", *command)
        assert "job.sh:2: the script's directives are not read" in printed.stderr
    assert service.run("submit", "--input", "job.sh", "--", "wc", "job.sh").stderr == ""


def test_a_script_in_any_language_and_encoding_runs(service):
    (service.folder / "latin.py").write_bytes(b"#!/usr/bin/python3\n# coding: latin-1\n#BSUB -J p\n"
                                              b"print(ascii('\xe9\x1b%41'))")
    assert service.run("submit", "--wait", "latin.py").stdout == "'\\xe9\\x1b%41'\n"
    assert service.run("submit", "--wait", "-", input="#$ -cwd\necho ${BASH_VERSION:+bash}").stdout == "bash\n"


def test_the_flags_work_on_jsdl_and_on_a_command(service):
    array = service.submit(job("/bin/sh", "-c", "echo $GRIDGATE_MEMBER $A"), "--array=0,5", "--env=A=1", "--hold",
                           "--output=%a/out")
    assert [each["SubState"] for each in service.list("jobs", "--sweep", array)] == ["Held"] * 2
    service.run("release", array)
    assert service.finish(array)["Members"] == 2
    assert [service.output(f"{array}_{index}", f"{index}/out") for index in (0, 5)] == ["0 1\n", "5 1\n"]
    assert "Command:" in service.run("status", f"{array}_0").stdout


def test_a_name_in_a_dependency_is_one_of_your_jobs(service, gate):
    first = gate.enter(service, "--name", "prepare")
    for directive in ("#$ -hold_jid prepare,absent", '#BSUB -w "done(prep*)"', "#SBATCH -J prepare -d singleton"):
        activity = service.submit(f"{directive}\ntrue\n")
        waiting = json.loads(service.run("status", "--json", activity).stdout)["JobInfo"][0]
        assert waiting.get("After", waiting.get("AfterAny")) == [first]
    assert "no job of that name" in service.refusal("submit", "-", input="#BSUB -w done(absent)\ntrue\n")


def test_mail_is_sent_only_on_the_occasions_that_are_named(start_service, mail):
    service = start_service(mail.settings + 'notify.gather = "100ms"\nnotify.owner_domain = "example.org"')
    for name, status in (("good", 0), ("bad", 1)):
        service.finish(service.submit(f"#!/bin/sh\n#SBATCH -J {name} --mail-type=FAIL\nsleep 0.3; exit {status}\n"))
    eventually(lambda: mail.mails)
    [only] = mail.mails
    assert "bad" in str(only) and "good" not in str(only) and only["To"].endswith("@example.org")


def test_the_manuals_pipeline_prints_what_it_says(service, folder):
    page = (ROOT / "docs/coming-from-sbatch.md").read_text()
    commands = "".join(re.findall(r"```sh\n(.*?)```", page, re.DOTALL))
    printed = subprocess.check_output(["sh", "-ec", commands], cwd=folder, text=True,
                                      env=service.environment | {"PATH": f"{service.programs}:/usr/bin:/bin"})
    assert [printed] == re.findall(r"```text\n(.*?)```", page, re.DOTALL)


def test_a_key_is_refused_with_a_dependency_that_may_mean_other_jobs_at_the_next_try(service):
    refused = service.run("submit", "--key", "k", "-J", "two", "-d", "singleton", "--", "true", check=False)
    assert refused.returncode == 1 and "--key needs dependencies by id" in refused.stderr
