"""Jobs and their actions, as ARC's clients need them answered."""
import pytest

from arc.arex import Arex, adl, shell, waiting
from harness.rest import ok, send
from harness.soap import get
from harness.waiting import eventually

UNKNOWN = "0123456789abcdef"


def test_a_job_is_an_ordinary_activity(arex, arc_site):
    description = shell("exit 3", "(jobname=three)(count=2)(walltime=600)(priority=90)(gmlog=logs)")
    id = arex.submit(description)
    assert arex.finish(id) == "FAILED"
    info = arex.info(id)
    assert {"Name": "three", "ExitCode": "3", "Owner": "/O=Grid/CN=User One", "RequestedSlots": "2", "StdOut": "out",
            "RequestedTotalWallTime": "1200", "LogDir": "logs", "IDFromEndpoint": f"urn:idfe:{id}",
            "Queue": "short"}.items() <= info.items()
    assert "arcrest:FAILED" in info["State"] and "3" in info["Error"] and "RestartState" not in info
    assert ok(arc_site.one, "GET", f"jobs/{id}")["RequestedWallTime"] == 600
    assert id in [each["ActivityID"] for each in ok(arc_site.one, "GET", "usage")["Usage"]]
    events = ok(arc_site.one, "GET", f"jobs/{id}/events")["Event"]
    assert "Note: priority has no effect here" in [each["Text"] for each in events]
    assert any(line["Action"].endswith("jobs?action=new") and id in str(line) for line in arc_site.audit)

    assert arex.diagnosis(id, "description") == description and arex.diagnosis(id, "status") == "FAILED\n"
    assert "exit code 3" in arex.diagnosis(id) and "3" in arex.diagnosis(id, "failed")
    assert "Name=three\n" in arex.diagnosis(id, "local") and arex.send("GET", f"jobs/{id}/diagnose/acl").status == 404


def test_a_job_that_did_not_reach_its_own_end_has_no_exit_code(arex):
    id = arex.submit(shell("sleep 60", "(walltime=1)"))
    assert arex.finish(id) == "FAILED"
    assert "ExitCode" not in arex.info(id) and arex.info(id)["Error"].startswith("TimedOut")


def test_replies_keep_the_order_asked_in_either_format(arex):
    first, second = arex.submit(waiting()), arex.submit(waiting())
    assert [(each["id"], each["status-code"], each["state"])
            for each in arex.act("status", second, UNKNOWN, first)] == [
        (second, "200", "PREPARING"), (UNKNOWN, "404", "None"), (first, "200", "PREPARING")]
    reply = arex.ok("POST", "jobs?action=info", f"<jobs><job><id>{first}</id></job></jobs>", 201, Accept="text/xml")
    assert reply.headers["Content-Type"] == "application/xml"
    assert reply.xml.findtext("job/info_document/{*}ComputingActivity/{*}State") == "arcrest:PREPARING"
    alone = arex.ok("POST", "jobs?action=status", f'{{"job": {{"id": "{first}", "state": "x"}}}}', 201)
    assert alone.json["job"][0]["id"] == first
    for nothing in ("", "{}", '{"job": []}', "<jobs/>"):
        assert arex.ok("POST", "jobs?action=status", nothing, 201).json == {"job": []}
    assert {first, second} <= set(arex.listed("?state=HELD,PREPARING")) and first not in arex.listed("?state=RUNNING")
    assert first in arex.listed("?state=held,preparing") and arex.send("GET", "jobs?state=BOGUS").status == 400


def test_a_wrong_request_says_why_in_its_status_line(arex):
    assert arex.ok("GET", "/arex/rest").json == {"version": ["1.0", "1.1"]}
    for method, path, body, status, complaint in [
            ("GET", "/arex/rest/2.0/jobs", None, 404, "no route"), ("POST", "/arex", "<a/>", 404, "no route"),
            ("POST", "jobs?action=dance", "", 501, "one of new, status"), ("POST", "jobs", "", 501, "one of"),
            ("POST", "jobs?action=new", "hello", 400, "neither ADL"), ("GET", "jobs?stat=A", None, 400, "mean state"),
            ("POST", "jobs?action=new&instances=0", waiting(), 400, "instances must"),
            ("POST", "jobs?action=kill", '{"jobs": []}', 400, "jobs"), ("GET", "info?schema=crr", None, 422, "glue2"),
            ("GET", "jobs/a%0d%0aX:%20y/session", None, 404, "no activity")]:
        reply = arex.send(method, path, body)
        assert reply.status == status and complaint in reply.content.decode() and "X" not in reply.headers, path
        assert complaint in reply.reason or complaint == "no route"


def test_it_is_off_without_tls(start_service):
    assert get(start_service(), "/arex/rest").status == 404


def test_rights_are_those_of_the_other_interfaces(arex, arc_site):
    id = arex.submit(waiting())
    other = Arex(arc_site.sharer)
    for action in ("status", "info", "kill", "clean", "restart", "delegations"):
        assert other.codes(action, id) == ["404"]
    for method, path in [("GET", "session"), ("PUT", "session/go"), ("PROPFIND", "session"), ("DELETE", "session/go"),
                         ("GET", "diagnose/errors")]:
        assert other.send(method, f"jobs/{id}/{path}").status == 404
    monitor = Arex(arc_site.monitor)
    assert id not in other.listed() + monitor.listed() and "Owner" not in monitor.info(id)
    for caller, status in [(arc_site.caller(), 401), (arc_site.user("Nobody"), 403), (arc_site.user("Banned"), 403)]:
        assert {Arex(caller).send("GET", path).status for path in ("/arex/rest", "info", "jobs")} == {status}
    reader = Arex(arc_site.bearer(scope="compute.read"))
    for path in ("jobs?action=new", "jobs?action=kill", "jobs?action=clean", "jobs?action=restart",
                 "delegations?action=new"):
        assert reader.send("POST", path, waiting()).status == monitor.send("POST", path, waiting()).status == 403
    assert arex.state(id) == "PREPARING"


def test_kill_and_clean_are_accepted_in_any_state(arex, gate):
    running = arex.submit(shell(f"until [ -e {gate._opened} ]; do sleep 0.1; done; touch {gate._opened}.passed"))
    killed, unstarted = arex.submit(shell("sleep 60")), arex.submit(waiting())
    for id in (running, killed):
        arex.reaches(id, "RUNNING")
    assert arex.codes("kill", killed) + arex.codes("clean", killed, running, unstarted) == ["202"] * 4
    for id in (killed, unstarted):
        arex.reaches(id, "None")
    assert arex.state(running) == "RUNNING"
    gate.open()
    arex.reaches(running, "None")
    assert gate._opened.with_name(gate._opened.name + ".passed").exists()

    ended = arex.submit(adl())
    arex.finish(ended)
    assert arex.codes("kill", ended) == ["202"] and arex.state(ended) == "FINISHED"


def test_the_id_follows_restarts_as_far_as_rerun_allows(new_site, folder):
    site = new_site().start()
    arex = Arex(site.one)
    id = arex.submit(shell(f"cat in; echo run >>{folder}/runs; wc -l <{folder}/runs; exit 1",
                           '(rerun=2)(inputfiles=(in ""))'))
    assert "only a job that has failed" in arex.act("restart", id)[0]["reason"]
    arex.upload(id, "in", "data ")
    assert arex.finish(id) == "FAILED" and "RestartState" in arex.info(id)
    assert arex.codes("restart", id, id) == ["202", "505"]
    assert arex.finish(id) == "FAILED" and arex.read(id) == "data 2\n"

    send(site.one, "DELETE", f"jobs/{id}")  # as retention would
    eventually(lambda: send(site.one, "GET", f"jobs/{id}").status == 404)
    site.crash()
    site.start()
    assert arex.listed() == [id] and arex.codes("restart", id) == ["202"]
    assert arex.finish(id) == "FAILED" and arex.read(id) == "data 3\n" and arex.diagnosis(id).count("Activity ") == 2
    entry, = arex.act("restart", id)
    assert entry["status-code"] == "505" and "Rerun of 2 has been used up" in entry["reason"]
    assert arex.codes("clean", id) == ["202"]
    eventually(lambda: site.one.list("jobs") == [])


@pytest.mark.parametrize("several", [
    f"+({waiting()})({waiting('(acl=x)')})({waiting('(queue=long)')})",
    f"<ActivityDescriptions>{adl()}{adl('<acl/>')}{adl(resources='<QueueName>long</QueueName>')}"
    "</ActivityDescriptions>"],
    ids=["xrsl", "adl"])
def test_a_refused_job_spoils_no_other_in_its_request(arex, several):
    first, refused, last = arex.new(several)
    assert "acl is not offered" in refused["reason"] and "id" not in refused
    assert [arex.info(each["id"])["Queue"] for each in (first, last)] == ["short", "long"]
    assert "long" in arex.diagnosis(last["id"], "description")
    assert "acl" not in arex.diagnosis(last["id"], "description")


def test_version_1_1_makes_copies_as_far_as_the_limits_allow(new_site):
    site = new_site({"limits.max_unfinished_per_user": 7, "queues": ["short", "long"]}).start()
    arex = Arex(site.one, "1.1")
    assert [arex.info(each["id"])["Queue"] for each in arex.new(waiting(), "&instances=2&queue=long")] == ["long"] * 2
    assert "max_unfinished_per_user" in arex.refusal(waiting(), "&instances=9&instances_min=6")
    assert len(arex.new(waiting(), "&instances=9&instances_min=3")) == 5 and len(arex.listed()) == 7
    site.administer("drain")
    assert "stop accepting" in arex.refusal(waiting())


def test_a_request_with_a_key_can_be_repeated(arex):
    assert arex.new(waiting(), Idempotency_Key="once") == arex.new(waiting(), Idempotency_Key="once")
