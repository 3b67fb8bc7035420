"""What the JSON routes ask of a backend."""
from harness.rest import Stream, ok, send, shell, submit
from harness.waiting import eventually


def test_a_json_job_runs_and_is_followed_to_its_end(service):
    with Stream(service, "label=contract=followed") as stream:
        activity = submit(service, shell('echo "$A"; exit 3', Environment={"A": "a b"}, WallTime="10m",
                                         Labels={"contract": "followed"}))
        ended = stream.until(lambda event: event.job.get("SubState") == "Ended")[-1].job
    assert (ended["ActivityID"], ended["ExitCode"], ended["RequestedWallTime"]) == (activity, 3, 600)
    assert service.output(activity) == "a b\n"


def test_a_running_job_that_is_deleted_ends_and_does_not_come_back_as_an_outside_job(service, gate):
    activity = gate.enter(service)
    native = service.status(activity)["JobID"]
    assert ok(service, "DELETE", f"jobs/{activity}")["Deleting"]
    eventually(lambda: send(service, "GET", f"jobs/{activity}").status == 404)
    eventually(gate.is_deserted)
    assert service.finish(submit(service, shell("true")))["Outcome"] == "Succeeded"  # so there have been more polls
    assert native not in [job.get("JobID") for job in service.list("jobs")]
