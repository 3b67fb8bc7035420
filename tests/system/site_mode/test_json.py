"""The JSON routes where there are several callers."""
import io
import tarfile
from concurrent.futures import ThreadPoolExecutor

from harness.rest import Stream, awaiting, listed, ok, refusal, send, shell, submit
from harness.waiting import eventually
from site_mode.deployment import ONE


def test_a_caller_is_told_who_they_are_and_what_they_may_do(site):
    one, two, monitor, admin = (ok(each, "GET", "me") for each in (site.one, site.two, site.monitor, site.admin))
    assert (one["Identity"], one["Account"], one["Role"]) == ("/O=Grid/CN=User One", ONE, "User")
    assert one["Queues"] == ["batch"]
    assert one["Rights"] == ["Read", "ReadFiles", "Submit", "Cancel", "Modify", "Reserve"]
    assert two["Rights"] == one["Rights"][:-1]
    assert (one["Limits"]["Reservations"], one["StagingUrls"]) == (2, [])
    assert (monitor["Role"], monitor["Rights"], monitor["Queues"]) == ("Monitor", ["Read", "ReadFiles"], [])
    assert "Manage" in admin["Rights"] and "Submit" not in admin["Rights"] and "Reservations" not in admin["Limits"]
    assert ok(site.bearer(scope="compute.read"), "GET", "me")["Rights"] == ["Read", "ReadFiles"]


def test_nobody_reaches_anothers_job_or_reservation_and_a_monitor_changes_nothing(new_site):
    site = new_site().start()
    activity = submit(site.one, shell("echo x >a"))
    site.one.finish(activity)
    reserved = ok(site.one, "POST", "reservations", {"Duration": 600, "Slots": 1}, 201)["ReservationName"]
    reads = [("GET", f"jobs/{activity}{route}") for route in ("", "?wait=60", "/jsdl", "/archive")]
    writes = [("DELETE", f"jobs/{activity}"), ("DELETE", f"jobs/{activity}/files/a"),
              *(("POST", f"jobs/{activity}/{action}") for action in ("cancel", "hold", "release", "yield", "rerun"))]
    for method, route in reads + writes:
        assert refusal(site.sharer, method, route) == (404, "UnknownActivity"), route
    for method in ("GET", "DELETE"):
        assert refusal(site.sharer, method, f"reservations/{reserved}") == (404, "UnknownReservation")
    for method, route in [*writes, ("POST", "jobs"), ("POST", "jobs/dry-run"), ("POST", "reservations"),
                          ("DELETE", f"reservations/{reserved}"), ("POST", "admin/drain")]:
        assert refusal(site.monitor, method, route) == (403, "Forbidden"), route
    assert refusal(site.monitor, "POST", "jobs/actions", {"Action": "Delete", "IDs": [activity]}) == (403, "Forbidden")
    assert refusal(site.one, "POST", "admin/drain") == (403, "Forbidden")

    assert refusal(site.admin, "POST", f"jobs/{activity}/rerun")[0] == 403
    for members in ({"After": [activity]}, {"Inputs": [{"Name": "a", "Url": f"job:{activity}/a"}]}):
        assert refusal(site.sharer, "POST", "jobs", shell("true", **members))[:2] == (400, "Invalid")
    taker = submit(site.one, shell("cat a", Inputs=[{"Name": "a", "Url": f"job:{activity}/a"}]))
    assert site.one.finish(taker)["Outcome"] == "Succeeded"

    archive = tarfile.open(fileobj=io.BytesIO(send(site.one, "GET", f"jobs/{activity}/archive").content))
    assert archive.getnames() == ["a", "stderr", "stdout"]
    assert send(site.one, "DELETE", f"jobs/{activity}/files/a").status == 204
    ok(site.admin, "DELETE", f"jobs/{activity}")
    eventually(lambda: not list(site.jobs.glob(f"*/{activity}")))
    last = [line for line in site.audit if line["Action"] == f"DELETE /v1/jobs/{activity}"][-1]
    assert (last["Identity"], last["Objects"]) == ("/O=Grid/CN=Admin", [{"ID": activity, "Result": "ok"}])


def test_only_admins_are_told_identities_and_each_listener_hears_of_their_own(new_site):
    site = new_site().start()
    with Stream(site.sharer) as sharer, Stream(site.monitor) as monitor, Stream(site.admin) as admin:
        ids = [submit(site.one, awaiting()), submit(site.sharer, awaiting())]

        def heard(stream, awaited):
            return {event.job["ActivityID"]: event.job.get("Identity") for event in stream.until_all_of(awaited)}

        assert heard(sharer, ids[1:]) == {ids[1]: None} and heard(monitor, ids) == {ids[0]: None, ids[1]: None}
        assert heard(admin, ids) == {ids[0]: "/O=Grid/CN=User One", ids[1]: "/O=Grid/CN=Sharer"}
    for caller in (site.admin, site.monitor, site.sharer, site.admin):
        shown = [*caller.list("jobs"), *caller.list("jobs", "limit=9"), ok(caller, "GET", f"jobs/{ids[1]}")]
        assert {"Identity" in job for job in shown} == {caller is site.admin}
    query = "identity=/O=Grid/CN=User+One"
    assert (listed(site.admin, query), listed(site.sharer, query)) == (ids[:1], [])


def test_the_stream_needs_credentials_that_may_read(site):
    assert refusal(site.bearer(scope="compute.create"), "GET", "events") == (403, "Forbidden")
    assert refusal(site.caller(), "GET", "events") == (401, "NotAuthorized")


def test_one_caller_has_only_so_many_listeners_and_a_ban_ends_them(new_site):
    site = new_site({"limits.listeners_per_user": 2}).start()
    with Stream(site.one) as stream, ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(ok, site.one, "GET", f"jobs?changedsince={stream.cursor}&wait=3600")
        eventually(lambda: b"gridgate_listeners 2" in site.admin.get("/metrics").content)
        assert refusal(site.one, "GET", "events") == (429, "LimitReached")
        with Stream(site.two):
            site.write("bans", '"/O=Grid/CN=User One"\n')
            site.reload()
        assert list(stream) == [] and waiting.result()["JobInfo"] == []
    assert refusal(site.one, "GET", "events") == (403, "Forbidden")
