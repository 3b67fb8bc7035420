"""Reservations that are open to people, whatever accounts they get."""
import pytest

from harness.places import ACCOUNT
from harness.records import HOUR, stamp, tomorrow
from harness.rest import ok, refusal, shell, submit
from site_mode.deployment import GRIDMAP, POOL

STUDENT, OTHER = "/O=Grid/CN=Student A", "/O=Grid/CN=Student B"


@pytest.mark.parametrize("backend", ["local", "slurm"])
def test_an_identity_gets_in_with_a_pool_account_that_it_has_not_leased_yet(request, new_site, backend):
    parts, settings = {"gridmap": GRIDMAP + '"/O=Grid/CN=Student*" .gridgate-pool\n'}, {"backend": backend}
    if backend == "slurm":
        slurm = request.getfixturevalue("slurm")
        parts["environment"], settings["operator_user"] = slurm.environment, ACCOUNT.pw_name
    site = new_site(settings, **parts).start()
    made = ok(site.one, "POST", "reservations", {"Duration": "20m", "Slots": 1, "Identities": [STUDENT]}, 201)
    name = made["ReservationName"]
    assert made["Identities"] == [STUDENT] and not set(made.get("Users", [])) & set(POOL)

    inside = shell("true", Reservation=name, WallTime="1m")
    other, student = site.user("Student B"), site.user("Student A")
    assert refusal(other, "POST", "jobs", inside)[0] == 422 and refusal(other, "GET", f"reservations/{name}")[0] == 404
    assert student.finish(submit(student, inside))["Outcome"] == "Succeeded"
    assert "Identities" not in ok(student, "GET", f"reservations/{name}")

    ok(site.one, "PATCH", f"reservations/{name}", {"Identities": [OTHER]})
    assert refusal(student, "POST", "jobs", inside)[0] == 422
    assert other.finish(submit(other, inside))["Outcome"] == "Succeeded"
    assert refusal(site.one, "PATCH", f"reservations/{name}", {"Identities": ["user:absent"]})[0] == 422


def test_only_the_owner_changes_a_reservation_and_the_limits_hold(new_site):
    site = new_site({"limits.reservation_slots": 2, "limits.reservation_length": "2h"}).start()
    start = tomorrow()
    made = ok(site.one, "POST", "reservations", {"StartTime": stamp(start), "Duration": "1h", "Slots": 1}, 201)
    path = f"reservations/{made['ReservationName']}"
    assert refusal(site.sharer, "PATCH", path, {"Slots": 2}) == (404, "UnknownReservation")
    for caller in (site.two, site.monitor):
        assert refusal(caller, "PATCH", path, {"Slots": 2}) == (403, "Forbidden")
    for terms in ({"Slots": 3}, {"Duration": "3h"}):
        assert refusal(site.one, "PATCH", path, terms) == (409, "ReservationRefused")
    timed = shell("true", StartTime=stamp(start), WallTime="1m")
    assert refusal(site.two, "POST", "jobs", timed) == (403, "Forbidden")
    assert refusal(site.one, "POST", "jobs", timed | {"Cpus": 3})[:2] == (409, "ReservationRefused")
    assert ok(site.admin, "PATCH", path, {"Slots": 16})["Owner"] == made["Owner"]

    query = f"availability?slots=1&duration=1h&from={stamp(start)}&until={stamp(start + 3 * HOUR)}"
    assert ok(site.two, "GET", query) == {
        "Windows": [{"StartTime": stamp(start + HOUR), "EndTime": stamp(start + 3 * HOUR)}]}
