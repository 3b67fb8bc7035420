from harness.documents import job, script
from harness.health import diagnosed, examined, host, impatient, why
from harness.sweeps import numbered, of_members
from harness.waiting import eventually


def test_no_job_starts_below_the_memory_floor_even_if_it_asks_for_none(start_service, new_gate):
    service = start_service('health.memory_floor = "100MiB"\n[local]\ncpus = 4\nmemory = "2900MiB"')
    one, other = new_gate(), new_gate()
    for gate in (one, other):
        gate.enter(service, "--memory", "1420M")
    third = service.submit(job("true"))
    assert "other jobs have reserved all but 60 MiB" in diagnosed(service, third, "WaitingForMemory")
    machine = host(service, service.list("hosts")[0]["HostName"])
    assert (machine["State"], machine["Occupancy"]) == ("up", "full") and "floor is 100 MiB" in machine["Reason"]
    eventually(lambda: service.status(third).get("Diagnosis") == "WaitingForMemory")
    other.open()
    assert service.finish(third)["Outcome"] == "Succeeded"


def test_endings_are_named_with_the_jobs_last_words(start_service):
    service = start_service("[local]\ncpus = 4")
    late = service.submit(job("sleep", "600"), "--time", "1s")
    absent = service.submit(job("/no/such/program"))
    misspelt = service.submit(script("sleeep 1"))
    failing = service.submit(script("echo 'config not found' >&2; exit 3"))
    assert "it asked for 1s" in diagnosed(service, late, "OutOfTime")
    assert "there is no program /no/such/program" in diagnosed(service, absent, "MissingProgram")
    assert "sleeep: not found" in diagnosed(service, misspelt, "MissingProgram")
    assert "it printed: config not found" in diagnosed(service, failing, "Failed")
    assert [service.status(each).get("Diagnosis") for each in (late, absent, failing)] == [
        "OutOfTime", "MissingProgram", None]


def test_a_job_that_lacks_its_upload_is_stuck_until_it_comes(start_service):
    service = start_service(impatient("StuckStaging"))
    activity = service.submit(job("true", extensions="""<DataStaging><FileName>in.dat</FileName>
        <CreationFlag>overwrite</CreationFlag><Source/></DataStaging>"""))
    assert "waiting for the upload of in.dat" in diagnosed(service, activity, "StuckStaging", stuck=True)


def test_a_rule_or_all_of_them_can_be_switched_off(start_service, new_gate):
    for settings, unfinished in ((impatient("SuspendedTooLong", off=["SuspendedTooLong"]), 1),
                                 (impatient("SuspendedTooLong", mode="off"), 0)):
        service = start_service(settings)
        activity = new_gate().enter(service)
        service.run("suspend", activity)
        examined(service, unfinished)
        assert examined(service, unfinished)["Stuck"] == 0 and not why(service, activity)["Stuck"]


def test_a_sweep_yields_as_a_whole_and_is_explained_by_a_member(start_service, gate):
    service = start_service("[local]\ncpus = 2")
    sweep = service.submit(numbered(gate.job(), 3), "--rerunnable")
    eventually(lambda: gate.arrivals == 2 and of_members(service, sweep, "SubState").count("Running") == 2)
    assert f"member {sweep}_3 needs 1 CPU" in diagnosed(service, sweep, "WaitingForSlots")
    service.run("yield", "--grace", "0", sweep)
    assert of_members(service, sweep, "SubState") == ["Held"] * 3 and gate.arrivals == 2
    gate.open()
    service.run("release", sweep)
    assert service.finish(sweep)["Outcome"] == "Succeeded" and gate.arrivals == 5


def test_a_released_job_is_not_listed_with_the_diagnosis_of_its_hold(start_service, gate):
    service = start_service("[local]\ncpus = 1")
    gate.enter(service)
    waiting = service.submit(job("true"))
    service.reaches(waiting, "Queued")
    service.run("hold", waiting)
    eventually(lambda: service.status(waiting).get("Diagnosis") == "Held")
    service.run("release", waiting)
    assert eventually(lambda: service.status(waiting).get("Diagnosis")) == "WaitingForSlots"
