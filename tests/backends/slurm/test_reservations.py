import grp
from datetime import timedelta

from harness.documents import exact, job, reservation
from harness.places import ACCOUNT
from harness.records import HOUR, members, record, slots_of, tomorrow, window
from harness.waiting import eventually
from slurm.test_jobs import MIB, candidates


def for_an_hour(slots, resources="", hours_later=0):
    return reservation(slots, tomorrow() + hours_later * HOUR, duration=3600, resources=resources)


def test_slurm_shows_the_reservation_to_the_second_whatever_the_sites_zone(slurm, service_with):
    service = service_with('timezone = "Asia/Kolkata"')
    start = tomorrow() + timedelta(seconds=20)
    name = service.reserve(reservation(3, start, duration=610, resources="<UserName>daemon</UserName>"))
    assert members(slurm.show("reservation", name), "StartTime", "Duration", "TRES", "Users") == (
        start.strftime("%Y-%m-%dT%H:%M:%S"), "00:10:10", "cpu=3", f"daemon,{ACCOUNT.pw_name}")
    assert slots_of(record(service, "reservations", name)) == 3
    service.run("unreserve", name)
    assert slurm.reservations() == []


def test_a_job_runs_on_the_reserved_host(slurm, service):
    name = service.reserve(reservation(duration=600, resources=candidates("n2")))
    activity = service.submit(job("true"), "--reservation", name)
    assert service.finish(activity)["Outcome"] == "Succeeded"
    assert members(slurm.understood(service, activity), "Reservation", "NodeList") == (name, "n2")


def test_hosts_are_chosen_where_slurm_cannot_choose(slurm, service):
    for hours, (slots, resources, expected) in enumerate([
        (None, candidates("n1", "n2"), ("n[1-2]", "cpu=4")),
        (1, candidates("n2"), ("n2", "cpu=1")),
        (1, "<ExclusiveExecution>true</ExclusiveExecution>", ("n1", "cpu=2")),
        (3, exact("IndividualPhysicalMemory", 1024 * MIB), ("n[1-2]", "cpu=4")),
        (2, "<OperatingSystem>LINUX</OperatingSystem>", ("n1", "cpu=2")),
    ]):
        name = service.reserve(for_an_hour(slots, resources, 2 * hours))
        assert members(slurm.show("reservation", name), "Nodes", "TRES") == expected, resources


def test_a_candidate_that_is_taken_is_passed_over(slurm, service):
    names = [service.reserve(for_an_hour(2, candidates("n1", "n2"))) for _ in range(2)]
    assert [slurm.show("reservation", name)["Nodes"] for name in names] == ["n1", "n2"]


def test_less_than_was_asked_is_a_refusal_and_leaves_nothing(slurm, service):
    assert "only 2 of the 3" in service.refusal("reserve", "-", input=for_an_hour(3, candidates("n1")))
    assert slurm.reservations() == []


def test_a_conflict_is_refused_in_slurms_words(service):
    service.reserve(for_an_hour(4))
    assert "nodes are busy" in service.refusal("reserve", "-", input=for_an_hour(1))


def test_the_earliest_fit_is_after_an_outside_job(slurm, service):
    job_id = slurm.sbatch("--ntasks=4", "--time=30")
    end = eventually(lambda: [each["EstEndTime"] for each in service.list("jobs", "--name", job_id)
                              if each["JobStatus"] == "Running"])[0]
    granted = record(service, "reservations", service.reserve(reservation(4, duration=600)))
    assert granted["StartTime"] >= end


def test_groups_take_the_place_of_users(slurm, service):
    group = grp.getgrgid(ACCOUNT.pw_gid).gr_name
    name = service.reserve(for_an_hour(1, f"<GroupName>{group}</GroupName>"))
    assert slurm.show("reservation", name)["Groups"] == group
    assert "GroupName" in service.refusal("reserve", "-", input=for_an_hour(1, "<GroupName>daemon</GroupName>"))


def test_an_outside_reservation_is_listed(slurm, service):
    start = tomorrow()
    slurm.run("env", "TZ=UTC", "scontrol", "create", "reservation", "ReservationName=power cut", "Users=root",
              f"StartTime={start:%Y-%m-%dT%H:%M:%S}", "Duration=60", "Nodes=ALL", "Flags=MAINT")
    listed, = eventually(lambda: service.list("reservations"))
    assert members(listed, "ReservationName", "Users", "State") == ("power cut", ["root"], "Waiting")
    assert window(listed) == (start, start + HOUR)
    assert listed["Resources"] == [{"HostName": "n1", "Slots": 2}, {"HostName": "n2", "Slots": 2}]
