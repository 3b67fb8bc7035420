"""HTCondor's grid universe, through which glideinWMS and PanDA submit, unmodified, against a site on Slurm."""
import os

import pytest

from arc.arex import Arex
from clusters.htcondor import HtCondorCluster
from clusters.lifetimes import own_cluster
from harness.places import ACCOUNT
from harness.waiting import eventually
from site_mode.pki import write

HELD = "5"
JOB = '#!/bin/sh\necho "$1 $SLURM_NTASKS"; cp in out; test -z "$X509_USER_PROXY" || grid-proxy-info -identity; exit 3\n'


@pytest.fixture
def condor(request, pki, folder):
    cluster = HtCondorCluster()
    cluster.script_environment = {"X509_CERT_DIR": str(pki.ca_dir), "HTCONDOR_EXTRA_CONF": f"""
        ARC_GAHP = $(SBIN)/arc_gahp
        ARC_GAHP_LOG = {folder}/gahp.log
        GAHP_SSL_CADIR = {pki.ca_dir}
        GRIDMANAGER_JOB_PROBE_INTERVAL = 2
        GRIDMANAGER_CONTACT_SCHEDD_DELAY = 1"""}
    return own_cluster(request, cluster)


def test_jobs_run_are_refused_and_are_removed_with_a_proxy_and_with_a_token(slurm_site, condor, pki, folder):
    site = slurm_site({'runtime_environments."ENV/GLITE"': {}})
    for name, text in [("proxy", pki.proxy(pki.user("User One")).path.read_text()), ("token", site.issuer.token()),
                       ("job.sh", JOB), ("in", "data")]:
        os.chown(write(folder / name, text, 0o700), ACCOUNT.pw_uid, ACCOUNT.pw_gid)
    credentials = {"proxy": f"x509userproxy = {folder}/proxy",
                   "token": f"use_scitokens = true\nscitokens_file = {folder}/token"}
    callers = [Arex(site.one), Arex(site.bearer())]

    def submit(kind, lines):
        return condor.run("condor_submit", "-terse", input=f"""
            universe = grid
            grid_resource = arc {site.url}arex/rest/1.0
            initialdir = {folder}
            {credentials[kind]}
            {lines}
            queue\n""").split()[0]

    def ask(command, id, attribute):
        return condor.run(command, id, "-af", attribute).strip()

    environments = "".join(f"<RuntimeEnvironment><Name>ENV/{each}</Name></RuntimeEnvironment>"
                           for each in ("GLITE", "PROXY"))
    sleep = "executable = /bin/sleep\ntransfer_executable = false\narguments = 600\n"
    pilots = {kind: submit(kind, f"""
        executable = {folder}/job.sh
        arguments = "'two words'"
        transfer_input_files = in
        transfer_output_files = out
        transfer_output_remaps = "out = {kind}.data"
        output = {kind}.out
        error = {kind}.err
        request_cpus = 2
        request_memory = 100
        batch_queue = batch
        arc_resources = {environments}<WallTime>300</WallTime><countpernode>2</countpernode>
        """) for kind in credentials}
    sleepers = [submit(kind, sleep) for kind in credentials]
    refused = submit("token", sleep + "arc_resources = <Coprocessor>FPGA</Coprocessor>")

    eventually(lambda: ask("condor_q", refused, "JobStatus") == HELD)
    assert "Coprocessor is not offered" in ask("condor_q", refused, "HoldReason")
    for kind, id in pilots.items():
        assert eventually(lambda: ask("condor_history", id, "ExitCode"), 180) == "3"
        assert (folder / f"{kind}.data").read_text() == "data"
    assert (folder / "proxy.out").read_text() == "two words 2\n/O=Grid/CN=User One\n"
    assert (folder / "token.out").read_text() == "two words 2\n"

    eventually(lambda: all(each.listed("?state=RUNNING") for each in callers))
    condor.run("condor_rm", *sleepers, refused)
    eventually(lambda: not any(each.listed() for each in callers) and not condor.run("condor_q", "-af", "ClusterId"))
