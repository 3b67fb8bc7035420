import json
from collections import Counter

from gridengine.cell import await_reaping, listed
from harness.documents import exact, job
from harness.records import ending
from harness.waiting import eventually


def is_stale(service):
    return json.loads(service.run("jobs", "--json").stdout)["Stale"]


def test_an_outage_changes_no_job_and_submissions_wait_for_its_end(cell, service_with, gate):
    service = service_with('record_grace = "1s"')
    running = gate.enter(service, then="exit 3")
    shepherd = cell.process_of(service.status(running)["JobID"])
    cell.kill("sge_qmaster")
    eventually(lambda: is_stale(service))
    waiting = service.submit(job("true"))
    eventually(lambda: "qmaster" in service.status(waiting).get("Reason", ""))
    assert service.status(running)["SubState"] == "Running"
    assert [host["HostName"] for host in service.list("hosts")] == ["localhost"]

    gate.open()
    await_reaping(shepherd)
    cell.restart()
    assert ending(service.finish(running)) == ("Failed", "Failed", 3)
    assert service.finish(waiting)["Outcome"] == "Succeeded"
    assert not is_stale(service)


def test_a_poll_is_two_commands_however_many_jobs_there_are(cell, service_with):
    service = service_with('log = { level = "debug" }')
    for activity in [service.submit(job("true", resources=exact("TotalCPUCount", 100))) for _ in range(10)]:
        service.reaches(activity, "Queued")
    listed(service, cell.submit("-h", "-t", "1-50") + ".50")
    earlier = len(service.log)

    def commands():
        lines = service.log[earlier:].splitlines()
        ran = Counter(line.split(" ran ")[1].split(": exit")[0] for line in lines if ": exit code" in line)
        return ran["qhost -xml -q -F"] >= 3 and ran["qstat -j '*' -xml"] > 0 and ran
    ran = eventually(commands)
    polls = ran.pop("qstat -u '*' -s a -g t -xml")
    assert abs(ran.pop("qstat -j '*' -xml") - polls) <= 1
    surveys = ran["qhost -xml -q -F"]
    assert len(ran) == 6 and all(count <= surveys + 1 for count in ran.values()), ran
