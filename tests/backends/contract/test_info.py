from datetime import timedelta

from harness.places import ACCOUNT
from harness.records import members, moment, now, over_hosts, record
from harness.waiting import eventually


def hosts_with(service, job_id):
    return [host for host in service.list("hosts") if job_id in host.get("Jobs", [])]


def test_an_idle_cluster_has_all_its_slots_free_and_no_reservations(whole_cluster, cluster, service):
    hosts = service.list("hosts")
    assert sum(host["CpuCount"] for host in hosts) == cluster.slots
    for host in hosts:
        assert members(host, "State", "Occupancy", "UsedCpuCount") == ("up", "idle", 0)
        assert host["TotalMemory"] > 0
        assert not host.get("Jobs")
    assert service.list("reservations") == []


def test_job_info_follows_a_job_from_its_start_to_its_end(cluster, service, gate):
    before = now().replace(microsecond=0)
    activity = gate.enter(service, identification="<JobName>watched</JobName>", then="exit 3")
    eventually(lambda: {"StartTime", "ExecutionHosts"} <= service.status(activity).keys())
    running = record(service, "jobs", activity)
    assert members(running, "JobName", "OwnerName", "QueueName") == ("watched", ACCOUNT.pw_name, cluster.default_queue)
    assert members(running, "JobStatus", "ActivityState") == ("Running", "Running")
    assert running["JobID"] and running["NativeState"]
    assert not {"EndTime", "Outcome", "ExitCode", "Signal", "ReservationID"} & running.keys()

    gate.open()
    ended = service.finish(activity)
    assert members(ended, "JobStatus", "Outcome", "ExitCode") == ("Done", "Failed", 3)
    lasting = ("JobID", "JobName", "OwnerName", "QueueName", "SubmissionTime", "ExecutionHosts")
    assert members(ended, *lasting) == members(running, *lasting)
    times = [before, *map(moment, members(ended, "SubmissionTime", "StartTime", "EndTime")), now() + timedelta(0, 1)]
    assert times == sorted(times)
    assert record(service, "jobs", ended["JobID"]) == ended


def test_a_host_counts_a_job_only_while_it_runs(whole_cluster, service, gate):
    activity = gate.enter(service)
    job_id = service.status(activity)["JobID"]
    eventually(lambda: over_hosts(service, "UsedCpuCount") == 1)
    host, = eventually(lambda: hosts_with(service, job_id))
    assert host["Occupancy"] == ("full" if host["CpuCount"] == 1 else "partial")
    assert service.status(activity)["ExecutionHosts"] == [host["HostName"]]

    gate.open()
    service.finish(activity)
    eventually(lambda: over_hosts(service, "UsedCpuCount") == 0 and not hosts_with(service, job_id))


def test_a_full_cluster_shows_in_its_hosts_and_queues_until_the_jobs_end(cluster, service, fill, gate):
    def load(name):
        queue = record(service, "queues", name)
        return queue["RunningJobs"], queue["PendingJobs"], len(queue.get("JobIDs", []))

    def hosts():
        return {members(host, "State", "Occupancy") for host in service.list("hosts")}

    crowd = fill()
    activity = service.submit(gate.job())
    queued = service.reaches(activity, "Queued")
    assert members(queued, "JobStatus", "ActivityState", "StartTime") == ("Pending", "Pending", None)
    assert load(cluster.default_queue) == (cluster.slots, 1, cluster.slots + 1)
    assert queued["JobID"] in record(service, "queues", cluster.default_queue)["JobIDs"]
    assert load(cluster.other_queue) == (0, 0, 0)
    eventually(lambda: hosts() == {("up", "full")})

    crowd.open()
    gate.open()
    eventually(lambda: load(cluster.default_queue) == (0, 0, 0) and hosts() == {("up", "idle")})
