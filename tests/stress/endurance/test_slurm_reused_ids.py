"""A controller that has lost its state, and counts its jobs from 1 again."""
import shutil

from endurance.test_slurm_commands import POSTPONE
from endurance.test_slurm_outages import down
from slurm.probe import own_slurm

FRESH = own_slurm(NODE_CPUS="2")


def forgotten_job(slurm, shims, service, gate):
    """Gives an activity that was waiting as job 1, and leaves the service stopped."""
    shims.once("sbatch", f'real "$@" {POSTPONE}')
    activity = service.submit(gate.job())
    assert service.reaches(activity, "Queued")["JobID"] == "1"
    service.stop()
    with down(slurm):
        for entry in (slurm.folder / "cluster/state").iterdir():
            shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
    return activity


@FRESH
def test_an_activity_is_not_taken_for_a_later_one_with_its_id(slurm, shims, start_on_slurm, gate):
    service = start_on_slurm()
    forgotten = forgotten_job(slurm, shims, service, gate)
    service.start()
    later = gate.enter(service, then="exit 3")
    assert service.status(later)["JobID"] == "1"
    assert service.finish(forgotten)["Outcome"] == "Lost"
    gate.open()
    assert (service.finish(later)["ExitCode"], gate.arrivals) == (3, 1)


@FRESH
def test_a_cancel_spares_an_outside_job_that_has_the_activitys_old_id(slurm, shims, start_on_slurm, gate):
    service = start_on_slurm()
    forgotten = forgotten_job(slurm, shims, service, gate)
    assert slurm.sbatch("--hold") == "1"
    service.start()
    service.run("cancel", forgotten, check=False)  # it may be Lost already
    assert service.finish(forgotten)["Outcome"] in ("Cancelled", "Lost")
    assert slurm.show("job", "1")["JobState"] == "PENDING", service.log
