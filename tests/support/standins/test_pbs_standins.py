"""The PBS stand-ins are strict, and print what the real commands do."""
import re

import pytest

from clusters.lifetimes import shared_cluster
from clusters.pbs import PbsCluster
from harness.places import REFERENCE, needs_reference
from harness.waiting import eventually
from standins.pbs import Queue, Vnode
from standins.pbs.qstat import wrapped

LIVE = REFERENCE / "corpus/pbs/live"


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


def without_names(text):
    """Job numbers and the server's name differ between installations."""
    return re.sub(r"\b(R?)\d+\.(node01|front\.cluster\.example)|\bnode0?1\b|front\.cluster\.example", r"\1X", text)


def assert_says_as_openpbs(pbs, capture, *command, input=None):
    result = pbs.run(*command, input=input)
    printed = result.stderr if capture.endswith(".stderr") else result.stdout
    assert without_names(printed) == without_names((LIVE / f"{capture}.txt").read_text()), capture


def submit(pbs, *options):
    return pbs.run("qsub", *options, "-", input="exec sleep 60\n").stdout.strip()


@needs_reference
def test_each_command_says_what_openpbs_does_when_the_server_is_down(pbs):
    pbs.configure(noise=False)
    for capture in LIVE.glob("*.server-down.stderr.txt"):
        command = re.match(r"[a-z_]+", capture.name)[0]
        pbs.fault(command, "down")
        assert_says_as_openpbs(pbs, capture.stem, command)


@needs_reference
def test_each_refusal_is_in_openpbss_words(pbs):
    def check(capture, command, *more, input=None):
        assert_says_as_openpbs(pbs, f"{capture}.stderr", *command.split(), *more, input=input)

    pbs.configure(noise=False)
    check("qstat-f-w-x.no-history", "qstat -f -w -x 1 2")
    pbs.configure(job_history_enable=True, queues=[Queue("workq"), Queue("short", 600), Queue("shut", enabled=False)])
    running, suspended, held, finished = submit(pbs), submit(pbs), submit(pbs, "-h", "-r", "n"), submit(pbs, "-h")
    pbs.run("qdel", finished)
    pbs.run("qsig", "-s", "suspend", suspended)
    for command in ("qdel", "qhold", "qrls", "qrerun", "qsig"):
        check(f"{command}.finished", command, finished)
        check(f"{command}.unknown", command, "9999")
    check("qstat-f-w.finished", "qstat -f -w", finished)
    check("qstat-f-w-x.unknown", "qstat -f -w -x 9998 9999")
    check("qrerun.not-rerunnable", "qrerun", held)
    check("qrerun.suspended", "qrerun", suspended)
    check("qsig-resume.not-suspended", "qsig -s resume", running)
    check("qsig-suspend.again", "qsig -s suspend", suspended)
    check("qsig-suspend.queued", "qsig -s suspend", held)
    check("qsub.disabled", "qsub -q shut -", input="true")
    check("qsub.over-limit", "qsub -q short -l walltime=601 -", input="true")
    check("qsub.unknown-queue", "qsub -q none -", input="true")
    check("qsub.unknown-resource", "qsub -l foo=1 -", input="true")
    check("pbs_rdel.unknown", "pbs_rdel R9999.front.cluster.example")
    check("pbs_rstat-f.unknown", "pbs_rstat -f R9999")
    check("pbs_rsub.past", "pbs_rsub -R 200101010000 -D 60")
    check("pbsnodes-o.unknown", "pbsnodes -o -C x nosuch")

    pbs.configure(manager=False, max_queued=1, vnodes=[Vnode("node1", state="down")])
    check("qrls-s.operator", "qrls -h s", held)
    check("qsub.per-user-limit", "qsub -", input="true")
    for command in ("qdel", "qrerun", "qsig"):
        check(f"{command}.mom-down", command, running)
    theirs = pbs.configure(max_queued=None) or pbs.submit_as("someone", "-h")
    pbs.configure(operator=False)
    check("pbsnodes-o.unauthorized", "pbsnodes -o -C x node1")
    for command in ("qdel", "qrerun", "qsig"):
        check(f"{command}.unauthorized", command, theirs)


@needs_reference
def test_listings_have_only_attributes_that_openpbs_prints(pbs):
    def attributes(text):
        return set(re.findall(r"^ *([\w.]+) = ", text, re.MULTILINE))

    submit(pbs, "-S", "/bin/sh", "-l", "select=1:ncpus=1,walltime=60")
    submit(pbs, "-W", "depend=afterok:1")
    pbs.run("pbs_rsub", "-R", "203103041000", "-D", "60", "-N", "mine", "-I", "-5")
    pbs.configure(manager=False)
    for command, captures in [("qstat -f -w", "qstat-f-w[.]*"), ("qstat -f -w -Q", "qstat-f-w-Q.*"),
                              ("pbsnodes -a -v", "pbsnodes-a-v.*"), ("pbs_rstat -f", "pbs_rstat-f.*")]:
        real = attributes("".join(each.read_text() for each in LIVE.glob(captures)))
        assert set() < attributes(pbs.run(*command.split()).stdout) <= real, command


@needs_reference
def test_a_job_that_is_deleted_or_waits_to_resume_shows_as_in_openpbs(pbs):
    def shown(text):
        return [re.search(pattern, text)[1] for pattern in (r"job_state = (.)", r"substate = (\d+)")] + [
            words in text for words in (" and terminated by ", "Not Running: Insufficient amount of resource: ncpus")]

    pbs.configure(kill_delay=60, vnodes=[Vnode("node1", ncpus=1)])
    job = submit(pbs)
    pbs.run("qsig", "-s", "suspend", job)
    pbs.run("qdel", job)
    assert shown(pbs.run("qstat", "-f", "-w", job).stdout) == shown(
        (LIVE / "qstat-f-w.suspended-deleted.txt").read_text())
    job = submit(pbs)
    pbs.run("qsig", "-s", "suspend", job)
    submit(pbs)
    pbs.run("qsig", "-s", "resume", job)
    assert shown(pbs.run("qstat", "-f", "-w", job).stdout) == shown((LIVE / "qstat-f-w.resume-pending.txt").read_text())
