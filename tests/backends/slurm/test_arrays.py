import subprocess

import pytest

from harness import arrays
from harness.sweeps import numbered
from slurm.probe import own_slurm


@pytest.fixture
def queued(slurm):
    return lambda: slurm.run("squeue", "--noheader", "--array", "--format=%F").split()


@pytest.fixture
def remove(slurm):
    return lambda job_id: slurm.run("scancel", job_id)


class TestArrays(arrays.ArrayTests):
    name_variable = "SLURM_JOB_NAME"

    @pytest.mark.slow  # Slurm's shortest limit is a minute
    def test_a_time_out_is_that_members_alone(self, service):
        super().test_a_time_out_is_that_members_alone(service)


@own_slurm(SLURM_EXTRA_CONF="MaxArraySize=4")
def test_arrays_shrink_to_slurms_own_limit(service, gate, folder, queued):
    arrays.check_arrays_within_a_limit(service, gate, folder, queued, 4)


def test_an_array_size_of_one_turns_arrays_off(slurm, service_with, gate, queued):
    service = service_with("limits.array_size = 1")
    assert arrays.arrays_of(service, service.submit(numbered(gate.job(), 2)), queued) == [1, 1]
    assert slurm.run("squeue", "--noheader", "--format=%K").split() == ["N/A"] * 2
    gate.open()


def test_a_task_that_starts_after_its_job_was_deleted_runs_nothing(service, folder):
    wait = f"until [ -e {folder}/go ]; do sleep 0.1; done"
    first, *others = arrays.backlog(service, [f"echo >>{folder}/runs", wait, wait, wait])
    service.finish(first)
    service.run("clean", first)
    script, = service.state.glob("jobs/*/*_1_1_4/control/script")
    late = subprocess.run(["sh", script], env={"SLURM_ARRAY_JOB_ID": "1", "SLURM_ARRAY_TASK_ID": "1"})
    assert late.returncode == 75 and (folder / "runs").read_text() == "\n"
    assert not (script.parents[2] / first).exists()
    (folder / "go").touch()


def test_a_job_that_cancels_itself_takes_no_other_with_it(service, folder):
    wait = f"until [ -e {folder}/go ]; do sleep 0.1; done"
    *others, last = arrays.backlog(service, [wait, wait, wait, "scancel $SLURM_JOB_ID; sleep 600"])
    assert service.finish(last)["Outcome"] == "Cancelled"
    (folder / "go").touch()
    assert [service.finish(each)["Outcome"] for each in others] == ["Succeeded"] * 3
