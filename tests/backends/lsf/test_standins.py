"""The stand-ins refuse what LSF refuses, or the other tests would prove little."""
import pytest

from harness.waiting import eventually


@pytest.mark.parametrize("directive, complaint", [
    ("-W 1:00:00", "RUNLIMIT"), ("-q short -W 11", "hard limit"), ("-q nowhere", "No such queue"),
    ("-n 5", "Too many processors"), ("-m elsewhere", "Bad host name"), ("-U gone#1", "reservation"),
    ('-R "select[mem>1] select[swp>1]"', "syntax"), ('-R "select[unheard_of]"', "syntax"),
    ('-R "rusage[mem=1MiB]"', "Bad size"), ("-J two words", "Illegal option")])
def test_bsub_refuses(lsf, directive, complaint):
    result = lsf.run("bsub", input=f"#BSUB {directive}\ntrue\n")
    assert result.returncode == 255 and complaint in result.stderr and result.stderr.endswith("Job not submitted.\n")
    assert lsf.jobs() == []


@pytest.mark.parametrize("unit, reserved, limit", [(None, 2, 2 / 1024), ("GB", 2048, 2048)])
def test_a_bare_size_is_in_the_sites_unit(lsf, unit, reserved, limit):
    lsf.configure(unit_for_limits=unit)
    lsf.run("bsub", "-M", 2, "-R", "rusage[mem=2]", input="true\n")
    [job] = lsf.jobs()
    assert (job.reserved, job.memory_limit) == ({"node1": reserved}, limit)


@pytest.mark.parametrize("begin, end, complaint", [
    ("2001:1:1:0:0", "2001:1:1:1:0", "earlier"), ("2099:1:1:0:0", "2099:1:1:0:9", "10 minutes"),
    ("2099:1:1:0:0", "1:0", "same syntax")])
def test_brsvadd_refuses(lsf, begin, end, complaint):
    assert complaint in lsf.run("brsvadd", "-u", "ann", "-n", 1, "-m", "node1", "-b", begin, "-e", end).stderr
    assert lsf.reservations() == []


def test_a_requeued_job_is_held_and_then_keeps_off_a_closed_host(lsf):
    lsf.run("bsub", input="exec sleep 60\n")
    [job] = lsf.jobs()
    assert lsf.run("badmin", "hclose", "-C", "too full", "node1").returncode == 0
    assert lsf.jobs()[0].state == "RUN" and "too full" in lsf.run("bhosts", "-l").stdout
    lsf.run("brequeue", "-H", job.id)
    eventually(lambda: lsf.jobs()[0].state == "PSUSP")
    assert "not started" in lsf.run("brequeue", "-H", job.id).stderr
    lsf.run("bresume", job.id)
    assert lsf.jobs()[0].runs == 2 and "node1" not in lsf.jobs()[0].placement
    lsf.run("badmin", "hopen", "node1")
    assert "closed" not in lsf.run("bhosts", "-w").stdout
