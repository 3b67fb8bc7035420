"""The PBS stand-ins are strict, and print what the real commands do."""
import re

import pytest

from clusters.lifetimes import shared_cluster
from clusters.pbs import PbsCluster
from harness.places import REFERENCE, needs_reference
from harness.waiting import eventually
from standins.pbs.qstat import wrapped


@pytest.fixture
def pbs(request):
    return shared_cluster(request, PbsCluster).standins


def test_qsub_refuses_what_pbs_does(pbs):
    for line, complaint in [("-N a/b", "illegal -N"), ("-q nowhere", "Unknown queue"), ("-z", "invalid option"),
                            ("-l select=1:gpu=1", "Unknown resource"), ("-l select=1:mem=1G", "Illegal"),
                            ("-l place=scatter", 'without "select"'), ("-l select=1:ncpus=1:ncpus=2", "duplicated"),
                            ("-q short -l walltime=601", "violates"), ("-N a\r", "cr, lf")]:
        result = pbs.run("qsub", "-", input=f"#PBS {line}\ntrue\n")
        assert result.returncode != 0 and complaint in result.stderr, line
    assert pbs.jobs() == []


def test_a_finished_job_is_shown_only_from_the_history(pbs):
    job = pbs.run("qsub", "-h", "-", input="true\n").stdout.strip()
    pbs.run("qdel", job)
    assert pbs.run("qstat", "-f", job).returncode == 153
    assert "not configured" in pbs.run("qstat", "-f", "-x", job).stderr
    pbs.configure(job_history_enable=True)
    assert pbs.run("qstat", "-f", job).returncode == 35
    assert "job_state = F" in pbs.run("qstat", "-f", "-x", job).stdout


def test_a_job_that_is_held_and_rerun_waits_and_then_keeps_off_an_offline_host(pbs):
    job = pbs.run("qsub", "-", input="exec sleep 60\n").stdout.strip()
    assert pbs.run("pbsnodes", "-o", "-C", "too full", "node1").returncode == 0
    pbs.run("qhold", job)
    pbs.run("qsig", "-s", "suspend", job)
    assert "invalid for state" in pbs.run("qrerun", job).stderr
    pbs.run("qrerun", "-W", "force", job)
    eventually(lambda: pbs.jobs()[0]["job_state"] == "H")
    pbs.run("qrls", job)
    assert pbs.jobs()[0]["exec_host"] == "node2/0" and "too full" in pbs.run("pbsnodes", "-av").stdout
    pbs.run("pbsnodes", "-r", "node1")
    assert "offline" not in pbs.run("pbsnodes", "-av").stdout


@needs_reference
def test_values_wrap_as_in_real_output():
    real = (REFERENCE / "corpus/pbs/qstat-f.openpbs-finished.txt").read_text()
    for start, value in re.findall(r"^(    \S+ = )(.*(?:\n\t.*)*)", real, re.MULTILINE):
        assert wrapped(start, value.replace("\n\t", "")) == start + value
