"""ARC's own commands, unmodified, against a site on Slurm."""
import os
import subprocess

import pytest

from arc.arex import Arex
from harness.waiting import PATIENCE, eventually

JOB = """#!/bin/sh
echo "$1 $GREETING $FIT"; grid-proxy-info -identity || test -s "$BEARER_TOKEN_FILE"
mkdir results; bin/copy big results/big
"""
XRSL = """&(executable="job.sh")(arguments="two words")(jobname=hello)(stdout=log)(stderr=err)(gmlog=gmlog)
(inputfiles=(big "")(empty "")("bin/copy" copy))(executables="bin/copy")(outputfiles=("results/" "")(never ""))
(environment=(GREETING hi))(count=2)(countpernode=2)(memory=100)(walltime=5)(cputime=10)(disk=1)(priority=60)
(runtimeenvironment=ENV/PROXY)(runtimeenvironment>=APPS/FIT-2)(queue=batch)"""


class Commands:
    def __init__(self, site, folder, token):
        self.folder, self.url = folder, site.url + "arex"
        user = site.pki.user("User One").path
        self.environment = {"PATH": "/usr/bin:/bin", "HOME": folder, "X509_CERT_DIR": site.pki.ca_dir,
                            "X509_USER_CERT": user, "X509_USER_KEY": user, "X509_USER_PROXY": folder / "proxy"}
        self.run("arcproxy")
        if token:
            (folder / "token").write_text(token)
            self.environment["BEARER_TOKEN_FILE"] = folder / "token"

    def run(self, *command, fails=False):
        result = subprocess.run(command, env=self.environment, cwd=self.folder, stdin=subprocess.DEVNULL, text=True,
                                capture_output=True, timeout=PATIENCE)
        assert (result.returncode != 0) == fails, result.stdout + result.stderr
        return result.stdout + result.stderr

    def submit(self, xrsl, *flags):
        """Gives the job's address."""
        said = self.run("arcsub", "-C", self.url, "-T", "arcrest", *flags, "-e", xrsl)
        assert "ERROR" not in said
        return said.split("jobid: ")[1].split()[0]

    def reaches(self, job, state):
        eventually(lambda: f"State: {state}" in self.run("arcstat", job))


@pytest.fixture(params=["proxy", "token"])
def commands(request, slurm_site, folder):
    site = slurm_site({'runtime_environments."APPS/FIT-2.1".script': "export FIT=2.1"})
    token = site.issuer.token() if request.param == "token" else None
    return Commands(site, folder, token), Arex(site.bearer() if token else site.one)


def test_jobs_are_submitted_followed_and_fetched(commands, folder):
    arc, arex = commands
    described = arc.run("arcinfo", "-l", "-C" if "-C" in arc.run("arcinfo", "--help") else "-c", arc.url)
    assert all(each in described for each in ("org.nordugrid.arcrest", "batch", "APPS/FIT-2.1", "ENV/PROXY"))

    big = os.urandom(3_000_000)
    (folder / "big").write_bytes(big)
    for name, text in [("job.sh", JOB), ("empty", ""), ("copy", '#!/bin/sh\ncp "$@"\n')]:
        (folder / name).write_text(text)
    job = arc.submit(XRSL)
    arc.reaches(job, "Finished")
    assert "Exit Code: 0" in arc.run("arcstat", "-l", job) and "two words hi 2.1" in arc.run("arccat", job)
    assert "Priority has no effect" in arc.run("arccat", "-l", job)
    arc.run("arcget", job)
    fetched = folder / job.rpartition("/")[2]
    assert (fetched / "results/big").read_bytes() == big and not (fetched / "big").exists()
    assert arex.listed() == []


def test_files_with_odd_names_are_fetched(slurm_site, folder):
    arc = Commands(slurm_site({}), folder, None)
    if "version 6" not in arc.run("arcget", "--version"):
        pytest.skip("ARC 7's arcget percent-encodes a name twice, however the server lists it")
    (folder / "job.sh").write_text("#!/bin/sh\nmkdir 'r é'; echo odd >'r é/a b+c#%41'\n")
    job = arc.submit("&(executable=job.sh)")
    arc.reaches(job, "Finished")
    arc.run("arcget", job)
    assert (folder / job.rpartition("/")[2] / "r é/a b+c#%41").read_text() == "odd\n"


def test_jobs_are_found_again_renewed_resumed_and_killed(commands, folder):
    arc, arex = commands
    sleeper = arc.submit("&(executable=/bin/sleep)(arguments=600)")
    once = f"test -e {folder}/tried || ! touch {folder}/tried"
    failing = arc.submit(f"&(executable=/bin/sh)(arguments=-c '{once}')(rerun=1)", "-Q", "NONE")
    arc.reaches(sleeper, "Running")
    for each in (folder / ".arc").glob("jobs.*"):
        each.unlink()
    arc.run("arcsync", "-f", "-C" if "-C" in arc.run("arcsync", "--help") else "-c", arc.url)
    assert all(job.rpartition("/")[2] in arc.run("arcstat", "-a") for job in (sleeper, failing))

    def certificates():
        id, = arex.act("delegations", sleeper.rpartition("/")[2])[0]["delegation_id"]
        return arex.send("POST", f"delegations/{id}?action=get", "").content

    before = certificates()
    arc.run("arcrenew", sleeper)
    assert certificates() != before and b"BEGIN CERTIFICATE" in certificates()

    arc.reaches(failing, "Failed")
    arc.run("arcresume", failing)
    arc.reaches(failing, "Finished")
    arc.run("arckill", "-k", sleeper)
    arc.reaches(sleeper, "Killed")
    arc.run("arcclean", "-a")
    assert arex.listed() == []
