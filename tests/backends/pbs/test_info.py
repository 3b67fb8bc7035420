"""The Info documents."""
from harness.records import members, moment, record
from harness.waiting import eventually
from standins.pbs import Queue, Vnode


def test_a_nodes_list_of_states_becomes_one_state(pbs, service_with):
    expected = {"free": "up", "job-busy,resv-exclusive": "up", "offline,job-busy": "offline", "down,offline": "down",
                "state-unknown,down": "down", "state-unknown": "unknown", "novel": "unknown"}
    pbs.configure(vnodes=[Vnode(f"n{index}", state=state, comment="bad fan\n\nsee ticket 7" if "," in state else None)
                          for index, state in enumerate(expected)])
    hosts = service_with().list("hosts")
    assert {host["NativeState"]: host["State"] for host in hosts} == expected
    assert members(hosts[1], "Occupancy", "Reason") == ("full", "bad fan\n\nsee ticket 7")


def test_the_vnodes_of_a_host_are_added_up(pbs, service_with):
    pbs.configure(vnodes=[Vnode("big", 0, 0), Vnode("big[0]", host="big", state="offline", resources={"ngpus": 1}),
                          Vnode("big[1]", host="big", resources={"ngpus": 2})])
    pbs.submit_as("eve", "-l", "select=1:ncpus=1:mem=1gb:ngpus=1", script="sleep 600")
    [host] = service_with().list("hosts")
    assert members(host, "HostName", "OSName", "State", "NativeState") == ("big", "linux", "up", "offline,free")
    assert members(host, "CpuCount", "UsedCpuCount", "TotalMemory", "ReservedMemory") == (4, 1, 8 << 30, 1 << 30)
    assert host["AdditionalResources"] == [{"Name": "ngpus", "Total": 3, "Used": 1}]
    assert host["Gpus"] == [{"Total": 3, "Used": 1}]


def test_a_job_can_ask_for_each_feature_of_a_host(pbs, service_with, gate):
    pbs.configure(vnodes=[Vnode("plain"), Vnode("rich", resources={"bigmem": "True", "cpu": "zen"})])
    service = service_with()
    features = record(service, "hosts", "rich")["Features"]
    assert features == ["bigmem", "cpu=zen"]
    asked = "".join(f"<x:NodeProperty>{each}</x:NodeProperty>" for each in features)
    activity = gate.enter(service, resources=f"<x:NodeProperties>{asked}</x:NodeProperties>")
    eventually(lambda: service.status(activity).get("ExecutionHosts") == ["rich"])


def test_a_queue_that_admits_only_others_is_not_offered(pbs, service_with):
    pbs.configure(queues=[Queue("workq"), Queue("theirs", attributes={"acl_user_enable": True, "acl_users": "eve"})])
    service = service_with()
    record(service, "queues", "theirs")
    assert service.get("/v1/me").json["Queues"] == ["workq"]


def test_queues_have_their_limits(pbs, service_with):
    limits = {"Priority": -5, "max_run": "[u:PBS_GENERIC=2],[o:PBS_ALL=9]"}
    pbs.configure(queues=[Queue("workq", 360000, attributes=limits), Queue("paused", started=False)])
    service = service_with()
    assert members(record(service, "queues", "workq"), "QueuePriority", "MaxJobs", "Walltime", "IsDefault") \
        == (-5, 9, 360000, True)
    assert members(record(service, "queues", "paused"), "QueueEnabled", "IsDefault") == (False, False)


def test_an_outside_job_has_its_times_whatever_the_zone(pbs, service_with):
    theirs = pbs.submit_as("eve", "-N", "long", "-l", "walltime=1:00:00", script="sleep 600")
    service = service_with('timezone = "Asia/Seoul"')
    [listed] = eventually(lambda: service.list("jobs"))
    assert members(listed, "JobID", "OwnerName", "JobStatus", "ExecutionHosts", "MemUsage") \
        == (theirs, "eve", "Running", ["node1"], 5660 * 1024)
    assert abs(moment(listed["StartTime"]).timestamp() - pbs.calls()[0].time) < 60
    assert (moment(listed["EstEndTime"]) - moment(listed["StartTime"])).seconds == 3600


def test_a_state_that_is_not_known_is_not_an_ending(pbs, service, gate):
    activity = gate.enter(service)
    pbs.override(service.status(activity)["JobID"], {"job_state": "Z"})
    eventually(lambda: members(service.status(activity), "JobStatus", "SubState") == ("Unknown", "Running"))
