import pytest

from harness.documents import reservation
from harness.records import tomorrow
from harness.rest import ok, refusal, send, submit


def test_a_reservation_is_made_read_used_and_cancelled(service):
    asked = {"Label": "class", "Duration": "90m", "Slots": 4}
    reply = send(service, "POST", "reservations", asked, {"Idempotency-Key": "class"})
    made = reply.json
    route = f"reservations/{made['ReservationName']}"
    assert (reply.status, reply.headers["Location"]) == (201, f"{service.url}v1/{route}")
    assert (made["Label"], made["Resources"][0]["Slots"], made["State"]) == ("class", 4, "Active")
    assert ok(service, "GET", route) == made
    assert ok(service, "POST", "reservations", asked, 201, headers={"Idempotency-Key": "class"}) == made
    assert refusal(service, "POST", "reservations", {**asked, "Slots": 1},
                   headers={"Idempotency-Key": "class"}) == (409, "KeyReused")

    inside = submit(service, {"Executable": "/bin/sleep", "Arguments": ["600"], "Reservation": made["ReservationName"]})
    service.reaches(inside, "Running")
    assert refusal(service, "DELETE", route) == (409, "ReservationInUse")
    assert ok(service, "DELETE", route + "?force")["State"] == ok(service, "GET", route)["State"] == "Cancelled"
    assert service.finish(inside)["Outcome"] == "Cancelled"


def test_ardl_is_taken_too(service):
    start = tomorrow()
    made = ok(service, "POST", "reservations", reservation(1, start, duration=600), 201,
              headers={"Content-Type": "application/xml"})
    assert made["State"] == "Waiting" and made["StartTime"].startswith(start.date().isoformat())
    ok(service, "DELETE", f"reservations/{made['ReservationName']}")


@pytest.mark.parametrize("body, expected", [
    ({"Slots": 1}, (400, "Invalid", "/Duration")),
    ({"Duration": 600}, (400, "Invalid", "/Slots")),
    ({"Duration": 600, "Slots": 0}, (400, "Invalid", "/Slots")),
    ({"Duration": 600, "Slots": 1, "Name": "x"}, (400, "UnknownMember", "/Name")),
    ({"Duration": 600, "Slots": 1, "StartTime": "2031-03-04T10:00:00"}, (400, "Invalid", "/StartTime")),
    ({"Duration": 600, "Slots": 1, "StartTime": "2001-03-04T10:00:00Z"}, (400, "Invalid", "/StartTime")),
    ({"Duration": 600, "Slots": 1, "Users": ["ann", "-x"]}, (400, "Invalid", "/Users/1")),
    ({"Duration": 600, "Slots": 999}, (409, "ReservationRefused")),
], ids=str)
def test_a_refusal_has_its_status_code_and_pointers(service, nothing_is_made, body, expected):
    assert refusal(service, "POST", "reservations", body) == expected


def test_a_dry_run_reserves_nothing_and_an_unknown_one_is_not_found(service, nothing_is_made):
    assert ok(service, "POST", "reservations/dry-run", {"Duration": 600, "Slots": 1})["Backend"] == "local"
    for method in ("GET", "DELETE"):
        assert refusal(service, method, "reservations/none") == (404, "UnknownReservation")
