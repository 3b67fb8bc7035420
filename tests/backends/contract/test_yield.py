"""A job that yields gives up all that it has, and runs again when it is released."""
from harness.documents import job
from harness.health import diagnosed, events
from harness.waiting import eventually


def test_a_suspended_job_checkpoints_yields_and_returns_when_the_other_has_started(service, fill, new_gate, folder):
    own, others = new_gate(), new_gate()
    activity = own.enter(service, "--rerunnable", before=f"trap 'echo saved >{folder}/checkpoint; kill $!; exit' USR1")
    fill(taken=1)
    urgent = service.submit(others.job())
    service.reaches(urgent, "Queued")
    service.run("hold", urgent)
    service.run("suspend", activity)

    service.run("yield", activity, "--for", urgent, "--grace", "10m")
    assert (folder / "checkpoint").read_text() == "saved\n" and service.status(activity)["SubState"] == "Held"
    eventually(own.is_deserted)
    service.crash()
    assert urgent in diagnosed(service.start(), activity, "Yielded")

    service.run("release", urgent)
    service.reaches(urgent, "Running")
    service.reaches(activity, "Queued")
    others.open()
    own.open()
    assert service.finish(activity)["Outcome"] == "Succeeded" and own.arrivals == 2
    assert "yield: it has been sent SIGUSR1" in events(service, activity)


def test_a_job_that_ignores_the_signal_yields_after_its_grace_and_waits_for_a_release(service, new_gate):
    own, fragile = new_gate(), new_gate()
    activity = own.enter(service, "--rerunnable", before="trap '' USR1")
    assert "it is not Rerunnable" in service.refusal("yield", fragile.enter(service))
    service.run("yield", activity, "--grace", "1s")
    eventually(own.is_deserted)
    assert service.finish(service.submit(job("true")))["Outcome"] == "Succeeded"
    assert service.status(activity)["SubState"] == "Held" and own.arrivals == 1
    service.run("release", activity)
    eventually(lambda: own.arrivals == 2)
    assert fragile.departures == 0 and not fragile.is_deserted()
