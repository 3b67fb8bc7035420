"""reserve and unreserve."""
from datetime import datetime, timedelta, timezone

import pytest

from harness.documents import job, reservation
from harness.soap import line_of


def reserve(service, *flags):
    [name] = service.run("reserve", *flags).stdout.splitlines()
    [info] = service.list("reservations", "--name", name)
    return info


def test_flags_describe_a_reservation(service):
    info = reserve(service, "--start", "2131-03-04T12:00:00+02:00", "--duration", "1h30m", "--slots", "3",
                   "--name", "n")
    assert (info["StartTime"], info["EndTime"]) == ("2131-03-04T10:00:00Z", "2131-03-04T11:30:00Z")
    assert (info["Label"], info["State"], info["Resources"][0]["Slots"]) == ("n", "Waiting", 3)


def test_an_end_stands_in_for_the_duration(service):
    info = reserve(service, "--start", "2132-03-04T10:00:00Z", "--end", "2132-03-04T10:05:00Z", "--slots", "1")
    assert info["EndTime"] == "2132-03-04T10:05:00Z"


def test_a_start_may_be_counted_from_now(service):
    before = datetime.now(timezone.utc)
    start = datetime.fromisoformat(reserve(service, "--start", "+2h", "--duration", "1m", "--slots", "1")["StartTime"])
    assert before <= start - timedelta(hours=2) <= datetime.now(timezone.utc) + timedelta(seconds=1)


def test_a_key_makes_reserve_repeatable(service):
    flags = ("--key", "weekly", "--duration", "10m", "--slots", "1")
    assert reserve(service, *flags)["ReservationName"] == reserve(service, *flags)["ReservationName"]


@pytest.mark.parametrize("arguments, message", [
    ([], "--slots and --duration"),
    (["--slots", "1"], "--slots and --duration"),
    (["-", "--slots", "1"], "not both"),
    (["-"], "is not ARDL"),
    (["--slots", "1", "--duration", "10"], "with its unit"),
    (["--slots", "1", "--duration", "1m", "--start", "2131-03-04T10:00:00"], "no time zone"),
    (["--slots", "17", "--duration", "1m"], "17 slots"),
], ids=str)
def test_a_slip_reserves_nothing(service, nothing_is_made, arguments, message):
    assert message in service.refusal("reserve", *arguments, input=job("true"))


def test_a_fault_from_the_service_names_the_file_and_line(service, folder):
    document = reservation(1, "2001-03-04T10:00:00Z", duration=60)
    (folder / "past.ardl").write_text(document)
    said = service.refusal("reserve", folder / "past.ardl")
    assert f"past.ardl:{line_of('<StartTime>', document)}: StartTime" in said and "in the past" in said


def test_unreserve_needs_force_while_a_job_uses_the_reservation(service):
    name = service.reserve(reservation(1, duration=600))
    activity = service.submit(job("/bin/sleep", "600"), "--reservation", name)
    assert "--force" in service.refusal("unreserve", name)
    service.run("unreserve", "--force", name)
    assert service.finish(activity)["Outcome"] == "Cancelled"
    assert name not in [each["ReservationName"] for each in service.list("reservations")]


def test_an_unknown_reservation_is_named(service):
    assert 'no reservation "absent"' in service.refusal("unreserve", "absent")
