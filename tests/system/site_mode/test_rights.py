"""What users, reservers, suspenders, monitors and admins see and may do."""
import pwd
import subprocess

import pytest

from harness.documents import job, reservation
from harness.records import HOUR, over_hosts, slots_of, tomorrow, window
from harness.soap import about, create_activity, create_reservation, find, id_of, name_of, one
from harness.waiting import eventually
from site_mode.caller import REFUSAL, address_of
from site_mode.deployment import ONE, THREE, TWO
from site_mode.routes import UNKNOWN, cancel_reservation

SLEEP = job("sleep", "600")


def running(caller):
    return caller.reaches(caller.submit(SLEEP), "Running")


def fault_of(caller, operation, activity):
    """The kind of fault, and its text."""
    fault = one(caller.call(about(operation, address_of(activity))).xml, "//*[faultstring]")
    return name_of(one(fault, "detail/*")), one(fault, "faultstring").text


def job_ids_seen_by(caller):
    """The one set that every list agrees on. Slurm still lists the ended jobs of earlier tests."""
    lists = [{job["JobID"] for job in caller.list("jobs", query) if job["JobStatus"] != "Done"}
             for query in ("", "limit=1000", "changedsince=")]
    lists += [{each for record in caller.list(kind) for each in record.get(member, [])}
              for kind, member in [("hosts", "Jobs"), ("queues", "JobIDs")]]
    lists += [set(find(caller.call(f"<info:Get{kind}Info/>").result, f"{path}/text()"))
              for kind, path in [("Job", "*[info:JobStatus != 'Done']/info:JobID"), ("Host", "*/info:Jobs"),
                                 ("Queue", "*/info:JobIDs")]]
    assert lists == [lists[0]] * len(lists)
    return lists[0]


def test_everyone_gets_true_counts_but_users_only_their_own_ids(start_site):
    site = start_site()
    jobs = {caller: running(caller) for caller in (site.one, site.sharer, site.two)}
    eventually(lambda: sum(len(host.get("Jobs", [])) for host in site.admin.list("hosts")) == 3)
    eventually(lambda: over_hosts(site.admin, "UsedCpuCount") == 3)

    everything = list(jobs.values())
    for caller, visible in [*((caller, [own]) for caller, own in jobs.items()), (site.bearer("two"), []),
                            (site.monitor, everything), (site.admin, everything)]:
        assert job_ids_seen_by(caller) == {job["JobID"] for job in visible}
        assert over_hosts(caller, "UsedCpuCount") == 3
        assert sum(queue["RunningJobs"] for queue in caller.list("queues")) == 3
        attributes = caller.call("<bes:GetFactoryAttributesDocument/>").result
        assert one(attributes, "*/bes:TotalNumberOfActivities").text == "3"
        assert set(map(id_of, find(attributes, "*/bes:ActivityReference/wsa:Address/text()"))) == {
            job["ActivityID"] for job in visible}

    for query in (f"owner={ONE}", "name=" + jobs[site.one]["JobID"], "name=" + jobs[site.one]["ActivityID"]):
        assert site.two.list("jobs", query) == []


def test_pages_and_changes_tell_nothing_of_anothers_jobs(new_site):
    def mentioned(caller, query=""):
        ids, page = set(), {"More": True, "Cursor": start}
        while page["More"]:
            page = caller.get(f"/v1/jobs?limit=1&changedsince={page['Cursor']}{query}").json
            ids |= {each["ActivityID"] for each in page["JobInfo"] + page.get("Removed", [])}
        return ids

    site = new_site({"retention": "1s"}).start()
    start = site.one.get("/v1/jobs?changedsince=").json["Cursor"]
    owned = {caller: {caller.submit(SLEEP), caller.submit(job("true"))} for caller in (site.one, site.sharer, site.two)}
    eventually(lambda: len(site.admin.list("jobs")) == 3)
    site.crash()
    site.start()
    for caller, own in owned.items():
        assert mentioned(caller) == mentioned(caller, "&state=Held") == own
    assert mentioned(site.monitor) == set.union(*owned.values())


def test_each_identity_has_its_own_idempotency_keys(site):
    activities = {caller: caller.submit(job("true"), "key") for caller in (site.one, site.sharer, site.two)}
    assert len(set(activities.values())) == 3
    for caller, activity in activities.items():
        assert caller.submit(job("true"), "key") == activity
        caller.finish(activity)


def test_the_limit_on_one_user_spares_the_others(new_site):
    site = new_site({"limits.max_unfinished_per_user": 1}).start()
    site.one.submit(SLEEP)
    site.one.call(create_activity(SLEEP)).fault("bes:NotAcceptingNewActivitiesFault")
    site.two.submit(SLEEP)


def test_an_admin_controls_anyones_job_and_the_factory(start_site):
    site = start_site()
    activity = running(site.two)["ActivityID"]
    for operation, state in [("ctl:SuspendActivities", "Suspended"), ("ctl:ResumeActivities", "Running"),
                             ("bes:TerminateActivities", "Ended")]:
        site.admin.act(operation, activity)
        site.two.reaches(activity, state)
    assert site.admin.call("<mgmt:StopAcceptingNewActivities/>").status == 200
    site.one.call(create_activity(SLEEP)).fault("bes:NotAcceptingNewActivitiesFault")
    assert site.admin.call("<mgmt:StartAcceptingNewActivities/>").status == 200
    assert site.bearer("admin").account() == THREE


def test_a_job_from_outside_belongs_to_its_account(slurm, slurm_site):
    site, account = slurm_site(), pwd.getpwnam(ONE)
    job_id = subprocess.check_output(["sbatch", "--parsable", "--output=/dev/null", "--wrap=sleep 600"], cwd="/",
                                     env=slurm.environment, user=account.pw_uid, group=account.pw_gid, extra_groups=[],
                                     text=True).strip()
    eventually(lambda: any(host.get("Jobs") for host in site.admin.list("hosts")))
    for caller in (site.one, site.sharer, site.monitor):
        assert job_ids_seen_by(caller) == {job_id}
    assert job_ids_seen_by(site.two) == set()


def test_on_slurm_a_user_holds_their_own_job_but_only_a_suspender_suspends_it(slurm_site):
    site = slurm_site()
    allowed, denied = (running(caller)["ActivityID"] for caller in (site.one, site.two))
    for operation, state in [("ctl:SuspendActivities", "Suspended"), ("ctl:ResumeActivities", "Running")]:
        site.one.act(operation, allowed)
        site.one.reaches(allowed, state)
        assert fault_of(site.one, operation, denied)[0] == "UnknownActivityIdentifierFault"
    assert fault_of(site.two, "ctl:SuspendActivities", denied)[0] == "NotAuthorizedFault"
    site.admin.act("ctl:SuspendActivities", denied)
    site.two.reaches(denied, "Suspended")
    assert fault_of(site.two, "ctl:ResumeActivities", denied)[0] == "NotAuthorizedFault"

    waiting = site.two.submit(job("true", resources="<TotalCPUCount>4</TotalCPUCount>"))
    site.two.reaches(waiting, "Queued")
    for operation, state in [("ctl:HoldActivities", "Held"), ("ctl:ReleaseActivities", "Queued"),
                             ("bes:TerminateActivities", "Ended")]:
        site.two.act(operation, waiting)
        site.two.reaches(waiting, state)


def test_on_slurm_what_needs_a_missing_operator_is_refused_by_name(slurm_site):
    site = slurm_site({"operator_user": None})
    kind, text = fault_of(site.one, "ctl:SuspendActivities", running(site.one)["ActivityID"])
    assert kind == "UnsupportedFeatureFault" and "operator_user" in text
    reply = site.one.call(create_reservation(reservation(1, tomorrow(), duration=60)))
    assert "operator_user" in reply.fault("bes:UnsupportedFeatureFault")


def test_a_reservation_shows_to_others_as_time_and_size_unless_it_is_open_to_them(start_reserving_site):
    def inside(reserved):
        return job("true", extensions=f"<x:Reservation>{reserved}</x:Reservation><x:WallTime>PT1M</x:WallTime>")

    site = start_reserving_site()
    guest = site.bearer("member", **{"wlcg.groups": ["/beta"]})
    name = site.one.reserve(reservation(2, tomorrow(), duration=3600, name="private",
                                        resources=f"<UserName>{THREE}</UserName>"))
    whole, = site.one.list("reservations")
    assert (whole["ReservationName"], whole["Owner"], whole["Label"]) == (name, ONE, "private")
    for caller in (guest, site.monitor, site.admin):
        assert caller.list("reservations") == [whole]

    for caller in (site.two, site.sharer):
        outline, = caller.list("reservations")
        assert not any(outline.get(member) for member in ("ReservationName", "Owner", "Label", "Users", "Groups"))
        assert (window(outline), outline["Resources"]) == (window(whole), [{"Slots": slots_of(whole)}])
        telling = f"Name>{name}<" if name.isdigit() else name  # a bare number could be any other
        assert telling.encode() not in caller.call("<info:GetReservationInfo/>").content
        for query in (f"name={name}", "name=private", f"owner={ONE}"):
            assert caller.list("reservations", query) == []
        theirs, unknown = (caller.call(create_activity(inside(each))).fault("bes:UnsupportedFeatureFault")
                           for each in (name, UNKNOWN))
        assert theirs == unknown.replace(UNKNOWN, name)

    activity = guest.submit(inside(name))
    guest.reaches(activity, "Queued")
    assert guest.call(cancel_reservation(name, force=True)).status == 500
    for force in (False, True):
        reply = site.one.call(cancel_reservation(name, force))
        assert reply.status == 500 and activity.encode() not in reply.content
    assert guest.status(activity)["SubState"] == "Queued"
    assert site.admin.call(cancel_reservation(name, force=True)).status == 200
    assert guest.finish(activity)["Outcome"] == "Cancelled"


def test_reserving_is_a_right_with_limits_that_do_not_bind_admins(start_reserving_site):
    def refusal(slots, duration=60, resources=""):
        request = create_reservation(reservation(slots, tomorrow(), duration=duration, resources=resources))
        return site.one.call(request).fault("ardl:ReservationRefusedFault")

    site = start_reserving_site({"limits.reservation_slots": 1, "limits.reservation_length": "1h",
                                 "limits.reservations_per_user": 1})
    site.two.call(create_reservation(reservation(1, tomorrow(), duration=60))).fault(REFUSAL)
    host = f"<HostName>{site.one.list('hosts')[0]['HostName']}</HostName>"
    assert "reservation_slots" in refusal(2)
    assert "reservation_slots" in refusal(None, resources=f"<CandidateHosts>{host}</CandidateHosts>")
    assert "reservation_slots" in refusal(1, resources="<ExclusiveExecution>true</ExclusiveExecution>")
    assert "reservation_length" in refusal(1, 3660)
    assert site.admin.list("reservations") == []

    first = site.one.reserve(reservation(1, tomorrow(), duration=3600))
    assert "reservations_per_user" in refusal(1)
    site.sharer.reserve(reservation(1, tomorrow(), duration=3600))
    assert site.one.call(cancel_reservation(first)).status == 200
    site.one.reserve(reservation(1, tomorrow(), duration=3600))
    for start in (tomorrow() + 2 * HOUR, tomorrow() + 5 * HOUR):
        site.bearer("admin").reserve(reservation(4, start, duration=7200))


def test_additional_slots_do_not_get_round_the_limit(new_site):
    site = new_site({"limits.reservation_slots": 2}).start()
    site.one.call(create_reservation(reservation(
        1, tomorrow(), duration=60, resources="<AdditionalReservedSlotsCount>8</AdditionalReservedSlotsCount>")))
    assert sum(map(slots_of, site.admin.list("reservations"))) <= 2


def test_a_star_gives_a_right_to_every_mapped_user(new_site):
    site = new_site({"auth.reservers": ["*"]}).start()
    site.two.reserve(reservation(1, tomorrow(), duration=60))
    for caller in (site.user("Stranger"), site.monitor):
        caller.call(create_reservation(reservation(1, tomorrow(), duration=60))).fault(REFUSAL)


@pytest.mark.parametrize("element, own, other", [("UserName", ONE, TWO), ("UserName", ONE, "root"),
                                                 ("GroupName", ONE, "root")])
def test_a_document_may_name_only_the_callers_account(site, element, own, other):
    site.one.finish(site.one.submit(job("true", posix=f"<p:{element}>{own}</p:{element}>")))
    reply = site.one.call(create_activity(job("true", posix=f"<p:{element}>{other}</p:{element}>")))
    assert element in reply.fault("*")
