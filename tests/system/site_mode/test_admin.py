"""`gridgate admin`, on a running site."""
import json
import sqlite3
import subprocess

from harness.documents import job
from harness.feeds import metrics
from harness.guides import commands_under
from harness.rest import Stream, awaiting, ok, refusal, send, submit
from harness.waiting import PATIENCE, eventually
from site_mode.deployment import GRIDMAP, POOL, SERVICE

WITH_POOL = GRIDMAP + '"/O=Grid/CN=Guest*" .gridgate-pool\n"/O=Grid/CN=Some One" .gridgate-pool\n'
LOCALS = {"vos.locals.members": ["/O=Grid/CN=User One"]}
BOOKING = {"Slots": 1, "Duration": "1m"}


def test_a_drain_is_seen_refuses_new_work_and_outlasts_a_restart(new_site):
    site = new_site(LOCALS).start()
    earlier = submit(site.one, awaiting(), headers={"Idempotency-Key": "k"})
    assert site.administer("drain", "--vo", "locals") == "drained: VO locals\n"
    site.stop()
    site.start()
    assert refusal(site.one, "POST", "jobs", awaiting()) == (503, "NotAccepting")
    assert refusal(site.one, "POST", "reservations", BOOKING) == (503, "NotAccepting")
    assert submit(site.one, awaiting(), headers={"Idempotency-Key": "k"}) == earlier
    submit(site.two, awaiting())
    assert "Draining=VO locals" in site.client(site.pki.user("User Two"), "queues")

    site.administer("drain", "--queue", "batch")
    assert "queue batch is drained" in send(site.two, "POST", "jobs", awaiting()).json["Error"]
    assert not site.two.list("queues")[0]["QueueEnabled"]
    assert "queue batch, VO locals" in site.client(site.pki.user("User Two"), "health")
    assert metrics(site.admin)['drained{kind="queue",name="batch"}'] == 1
    assert "there is no queue bach" in site.administer("drain", "--queue", "bach", fails=True)
    assert site.administer("resume", "--queue", "batch", "--vo", "locals") == "nothing is drained\n"
    submit(site.one, awaiting())


def test_a_ban_needs_no_file_and_cancels_only_that_persons_jobs(new_site, gate):
    site = new_site({"auth.bans": None}).start()
    running, sharers = gate.enter(site.one), submit(site.sharer, awaiting())
    ok(site.one, "PUT", "delegation", {"Token": site.issuer.token()})
    with Stream(site.one) as events:
        assert "cancelled 1 job" in site.administer("ban", "/o=grid/cn=user one", "--reason", "mining")
        list(events)
    assert site.admin.finish(running)["Reason"] == "its owner was banned"
    assert site.sharer.status(sharers)["SubState"] == "AwaitingFiles" and not any(site.jobs.glob("*/.delegations/*"))
    site.crash()
    site.start()
    assert site.one.knock() == 403 and "mining" in site.administer("bans")
    assert "covers you" in site.administer("ban", "/O=Grid/*", fails=True)
    assert "not an account" in site.administer("ban", "gridgate-one", fails=True)
    site.administer("unban", "/O=Grid/CN=User One")
    assert site.one.knock() == 200 and "no ban of" in site.administer("unban", "/O=Grid/CN=User One", fails=True)


def test_a_group_can_be_banned_with_its_jobs_left_running(new_site):
    site = new_site().start()
    member = site.bearer("someone", **{"wlcg.groups": ["/beta"]})
    activity = submit(member, awaiting())
    site.administer("ban", f"group:{site.issuer.url},/beta", "--keep-jobs")
    assert member.knock() == 403 and site.admin.status(activity)["SubState"] == "AwaitingFiles"
    site.administer("ban", f"group:{site.issuer.url},/beta")
    assert site.admin.finish(activity)["Outcome"] == "Cancelled"
    assert "auth.bans" in site.administer("unban", "/O=Grid/CN=Banned", fails=True)


def test_only_an_admin_may_manage(site):
    for caller in (site.one, site.monitor):
        for method, action in [*(("POST", each) for each in ("drain", "resume", "ban", "unban", "free", "reload")),
                               *(("GET", each) for each in ("bans", "leases", "backup"))]:
            assert refusal(caller, method, f"admin/{action}") == (403, "Forbidden")


def test_a_lease_is_freed_only_when_nothing_is_left_for_the_next_holder(new_site, gate):
    site = new_site(gridmap=WITH_POOL).start()
    first, second, third = (site.user(f"Guest {number}") for number in range(3))
    running = gate.enter(first)
    ok(first, "PUT", "delegation", {"Token": site.issuer.token()})
    second.knock()
    assert third.list("jobs") == [] and "no free account" in send(third, "POST", "jobs", awaiting()).json["Error"]
    assert metrics(site.admin)['pool_free_accounts{pool="gridgate-pool"}'] == 0
    assert [(each["Identity"], each["UnfinishedJobs"]) for each in json.loads(site.administer("leases", "--json"))[
        "Leases"]] == [("/O=Grid/CN=Guest 0", 1), ("/O=Grid/CN=Guest 1", 0)]
    assert running in site.administer("free", POOL[0], fails=True)

    gate.open()
    first.finish(running)
    (site.jobs / POOL[0] / "notes").touch()
    assert "notes is there" in site.administer("free", POOL[0], fails=True)
    assert first.status(running) and "TokenExpiry" in ok(first, "GET", "delegation")
    (site.jobs / POOL[0] / "notes").unlink()
    site.administer("free", "/O=Grid/CN=Guest 0")
    assert not any((site.jobs / POOL[0]).iterdir()) and ok(third, "GET", "me")["Account"] == POOL[0]
    assert ok(third, "GET", "usage")["Usage"] == [] and len(ok(first, "GET", "usage")["Usage"]) == 1


def test_an_account_that_was_used_since_the_backup_goes_to_nobody_else(new_site, folder):
    site = new_site(gridmap=WITH_POOL).start()
    site.administer("backup", str(folder / "copy.db"))
    ok(site.user("Guest 0"), "PUT", "delegation", {"Token": site.issuer.token()})
    site.stop()
    for each in site.state.glob("state.db-*"):
        each.unlink()
    (site.state / "state.db").write_bytes((folder / "copy.db").read_bytes())
    site.start()
    eventually(lambda: "(unknown)" in site.administer("leases"))
    assert ok(site.user("Guest 1"), "GET", "me")["Account"] == POOL[1]
    site.administer("free", POOL[0])
    assert not any((site.jobs / POOL[0]).iterdir())


def test_a_groups_ban_erases_its_delegations_and_cannot_cover_the_admin(new_site):
    site = new_site().start()
    ok(site.bearer("someone", **{"wlcg.groups": ["/beta"]}), "PUT", "delegation", {"Token": site.issuer.token()})
    order = {"Name": f"group:{site.issuer.url},/beta"}
    admin = site.bearer("admin", **{"wlcg.groups": ["/gamma", "/beta"]})
    assert "covers you" in send(admin, "POST", "admin/ban", order).json["Error"]
    ok(site.admin, "POST", "admin/ban", order)
    assert not any(site.jobs.glob("*/.delegations/*"))


def test_a_reload_refuses_a_vo_whose_jobs_could_not_run(new_site):
    site = new_site().start()
    site.configure({**LOCALS, "vos.locals.qos": "high"})
    assert "vos.locals" in site.administer("reload", fails=True)
    submit(site.one, awaiting())


def test_an_unused_lease_expires_unless_its_account_has_a_job(new_site):
    site = new_site({"auth.lease_expiry": "1s"}, gridmap=WITH_POOL).start()
    keeper = site.user("Guest 0")
    keeper.finish(keeper.submit(job("true")))
    assert ok(site.user("Guest 1"), "GET", "me")["Account"] == POOL[1]
    eventually(lambda: [each["Account"] for each in ok(site.admin, "GET", "admin/leases")["Leases"]] == POOL[:1])


def test_a_reload_applies_what_it_can_and_names_the_rest(new_site):
    site = new_site().start()
    fetching = awaiting(Outputs=[{"Name": "a", "Url": "https://data.invalid/a"}])
    assert refusal(site.two, "POST", "jobs", fetching)[0] == 422
    changes = {"auth.reservers": ["*"], "limits.max_unfinished_per_user": 1, "staging.allow": ["https://data.invalid/"],
               "poll_interval": "2s"}
    site.configure(changes)
    assert site.administer("reload").splitlines() == [
        "reloaded the certificates and maps, and auth.reservers, limits.max_unfinished_per_user, staging.allow",
        "these changes need a restart: poll_interval"]
    submit(site.two, fetching)
    assert refusal(site.two, "POST", "jobs", fetching) == (429, "LimitReached")
    assert "Reserve" in ok(site.two, "GET", "me")["Rights"] and "need a restart: poll_interval" in site.reload()

    site.configure({**changes, "auth.reservers": [], "staging.allow": ["https://*/"]})
    assert "nothing was reloaded" in site.administer("reload", fails=True)
    assert "Reserve" in ok(site.two, "GET", "me")["Rights"]


def test_the_runbook(new_site, folder, gate):
    site = new_site({"vos.astro.members": ["/O=Grid/CN=Some One"]}, gridmap=WITH_POOL).start()
    someone = site.user("Some One")
    cancelled, survivor = submit(someone, awaiting()), gate.enter(site.one)
    places = {"/var/backups": folder, "/root": folder, "/var/lib/gridgate": site.state, "-o gridgate": f"-o {SERVICE}"}
    services = {"systemctl stop gridgated": site.stop, "systemctl start gridgated": site.start}
    for heading in ("Drain", "Ban", "Free a lease", "Change the settings", "Back up", "Upgrade", "Roll back"):
        for command in commands_under("runbook.md", heading, places):
            if command in services:
                services[command]()
            elif not command.startswith("apt "):
                subprocess.run(["bash", "-eo", "pipefail", "-c", command], check=True, timeout=PATIENCE,
                               env=site.environment_of(site.pki.user("Admin")))
    with sqlite3.connect(folder / "gridgate.db") as backup:
        assert backup.execute("SELECT id FROM jobs").fetchall() == [(survivor,)]
    assert send(someone, "GET", f"jobs/{cancelled}").status == 404 and ok(site.one, "GET", "me")["Accepting"]
    gate.open()
    assert site.one.finish(survivor)["Outcome"] == "Succeeded" and gate.arrivals == 1
