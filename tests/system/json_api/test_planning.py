"""What the routes for finding room and changing reservations take, and what they refuse."""
import json

import pytest

from harness.records import HOUR, moment, now, stamp, tomorrow, window
from harness.rest import ok, refusal, send, shell, submit


@pytest.fixture
def machine(start_service):
    return start_service('local.cpus = 4\nlocal.memory = "1GiB"\nlocal.gpus = ["a100"]')


def test_a_running_job_keeps_its_room_until_its_limit_or_for_ever(machine, gate):
    limited = gate.enter(machine, "--cpus", "2", "--time", "1h", "--memory", "800M")
    gate.enter(machine)
    end = moment(machine.status(limited)["EstEndTime"])

    def first_start(**terms):
        windows = ok(machine, "POST", "availability", {"Duration": "1h", **terms})["Windows"]
        return window(windows[0])[0] if windows else None

    assert first_start(Slots=1) <= now() and first_start(Slots=4) is None and first_start(Gpus=1) is None
    for terms in ({"Slots": 3}, {"Slots": 1, "MemoryPerHost": "500M"}):
        assert 0 < (first_start(**terms) - end).total_seconds() <= 1
    assert "EstStartTime" not in ok(machine, "POST", "jobs/estimate", shell("true", Cpus=4))
    assert moment(ok(machine, "POST", "jobs/estimate", shell("true", Cpus=3))["EstStartTime"]) > end


def test_the_clients_json_is_the_routes_reply(machine):
    span = stamp(tomorrow()), stamp(tomorrow() + 2 * HOUR)
    printed = machine.run("availability", "--slots", "2", "--duration", "1h", "--from", span[0], "--until", span[1],
                          "--json").stdout
    assert json.loads(printed) == ok(machine, "GET", "availability?slots=2&duration=1h&from={}&until={}".format(*span))


def test_gpus_take_their_host_whole(machine):
    name = machine.run("reserve", "--gpus", "a100:1", "--duration", "1h").stdout.strip()
    made = ok(machine, "GET", f"reservations/{name}")
    assert (made["Gpus"], made["GpuModel"], made["Resources"][0]["Slots"]) == (1, "a100", 4)
    assert machine.finish(submit(machine, shell("true", Gpus=1, Reservation=name)))["Outcome"] == "Succeeded"
    assert "whole hosts" in machine.refusal("reserve", "--change", name, "--slots", "1")


def test_a_running_job_outlasts_the_old_end_of_its_reservation(machine, gate):
    made = ok(machine, "POST", "reservations", {"Slots": 2, "Duration": 3}, 201)
    path = f"reservations/{made['ReservationName']}"
    activity = submit(machine, shell("sleep 4", Cpus=2, Reservation=made["ReservationName"]))
    ok(machine, "PATCH", path, {"Duration": "1h"})
    assert "a job in it needs 2 slots" in send(machine, "PATCH", path, {"Slots": 1}).json["Error"]
    assert "has begun" in send(machine, "PATCH", path, {"StartTime": stamp(tomorrow())}).json["Error"]
    assert machine.finish(activity)["Outcome"] == "Succeeded"


@pytest.mark.parametrize("query", [
    "", "slots=1", "duration=1h", "slots=0&duration=1h", "slots=1&duration=0", "slots=1&duration=1h&from=noon",
    "slots=1&duration=1h&until=2001-01-01T00:00:00Z", "slots=1&duration=1h&slot=2", "slots=1&duration=1h&queue=absent"])
def test_a_bad_question_is_refused(service, query):
    assert refusal(service, "GET", f"availability?{query}")[0] in (400, 422)


@pytest.mark.parametrize("terms", [
    {}, {"Label": "x"}, {"Slots": 0}, {"Duration": 0}, {"Duration": "1h", "EndTime": "2099-01-01T00:00:00Z"},
    {"EndTime": "2001-01-01T00:00:00Z"}, {"StartTime": "2001-01-01T00:00:00Z"}, {"Users": ["-x"]}, {"Users": "a"},
    {"EndTime": "9999-12-31T23:59:59Z"}], ids=str)
def test_a_bad_change_changes_nothing(service, terms):
    made = ok(service, "POST", "reservations", {"Slots": 1, "StartTime": stamp(tomorrow()), "Duration": "1h"}, 201)
    path = f"reservations/{made['ReservationName']}"
    assert refusal(service, "PATCH", path, terms)[0] in (400, 422) and ok(service, "GET", path) == made
    ok(service, "DELETE", path)


@pytest.mark.parametrize("more", [{"WallTime": None}, {"Array": "1-2"}, {"Reservation": "other"}, {"Cpus": 99}],
                         ids=str)
def test_a_job_that_is_refused_reserves_nothing(service, more):
    timed = shell("true", StartTime=stamp(tomorrow()), WallTime="1m") | more
    assert refusal(service, "POST", "jobs", timed)[0] == 422 and service.list("reservations") == []
