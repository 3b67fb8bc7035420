import pytest

from harness import arrays
from harness.sweeps import numbered, of_members
from harness.waiting import eventually


@pytest.fixture
def queued(pbs):
    return lambda: [job["id"].partition("[")[0] for job in pbs.jobs() if job["job_state"] != "F"]


@pytest.fixture
def remove(pbs):
    return lambda job_id: pbs.run("qdel", job_id)


class TestArrays(arrays.ArrayTests):
    name_variable = "PBS_JOBNAME"


def test_arrays_shrink_to_the_servers_limit(pbs, service, gate, folder, queued):
    pbs.configure(max_array_size=4)
    arrays.check_arrays_within_a_limit(service, gate, folder, queued, 4)


def test_a_subjob_is_held_by_withdrawing_it_and_runs_once_after_its_release(pbs, service, folder, queued, history):
    pbs.configure(scheduling=False)
    held, *others = arrays.backlog(service, [f"echo {number} >>{folder}/runs" for number in range(4)])
    service.run("hold", held)
    assert len(queued()) == 3
    pbs.configure(scheduling=True)
    assert [service.finish(each)["Outcome"] for each in others] == ["Succeeded"] * 3
    assert service.status(held)["SubState"] == "Held"
    service.run("release", held)
    assert service.finish(held)["Outcome"] == "Succeeded"
    assert sorted((folder / "runs").read_text().split()) == list("0123")


def test_jobs_that_may_yield_go_alone(pbs, service, gate):
    pbs.configure(scheduling=False)
    activity = service.submit(numbered(gate.job(), 3), "--rerunnable")
    eventually(lambda: all(of_members(service, activity, "JobID")))
    assert not any("[" in each for each in of_members(service, activity, "JobID"))
