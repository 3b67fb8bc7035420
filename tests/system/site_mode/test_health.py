"""Health at a site: each user sees their own, and repairs run with the right account."""
from harness.documents import exact, job
from harness.places import ACCOUNT
from harness.soap import about, find
from harness.waiting import eventually
from site_mode.caller import address_of

RERUNNABLE = job("sleep", "600", extensions="<x:Rerunnable>true</x:Rerunnable>")


def test_why_events_and_health_tell_nothing_of_anothers_job(start_site):
    site = start_site()
    activity = site.one.submit(RERUNNABLE)
    number = site.one.reaches(activity, "Running")["JobID"]
    for route in (f"{activity}/why", f"{activity}/events", f"{number}/why"):
        assert [each.get(f"/v1/jobs/{route}").status for each in (site.one, site.monitor, site.two)] == [200, 200, 404]
    eventually(lambda: site.one.get("/v1/health").json["Unfinished"] == 1)
    others = site.two.get("/v1/health").json
    assert others["JobGroup"] == [] and "Undelivered" not in others
    assert site.monitor.get("/v1/health").json["JobGroup"][0]["Example"] == activity

    own = site.two.submit(RERUNNABLE)
    request = about("ctl:YieldActivities", address_of(own),
                    more=f"<ctl:For><wsa:Address>{address_of(activity)}</wsa:Address></ctl:For>")
    site.two.call(request).fault("bes:UnknownActivityIdentifierFault")
    assert find(site.two.call(about("ctl:YieldActivities", address_of(activity))).xml, "//faultstring")

    site.one.act("ctl:YieldActivities", activity)
    site.one.reaches(activity, "Held")
    site.one.act("ctl:ReleaseActivities", activity)
    site.one.reaches(activity, "Running")


def test_the_operator_closes_a_host_and_a_secret_that_only_root_reads_signs_webhooks(slurm, new_site, hook):
    site = new_site({"backend": "slurm", "operator_user": ACCOUNT.pw_name, "health.mode": "repair",
                     "health.memory_floor": "100MiB", "notify.allow": [hook.url], "notify.gather": "1s",
                     "notify.secret_file": "secret"}, environment=slurm.environment)
    site.write("secret", "known to root and the receiver", 0o600)
    site.start()
    activity = site.one.submit(job("sleep", "600", resources=exact("TotalPhysicalMemory", 4040 * 2**20),
                                   extensions=f"<x:Notify>{hook.url}</x:Notify>"))
    name, = site.one.reaches(activity, "Running")["ExecutionHosts"]
    eventually(lambda: "DRAIN" in slurm.show("node", name)["State"])
    assert eventually(lambda: hook.posts)[0].is_signed_with("known to root and the receiver")
    site.one.act("bes:TerminateActivities", activity)
    eventually(lambda: "DRAIN" not in slurm.show("node", name)["State"])
