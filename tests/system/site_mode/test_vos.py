"""A virtual organisation has its own rules, and is named wherever its jobs are counted."""
import json

import pytest

from harness.documents import job
from harness.feeds import entity, glue2, metrics, select
from harness.rest import awaiting, ok, refusal, send, submit
from harness.waiting import eventually
from site_mode.deployment import THREE

ALPHA = {"vos.alpha.members": ["/alpha/*", "group:ISSUER,/beta"], "vos.alpha.project": "stars",
         "vos.locals.members": ["/O=Grid/CN=User Two"], "site_name": "TEST-SITE", "benchmark.per_cpu": 12.5}


def member(site, name="Member", *attributes):
    return site.caller(site.pki.voms_proxy(site.pki.user(name), *(attributes or ["/alpha/Role=NULL"])))


def test_the_vo_is_stored_and_shown_throughout(start_site):
    site = start_site({**ALPHA, "vos.alpha.project": None})
    callers = [member(site), site.bearer("someone", **{"wlcg.groups": ["/beta"]}), site.two, site.one]
    ended = [caller.finish(caller.submit(job("true"))) for caller in callers]
    assert [each.get("Vo") for each in ended] == ["alpha", "alpha", "locals", None]
    assert [(line.get("Vo"), line["Programs"]) for line in site.audit if line["Action"] == "CreateActivity"] == [
        ("alpha", ["true"]), ("alpha", ["true"]), ("locals", ["true"]), (None, ["true"])]
    records = {each["ActivityID"]: each for each in ok(site.admin, "GET", "usage")["Usage"]}
    assert [records[each["ActivityID"]].get("Fqan") for each in ended] == ["/alpha/Role=NULL", "/beta", None, None]
    assert metrics(site.admin)['ended_jobs_total{vo="alpha",outcome="Succeeded"}'] == 2

    def totals(by):
        text = site.client(site.pki.user("Admin"), "usage", "--since", "1d", "--by", by, "--json")
        return {each.get("Name"): each["Jobs"] for each in json.loads(text)["Total"]}

    assert totals("vo") == {"alpha": 2, "locals": 1, None: 1}
    assert totals("user")[THREE] == 2 and totals("identity")["/O=Grid/CN=Member"] == 1
    assert [each["ActivityID"] for each in site.admin.list("jobs", "owner=/O=Grid/CN=Member")] == [
        ended[0]["ActivityID"]]


def test_glue2_has_the_site_a_share_for_each_vo_and_the_benchmark(new_site):
    site = new_site(ALPHA).start()
    submit(member(site), awaiting())
    site.administer("drain", "--vo", "locals")
    document = glue2(site.admin)
    shares = [entity(document, "ComputingShare", name) for name in ("batch", "batch/alpha", "batch/locals")]
    assert [(each["StagingJobs"], each["ServingState"]) for each in shares] == [
        ("1", "production"), ("1", "production"), ("0", "draining")]
    assert select(document, "g:MappingPolicy/g:Rule/text()") == ["vo:alpha", "vo:locals"]
    assert entity(document, "AdminDomain")["Name"] == "TEST-SITE" and entity(document, "Benchmark")["Value"] == "12.5"
    assert metrics(site.admin)['vo_jobs{vo="alpha",state="staging"}'] == 1


def test_a_vo_has_its_queues_project_and_options(slurm_site):
    site = slurm_site({**ALPHA, "queues": ["batch"], "vos.alpha.queues": ["short"], "vos.alpha.options": ["--nice=7"]})
    caller = member(site)
    script = ok(caller, "POST", "jobs/dry-run", {"Executable": "true"})["Text"]
    assert all(word in script for word in ("--partition=short", "--account=stars", "--nice=7"))
    assert "--account=own" in ok(caller, "POST", "jobs/dry-run", {"Executable": "true", "Project": "own"})["Text"]
    assert "not open to the VO alpha" in send(caller, "POST", "jobs", awaiting(Queue="batch")).json["Error"]
    assert refusal(site.one, "POST", "jobs", awaiting(Queue="short"))[0] == 422
    assert [(me["Queues"], me["DefaultQueue"]) for me in (ok(each, "GET", "me") for each in (caller, site.one))] == [
        (["short"], "short"), (["batch"], "batch")]
    activity = caller.submit(job("sh", "-c", "echo $SLURM_JOB_PARTITION $SLURM_JOB_ACCOUNT"))
    assert caller.finish(activity)["Outcome"] == "Succeeded" and caller.output(activity) == "short stars\n"


def test_its_limits_count_all_its_members_and_hold_up_nobody_else(new_site, gate):
    site = new_site({**ALPHA, "limits.max_submitted": 10, "vos.alpha.share": 10, "vos.alpha.max_unfinished": 3,
                     "vos.alpha.max_unfinished_per_user": 2}).start()
    first, second = member(site), member(site, "Other")
    gate.enter(first)
    held_back = second.submit(job("true"))
    submit(first, awaiting())
    assert "vos.alpha.max_unfinished" in send(second, "POST", "jobs", awaiting()).json["Error"]
    assert site.one.finish(site.one.submit(job("true")))["Outcome"] == "Succeeded"
    eventually(lambda: "its VO's share" in second.status(held_back).get("Reason", ""))

    site.configure({**ALPHA, "vos.alpha.max_unfinished_per_user": 2})
    site.reload()
    assert second.finish(held_back)["Outcome"] == "Succeeded"
    assert "vos.alpha.max_unfinished_per_user" in send(first, "POST", "jobs", awaiting()).json["Error"]


@pytest.mark.parametrize("name", ["vo:alpha", "/alpha/Role=production", "/alpha/*"])
def test_a_role_can_be_given_to_a_vo_or_an_attribute(new_site, name):
    site = new_site({**ALPHA, "auth.reservers": [name], "auth.monitors": ["group:ISSUER,/gamma"]}).start()
    assert "Reserve" in ok(member(site, "Member", "/alpha/Role=production"), "GET", "me")["Rights"]
    assert "Reserve" not in ok(site.one, "GET", "me")["Rights"]
    assert ok(site.bearer("someone", **{"wlcg.groups": ["/gamma"]}), "GET", "me")["Role"] == "Monitor"


@pytest.mark.parametrize("settings, complaint", [
    ({"vos.alpha.queues": ["batch"]}, "vos.alpha needs members"), ({"vos.alpha.members": ["alpha"]}, "must start with"),
    ({"auth.admins": ["vo:unknown"]}, "vo:NAME for one of vos"), ({"vos.a.b.members": ["/a/*"]}, "in quotes"),
    ({**ALPHA, "vos.alpha.share": 101}, "percentage"), ({"apel.outgoing": "/tmp"}, "needs site_name")])
def test_a_slip_in_the_settings_is_named(new_site, settings, complaint):
    assert complaint in new_site(settings).gridgated("--check").stderr
