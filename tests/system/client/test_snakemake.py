"""The profile for Snakemake. The tests with Snakemake itself are slow only because it takes minutes to install."""
import json
import shutil
import signal
import subprocess

import pytest

from harness.places import ROOT, as_account
from harness.waiting import PATIENCE, eventually

WORKFLOW = """
rule all:
    input: "sum"
rule part:
    output: "part{{n}}"
    threads: 2
    resources: mem_mb=900, runtime=10
    shell: "touch began{{wildcards.n}}; until [ -e go ]; do sleep 0.1; done; {then} echo {{wildcards.n}} >{{output}}"
rule total:
    input: "part1", "part2"
    output: "sum"
    shell: "cat {{input}} >{{output}}"
"""


@pytest.fixture
def site(start_service):
    """A service whose folder has the profile, and whose environment has the client."""
    service = start_service("local.cpus = 4")
    shutil.copytree(ROOT / "etc/examples/snakemake", service.folder / "profile")
    service.environment |= {"PATH": f"{service.programs}:/usr/bin:/bin", "HOME": str(service.folder)}
    return service


@pytest.fixture
def snakemake(site, folder):
    """Starts a workflow in `folder`, and gives its process once both parts have begun."""
    subprocess.run([ROOT / "scripts/install-packages", "snakemake"], check=True)
    if not subprocess.check_output(["snakemake", "--version"], text=True).startswith("7."):
        pytest.skip("later versions need a plugin that Debian does not package")
    started = []

    def start(then=""):
        (folder / "Snakefile").write_text(WORKFLOW.format(then=then))
        started.append(subprocess.Popen(as_account("snakemake", "--profile", site.folder / "profile"), cwd=folder,
                                        env=site.environment, stderr=subprocess.PIPE, text=True))
        eventually(lambda: len(list(folder.glob("began*"))) == 2, 3 * PATIENCE)
        return started[-1]

    yield start
    for each in started:
        each.kill()
        each.communicate()


def helper(site, name, *arguments):
    return subprocess.Popen([site.folder / "profile" / name, *arguments], env=site.environment, cwd=site.folder,
                            stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def said_by(process):
    output = process.communicate(timeout=PATIENCE)[0]
    assert process.returncode == 0
    return output.strip()


def test_the_profiles_commands_wait_out_an_outage(site):
    properties = {"rule": "part", "threads": 2, "resources": {"mem_mb": 100, "runtime": 10, "tmpdir": "/tmp"}}
    (site.folder / "job.sh").write_text(f"#!/bin/sh\n# properties = {json.dumps(properties)}\nsleep 600\n")
    site.stop()
    submitting = helper(site, "submit.py", "job.sh")
    assert "trying again" in submitting.stderr.readline()
    site.start()
    activity = said_by(submitting)
    job = site.reaches(activity, "Running")
    assert (job["JobName"], job["RequestedCpus"], job["RequestedWallTime"]) == ("part", 2, 600)

    site.crash()
    assert said_by(helper(site, "status.py", activity)) == "running"
    site.start()
    said_by(helper(site, "cancel.sh", activity))
    site.finish(activity)
    assert [said_by(helper(site, "status.py", each)) for each in (activity, "0" * 16)] == ["failed"] * 2


@pytest.mark.slow
def test_a_workflow_runs_through_an_outage(site, snakemake, folder):
    workflow = snakemake()
    site.crash()
    assert any("gridgate: " in line for line in workflow.stderr)  # it has asked for a status
    (folder / "go").touch()
    site.start()
    log = workflow.communicate(timeout=3 * PATIENCE)[1]
    assert workflow.returncode == 0 and (folder / "sum").read_text() == "1\n2\n", log
    assert [(job["JobName"], job["Outcome"]) for job in site.list("jobs")] == [
        ("part", "Succeeded"), ("part", "Succeeded"), ("total", "Succeeded")]


@pytest.mark.slow
def test_a_failed_job_fails_the_workflow(snakemake, folder):
    workflow = snakemake(then="exit 1;")
    (folder / "go").touch()
    assert "Error in rule part" in workflow.communicate(timeout=3 * PATIENCE)[1] and workflow.returncode == 1


@pytest.mark.slow
def test_an_interrupted_workflow_cancels_its_jobs(site, snakemake):
    snakemake().send_signal(signal.SIGINT)
    assert [site.finish(job["ActivityID"])["Outcome"] for job in site.list("jobs")] == ["Cancelled"] * 2
