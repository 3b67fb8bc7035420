"""What brokers write in ADL and xRSL is honoured, noted or refused by name."""
import contextlib
import re

import pytest

from arc.arex import Arex, adl, shell, waiting
from harness.places import ROOT
from harness.rest import ok
from harness.waiting import eventually
from staging.servers import Web

RECORDINGS = ROOT.parent / "shared/arc-rest/exchanges"
GO = "<InputFile><Name>go</Name></InputFile>"


def environment(name, inner=""):
    return f"<RuntimeEnvironment><Name>{name}</Name>{inner}</RuntimeEnvironment>"


def slots(count):
    return (f"<SlotRequirement><NumberOfSlots>{count}</NumberOfSlots><SlotsPerHost>{count}</SlotsPerHost>"
            "</SlotRequirement>")


def test_a_pilot_of_glideinwms_has_its_misplaced_elements_honoured(slurm_site):
    site = slurm_site({'runtime_environments."ENV/GLITE"': {}})
    pasted = environment("ENV/GLITE") + "<countpernode>2</countpernode><jobName>pilot</jobName><WallTime>900</WallTime>"
    job = site.one.status(Arex(site.one).submit(adl(resources=pasted + slots(4), staging=GO)))
    assert (job["JobName"], job["RequestedCpus"], job["RequestedHosts"], job["RequestedWallTime"]) == ("pilot", 4, 2,
                                                                                                       900)


def test_a_broker_may_say_the_same_twice(arex, arc_site):
    twice = 2 * (environment("APPS/FIT") + environment("ENV/PROXY") + "<QueueName>long</QueueName>" + slots(2))
    id = arex.submit(adl("<Output>out</Output>",
                         twice + "<IndividualPhysicalMemory>104857600</IndividualPhysicalMemory>"))
    assert arex.finish(id) == "FINISHED" and arex.read(id) == "set up 1\n"
    assert arc_site.one.status(id)["RequestedMemory"] == 200 * 2**20
    assert "count is given twice" in arex.refusal(waiting("(count=1)(count=2)"))


@pytest.mark.parametrize("wanted, printed", [
    ("=APPS/FIT", "set up 1\n2.10\n"), ("=apps/fit-2.9 a '$(b) c'", "set up 1 a $(b) c\n2.9\n"),
    (">=APPS/FIT-2.9", "set up 1\n2.10\n"), ("<APPS/FIT-2.10", "set up 1\n2.9\n"), ("=ENV/GLITE", "\n"),
    ("=APPS/GONE", "\n")])
def test_a_runtime_environment_is_chosen_by_name_and_version(arex, wanted, printed):
    assert arex.printed_by(shell("echo $FIT", f"(runtimeenvironment{wanted})")) == printed


def test_a_script_may_be_a_file_for_bash_and_one_that_fails_keeps_the_program_from_running(new_site):
    scripts = {"FILE": "setup.sh", "EXITS": "exit 0", "FAILS": "true; false", "MISSING": "/no/such/file"}
    site = new_site({f"runtime_environments.{name}.script": script for name, script in scripts.items()})
    site.write("setup.sh", 'all=("$@"); [[ $1 == 1 ]] && export LAST=${all[-1]}; cd /; return 0\nexit 1\n')
    arex = Arex(site.start().one)
    assert arex.printed_by(shell("echo $LAST; ls", "(runtimeenvironment=FILE a b)")) == "b\nerr\nout\n"
    for name in ("EXITS", "FAILS", "MISSING"):
        id = arex.submit(shell("echo ran", f"(runtimeenvironment={name})"))
        assert arex.finish(id) == "FAILED" and arex.read(id) == ""
        assert f"the runtime environment {name} has failed" in arex.info(id)["Error"]


@pytest.mark.parametrize("description, complaint", [
    (waiting("(middleware=x)"), "middleware is not offered"), (adl("<PreExecutable/>"), "PreExecutable is not offered"),
    (waiting("(runtimeenvironment=APPS/NONE)"), "APPS/NONE is not offered here; the site has: APPS/FIT-2.10"),
    (adl(resources=environment("APPS/FIT", "<Version>3</Version>")), "APPS/FIT-3 is not offered"),
    (waiting("(queue=none)"), "none"), (waiting("(delegationid=abc)"), "abc is not one of yours"),
    (waiting("(inputfiles=(a rucio://host/a))"), "rucio"),
    (waiting("(inputfiles=(a https://other.invalid/a))"), "allow"),
    (waiting("(inputfiles=(../a ''))"), "outside the job's folder"), ("&(executable=a", "bracket is not closed"),
    ("<ActivityDescription>", "line 1"), ("<JobDefinition/>", "is not ADL"), ("&(jobname=a)", "no executable"),
    (waiting("(arguments=" + "a " * 20_001 + ")"), "over 20000")], ids=range(14))
def test_what_cannot_be_honoured_is_refused_by_name(arex, description, complaint):
    assert complaint in arex.refusal(description)


def test_advice_and_what_the_site_ignores_are_noted(arex):
    history = arex.diagnosis(arex.submit(waiting("(opsys=x)(disk=10)(runtimeenvironment=APPS/GONE)")))
    assert all(each in history
               for each in ("opsys is ignored at this site", "disk has no effect", "APPS/GONE, which is"))
    history = arex.diagnosis(arex.submit(adl('<WipeTime optional="true">9</WipeTime>', "<NodeAccess/>", GO)))
    assert "WipeTime is optional" in history and "NodeAccess is ignored" in history
    optional = '<RuntimeEnvironment optional="true"><Name>NOPE</Name></RuntimeEnvironment>'
    assert "NOPE is not offered" in arex.diagnosis(arex.submit(adl("", optional, GO)))


@pytest.mark.parametrize("source", ["/etc/passwd", "file:///etc/passwd", "1234.5678", ""])
def test_a_source_that_is_no_url_is_awaited_and_never_opened(arex, source):
    id = arex.submit(shell("cat in", f"(inputfiles=(in '{source}'))"))
    eventually(lambda: "waiting for the upload of in" in arex.info(id).get("OtherMessages", ""))
    arex.upload(id, "in", "sent")
    assert arex.finish(id) == "FINISHED" and arex.read(id) == "sent"


def test_a_description_with_a_password_is_not_kept(arex, arc_site):
    id = arex.submit(waiting("(outputfiles=(a https://me:sesame@data.invalid/a))"))
    assert "not kept" in arex.diagnosis(id, "description") and "sesame" not in arex.diagnosis(id, "output")
    assert b"sesame" not in b"".join(each.read_bytes() for each in arc_site.state.glob("state.db*"))


def test_files_are_staged_with_those_that_the_job_lists(new_site, pki, folder):
    with contextlib.closing(Web(folder, pki.host.path)) as web:
        arex = Arex(new_site({"staging.allow": [web.url()], "staging.ca_dir": "certificates"}).start().one)
        (folder / "tool").write_text(
            f"#!/bin/sh\necho 1 >a; echo 2 >'b c'; printf '%s\\n' kept '/b\\ c {web.url('b')}' >list\n")
        source = web.url("tool").replace("/tool", ";cache=check/tool")
        files = f"(inputfiles=(tool {source!r}))(executables=tool)(outputfiles=(a {web.url('a')})(@list '')(@none ''))"
        assert arex.printed_by(shell("./tool", files)) == "" and (web.read("a"), web.read("b")) == (b"1\n", b"2\n")

        id = arex.submit(shell(f"echo 3 >c; echo 'c https://other.invalid/c\nc {web.url('c')}' >list",
                               "(outputfiles=(@list ''))"))
        assert arex.finish(id) == "FAILED" and "other.invalid" in arex.info(id)["Error"] and web.read("c") == b"3\n"
        assert "ExitCode" not in arex.info(id)


@pytest.mark.skipif(not RECORDINGS.is_dir(), reason="the recordings are not here")
@pytest.mark.parametrize("client",
                         ["arcsub", "arcsub-uploads", "htcondor-token", "dirac-token", "dirac-proxy", "pyarcrest"])
def test_what_real_clients_have_sent_is_accepted(arex, arc_site, client):
    bodies = re.findall(r"jobs\?action=new.*?\n\n(.*?)\n<<<", (RECORDINGS / f"{client}.txt").read_text(), re.DOTALL)
    delegation, _ = arex.delegate(arc_site.pki.user("User One"))
    assert bodies
    for body in bodies:
        entries = arex.new(re.sub(r"\bf[0-9a-f]{11}\b", delegation, body).replace("batch", "short"))
        assert all(ok(arc_site.one, "GET", f"jobs/{entry['id']}") for entry in entries), entries
