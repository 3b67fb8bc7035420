"""Answers from a real Slurm that are lost, late, cut short or garbled on their way."""
import pytest

from harness.soap import get
from harness.waiting import eventually

POSTPONE = "--begin=now+1hour"
GARBAGE = r"printf '\377\376<html>\0 502 Bad Gateway\n'"


def copies(slurm, activity):
    """The state of each job that Slurm has for the activity, by id."""
    rows = map(str.split, slurm.run("squeue", "--noheader", "--states=all", "--format=%i %T %k").splitlines())
    return {row[0]: row[1] for row in rows if activity in row[2]}


def has_ended(slurm, job_id):
    return job_id not in slurm.run("squeue", "--noheader", "--format=%i").split()


@pytest.fixture
def stray(slurm, folder):
    """A submission that times out on its way, and reaches Slurm when the test says so."""
    class Stray:
        sbatch = f"""cat >{folder}/stray.$$; mv {folder}/stray.$$ {folder}/stray
            echo 'sbatch: error: Batch job submission failed: Socket timed out on send/recv operation' >&2; exit 1"""

        def has_left(self):
            return (folder / "stray").exists()

        def land(self, *options):
            return slurm.run("sbatch", "--parsable", *options, input=(folder / "stray").read_text()).strip()

    return Stray()


@pytest.mark.parametrize("afterwards, settings", [
    ("sleep 600", 'command_timeout = "4s"'), (":", ""), (GARBAGE, ""), ("kill -KILL $$", ""),
    ("echo 'sbatch: error: something new' >&2; exit 1", ""), ('printf %s "${id%?}"', "")],
    ids=["times_out", "silent", "garbage", "killed", "unknown_error", "id_cut_short"])
def test_a_job_whose_submission_is_badly_answered_is_found(slurm, shims, start_on_slurm, gate, afterwards, settings):
    service = start_on_slurm(settings)
    while len(job_id := slurm.sbatch("--hold")) < 2:  # so that an id which is cut short is still a number
        slurm.run("scancel", job_id)
    shims.once("sbatch", f'id=$(real "$@"); {afterwards}')
    activity = gate.enter(service, then="exit 3")
    gate.open()
    ended = service.finish(activity)
    assert (ended["ExitCode"], gate.arrivals) == (3, 1)
    assert list(copies(slurm, activity)) == [ended["JobID"]]


def test_a_submission_that_lands_after_its_retry_has_started_runs_nothing(slurm, shims, start_on_slurm, gate, stray):
    service = start_on_slurm()
    shims.once("sbatch", stray.sbatch)
    activity = gate.enter(service, then="exit 3")
    retry = service.status(activity)["JobID"]
    twin = stray.land()
    eventually(lambda: has_ended(slurm, twin))
    shims.await_calls("squeue", 2)
    assert service.status(activity)["SubState"] == "Running"
    gate.open()
    ended = service.finish(activity)
    assert (ended["JobID"], ended["ExitCode"], gate.arrivals) == (retry, 3, 1)


def test_a_submission_that_overtakes_its_retry_becomes_the_job(slurm, shims, start_on_slurm, gate, stray):
    service = start_on_slurm()
    shims.once("sbatch", stray.sbatch)
    shims.always("sbatch", f'real "$@" {POSTPONE}')
    activity = service.submit(gate.job(then="exit 3"))
    retry = service.reaches(activity, "Queued")["JobID"]
    twin = stray.land()
    assert service.reaches(activity, "Running")["JobID"] == twin
    eventually(lambda: copies(slurm, activity) == {retry: "CANCELLED", twin: "RUNNING"})
    gate.open()
    ended = service.finish(activity)
    assert (ended["JobID"], ended["ExitCode"], gate.arrivals) == (twin, 3, 1)


@pytest.mark.parametrize("options", [(), (POSTPONE,)], ids=["starts", "waits"])
def test_a_submission_that_lands_after_its_cancel_runs_nothing(slurm, shims, start_on_slurm, gate, stray, options):
    service = start_on_slurm()
    shims.always("sbatch", stray.sbatch)
    activity = service.submit(gate.job())
    eventually(stray.has_left)
    service.run("cancel", activity)
    assert service.finish(activity)["Outcome"] == "Cancelled"
    late = stray.land(*options)
    eventually(lambda: has_ended(slurm, late))
    shims.await_calls("squeue", 2)
    assert (service.status(activity)["Outcome"], gate.arrivals) == ("Cancelled", 0)


def outlasts(listing, service, shims, gate, calls=6):
    """Checks that a running job outlasts so many calls of this squeue. Gives the Stale mark of that time."""
    activity = gate.enter(service, then="exit 3")
    shims.always("squeue", listing)
    shims.await_calls("squeue", calls)
    during = get(service, "/v1/jobs").json
    assert service.status(activity)["SubState"] == "Running", service.log
    shims.restore()
    eventually(lambda: not get(service, "/v1/jobs").json["Stale"])
    gate.open()
    assert (service.finish(activity)["ExitCode"], gate.arrivals) == (3, 1)
    return during["Stale"]


@pytest.mark.parametrize("listing", [
    GARBAGE, ":", 'real "$@" | head -c 40', 'real "$@" | head -n 1; kill -KILL $$',
    'real "$@" | head -c -20; kill -KILL $$', 'real "$@" | head -n 1; exit 1', 'real "$@" | head -c -20'],
    ids=["garbage", "silent", "cut_in_the_heading", "killed_at_a_lines_end", "killed_within_a_line",
         "fails_after_the_heading", "cut_within_a_line"])
def test_a_broken_listing_is_not_believed(shims, start_on_slurm, gate, listing):
    assert outlasts(listing, start_on_slurm(), shims, gate), "the reply was not marked Stale"


def test_a_job_that_sound_listings_leave_out_for_less_than_record_grace_is_followed_on(shims, start_on_slurm, gate):
    assert not outlasts('real "$@" | head -n 1', start_on_slurm(defaults=True), shims, gate, calls=2)
