from harness.documents import job
from site_mode.deployment import ONE, TWO


def test_usage_and_scripts_are_the_callers_own_and_no_pass_is_issued(new_site):
    site = new_site().start()
    activities = [caller.finish(caller.submit(job("true")))["ActivityID"] for caller in (site.one, site.two)]
    assert [[record["OwnerName"] for record in caller.get("/v1/usage").json["Usage"]]
            for caller in (site.one, site.two, site.sharer, site.monitor)] == [[ONE], [TWO], [], [ONE, TWO]]
    assert [site.one.get(f"/v1/jobs/{each}/script").status for each in activities] == [200, 404]
    for path in ("/metrics", "/glue2"):
        assert not any(word.encode() in site.two.get(path).content for word in (ONE, *activities))
    assert site.one.get("/v1/dashboard").json == {} and site.caller().get("/?pass=1.a").status == 401
