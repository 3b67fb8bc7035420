"""A sweep's members run once each, whatever happens to the arrays that carry them."""
import pytest

from harness.documents import script
from harness.sweeps import numbered, numbers_in, of_members
from harness.waiting import eventually


def counting(folder, count):
    return numbered(script(f"echo $N >>{folder}/runs; exit $((N % 3))"), count)


def check_ran_once(service, activity, folder, count):
    service.finish(activity, 600)
    numbers = range(1, count + 1)
    assert of_members(service, activity, "ExitCode") == [number % 3 for number in numbers]
    assert numbers_in(folder / "runs") == list(numbers)


def tasks(slurm, activity):
    """How many jobs Slurm has been given for the sweep."""
    rows = slurm.run("squeue", "--noheader", "--array", "--states=all", "--format=%k").splitlines()
    return sum(activity in row for row in rows)


def test_an_array_whose_sbatch_succeeds_and_then_times_out_is_found(slurm, shims, start_on_slurm, folder):
    service = start_on_slurm('command_timeout = "4s"')
    shims.once("sbatch", 'real "$@" >/dev/null; sleep 600')
    activity = service.submit(counting(folder, 6))
    check_ran_once(service, activity, folder, 6)
    assert (shims.calls("sbatch"), tasks(slurm, activity)) == (1, 6)


@pytest.mark.parametrize("first", ['real "$@" >/dev/null', ":"], ids=["after", "before"])
def test_a_crash_just_before_or_after_slurm_takes_an_array(slurm, shims, start_on_slurm, folder, first):
    service = start_on_slurm("limits.array_size = 3")
    shims.once("sbatch", f"""{first}; touch {folder}/reached
        until [ -e {folder}/crashed ] || [ ! -d {folder} ]; do sleep 0.1; done""")
    activity = service.submit(counting(folder, 6))
    eventually((folder / "reached").exists)
    service.crash()
    (folder / "crashed").touch()
    service.start()
    check_ran_once(service, activity, folder, 6)
    assert tasks(slurm, activity) == 6


@pytest.mark.parametrize("count, crashes", [(12, 4), pytest.param(200, 25, marks=pytest.mark.slow)])
def test_crashes_throughout_a_sweep(start_on_slurm, folder, count, crashes):
    service = start_on_slurm("limits.array_size = 5\nlimits.max_submitted = 10")
    activity = service.submit(counting(folder, count))
    for mark in range(0, count, count // crashes):
        eventually(lambda: len(numbers_in(folder / "runs")) >= mark)
        service.crash()
        service.start()
    check_ran_once(service, activity, folder, count)
