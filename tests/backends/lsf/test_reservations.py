"""What brsvadd understands of a reservation."""
from datetime import timedelta

from harness.documents import exact, reservation
from harness.places import ACCOUNT
from harness.records import HOUR, record, tomorrow, window
from standins.lsf import Host

MINUTE = timedelta(minutes=1)


def test_a_reservation_gets_hosts_that_suit_it_in_the_schedulers_zone(lsf, service_with):
    lsf.configure(unit_for_limits="GB", hosts=[
        Host("intel", maxmem=8192), Host("small", type="LINUXPPC64LE"),
        Host("no-swap", type="LINUXPPC64LE", maxmem=8192, maxswp=0), Host("right", type="LINUXPPC64LE", maxmem=8192)])
    service, start = service_with('timezone = "Asia/Kolkata"'), tomorrow()
    name = service.reserve(reservation(1, start, duration=3600, resources=(
        exact("IndividualPhysicalMemory", 6 << 30) + exact("IndividualSwapMemory", 1 << 30)
        + "<CPUArchitecture>powerpc</CPUArchitecture><UserName>ann</UserName>")))
    [made] = lsf.reservations()
    assert (made.id, made.start, made.slots) == (name, start.timestamp(), {"right": 1})
    assert set(made.users) == set(record(service, "reservations", name)["Users"]) == {"ann", ACCOUNT.pw_name}


def test_whole_hosts_are_reserved_by_name_or_for_exclusive_use(lsf, service):
    lsf.configure(hosts=[Host("a"), Host("b"), Host("c")])
    service.reserve(reservation(None, tomorrow(), duration=3600,
                                resources="<CandidateHosts><HostName>b</HostName></CandidateHosts>"))
    service.reserve(reservation(3, tomorrow(), duration=3600,
                                resources="<ExclusiveExecution>true</ExclusiveExecution>"))
    assert [each.slots for each in lsf.reservations()] == [{"b": 2}, {"a": 2, "c": 2}]


def test_a_short_reservation_lasts_ten_minutes_and_the_next_starts_with_a_new_period(cluster, service):
    start = tomorrow()
    first = service.reserve(reservation(cluster.slots, start + 3 * MINUTE, duration=120))
    assert window(record(service, "reservations", first)) == (start + 3 * MINUTE, start + 13 * MINUTE)
    second = service.reserve(reservation(1, start, start + 5 * HOUR, 3600))
    assert window(record(service, "reservations", second))[0] == start + 20 * MINUTE


def test_a_refusal_is_passed_on(lsf, service):
    lsf.configure(administrator=False)
    assert "User permission denied" in service.refusal("reserve", "-", input=reservation(1, tomorrow(), duration=3600))


def test_a_reservation_whose_answer_was_lost_is_found_by_its_name(lsf, service):
    lsf.fault("brsvadd", "effect_then_garbage")
    assert [service.reserve(reservation(1, tomorrow(), duration=3600))] == [each.id for each in lsf.reservations()]
