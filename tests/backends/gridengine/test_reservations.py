from gridengine.cell import assignments
from harness.documents import exact, reservation
from harness.places import ACCOUNT
from harness.records import HOUR, members, record, tomorrow, window
from harness.waiting import eventually


def test_qrstat_shows_what_was_asked_for_whatever_the_zone(cell, service_with):
    service = service_with('timezone = "Asia/Kolkata"')
    start = tomorrow()
    name = service.reserve(reservation(3, start, duration=5400, resources="<UserName>daemon</UserName>"
                                       + exact("IndividualPhysicalMemory", 1 << 26)))
    seen = cell.reservation(name)
    assert seen["start_time"] == start.astimezone().strftime("%m/%d/%Y %H:%M:%S")
    assert members(seen, "duration", "granted_slots_list") == ("01:30:00", "all.q@localhost=3")
    assert set(seen["acl_list"].split(",")) == {ACCOUNT.pw_name, "daemon"}
    assert assignments(seen["resource_list"]) == {"mem_total": "64M"}
    assert window(record(service, "reservations", name)) == (start, start + 1.5 * HOUR)
    service.run("unreserve", name)
    assert cell.run("qrstat", "-u", "*") == ""


def test_a_whole_host_is_all_of_its_slots_and_a_conflict_has_grid_engines_words(cell, service):
    hosts = "<CandidateHosts><HostName>localhost</HostName></CandidateHosts>"
    service.list("hosts")
    name = service.reserve(reservation(None, tomorrow(), duration=3600, resources=hosts))
    assert cell.reservation(name)["granted_slots_list"] == "all.q@localhost=8"
    assert "no suitable queues" in service.refusal("reserve", "-", input=reservation(1, tomorrow(), duration=60))


def test_a_parallel_job_runs_inside_a_reservation(cell, service, gate):
    name = service.reserve(reservation(2, duration=600))
    activity = gate.enter(service, "--reservation", name, "--cpus", "2")
    assert cell.understood(service.status(activity)["JobID"])["ar_id"] == name


def test_a_reservation_made_outside_is_listed(cell, service):
    name = cell.run("qrsub", "-N", "theirs", "-d", "600", "-pe", "smp", "2", "-u", "daemon,@arusers").split()[3]
    found, = eventually(lambda: service.list("reservations"))
    assert members(found, "ReservationName", "Label", "Owner", "State", "Users", "Groups") \
        == (name, "theirs", ACCOUNT.pw_name, "Active", ["daemon"], ["arusers"])
    assert found["Resources"] == [{"HostName": "localhost", "Slots": 2}]


def test_a_group_is_refused_by_name(service):
    document = reservation(1, tomorrow(), duration=60, resources="<GroupName>physics</GroupName>")
    assert "GroupName" in service.refusal("reserve", "-", input=document)
