"""Slurm's own bad days, and sites that hide jobs or keep a small table of them."""
import pytest

from bad_days.asking import outcomes, unwell, waits_for, well
from endurance.conftest import shims, start_on_slurm  # noqa: F401
from harness.documents import job, script
from harness.health import events
from harness.sweeps import numbered
from harness.waiting import eventually
from slurm.probe import own_slurm

SHORT = "<x:Queue>short</x:Queue>"


def test_a_drained_partition_defers_only_its_own_jobs(slurm, shims, start_on_slurm):  # noqa: F811
    service = start_on_slurm()
    slurm.run("scontrol", "update", "PartitionName=short", "State=DRAIN")
    try:
        waiting = [service.submit(job("true", extensions=SHORT)) for _ in range(5)]
        for activity in waiting:
            waits_for(service, activity, "drain")
        assert outcomes(service, service.submit(job("true"))) == ["Succeeded"]
        shims.await_calls("sbatch", 1)
        assert len(events(service, waiting[0])) == 3 and service.log.count("are deferred") == 1
    finally:
        slurm.run("scontrol", "update", "PartitionName=short", "State=UP")
    assert outcomes(service, *waiting) == ["Succeeded"] * 5


def test_a_submit_command_that_sleeps_blocks_no_other(shims, start_on_slurm, folder):  # noqa: F811
    service = start_on_slurm('command_timeout = "10m"')
    shims.once("sbatch", f'until [ -e {folder}/awake ]; do sleep 0.1; done; real "$@"')
    sleeper = service.submit(job("true"))
    eventually(lambda: shims.calls("sbatch"))
    assert outcomes(service, service.submit(job("true"))) == ["Succeeded"]
    (folder / "awake").touch()
    assert outcomes(service, sleeper) == ["Succeeded"]


def test_a_job_that_clears_its_folder_ends_with_slurms_exit_code(start_on_slurm):  # noqa: F811
    service = start_on_slurm()
    ended = service.finish(service.submit(script("rm -r ../control; exit 3")))
    assert (ended["Outcome"], ended["ExitCode"]) == ("Failed", 3)


@own_slurm(SLURM_EXTRA_CONF="MaxJobCount=40")
def test_a_sweep_that_is_larger_than_slurms_table_leaves_room_for_others(slurm, start_on_slurm):  # noqa: F811
    slurm.run("scontrol", "update", "PartitionName=short", "State=DOWN")
    slurm.sbatch("--hold", "--array=1-10")
    service = start_on_slurm()
    sweep = service.submit(numbered(job("true", extensions=SHORT), 100))
    waits_for(service, f"{sweep}_100", "table of jobs")
    assert outcomes(service, service.submit(job("true"))) == ["Succeeded"]


@own_slurm(SLURM_EXTRA_CONF="PrivateData=jobs")
def test_jobs_that_only_their_owner_can_list_are_followed_and_cancelled(slurm, new_site, gate):
    site = new_site({"backend": "slurm", "record_grace": "1s"}, environment=slurm.environment).start()
    cancelled, ending = gate.enter(site.one), gate.enter(site.one)
    assert outcomes(site.two, site.two.submit(job("sleep", "3"))) == ["Succeeded"]
    site.one.act("bes:TerminateActivities", cancelled)
    assert outcomes(site.one, cancelled) == ["Cancelled"]
    gate.open()
    assert outcomes(site.one, ending) == ["Succeeded"]


def refusing(words, message):
    """A submit filter that objects to the scripts that have those words."""
    return f"""script=$(cat)
        case $script in *{words}*) echo "sbatch: error: {message}" >&2; exit 1 ;; esac
        printf '%s\\n' "$script" | real "$@" """


def test_words_that_a_filter_says_of_one_job_hold_back_no_other(shims, start_on_slurm):  # noqa: F811
    service = start_on_slurm()
    shims.always("sbatch", refusing("unwelcome", "such jobs are temporarily disabled"))
    refused = service.submit(job("echo", "unwelcome"))
    waits_for(service, refused, "temporarily disabled")
    for _ in range(2):
        assert outcomes(service, service.submit(job("echo", "welcome"))) == ["Succeeded"]
    assert service.log.count("all jobs are deferred") == 1
    shims.restore()
    assert outcomes(service, refused) == ["Succeeded"]


def test_a_category_at_its_limit_holds_back_no_other(shims, start_on_slurm):  # noqa: F811
    service = start_on_slurm('job_categories.debug = ["--qos=debug"]')
    shims.always("sbatch", refusing("qos=debug", "QOSMaxSubmitJobPerUserLimit"))
    waits_for(service, service.submit(job("true", extensions="<x:JobCategory>debug</x:JobCategory>")), "QOSMax")
    assert outcomes(service, service.submit(job("true"))) == ["Succeeded"]


@pytest.mark.parametrize("wrapper", ["exec /unmounted/sbatch", "sh -c 'kill -9 $$'; exit"], ids=["missing", "killed"])
def test_a_wrapper_that_cannot_run_sbatch_refuses_nothing(shims, start_on_slurm, wrapper):  # noqa: F811
    service = start_on_slurm()
    shims.once("sbatch", wrapper)
    assert outcomes(service, service.submit(job("true"))) == ["Succeeded"]


def test_a_category_that_is_mistyped_at_a_restart_defers_its_jobs(shims, start_on_slurm):  # noqa: F811
    service = start_on_slurm('job_categories.fast = ["--constraint=real"]')
    shims.always("sbatch", "echo 'sbatch: error: connect failure' >&2; exit 1")
    activity = service.submit(job("true", extensions="<x:JobCategory>fast</x:JobCategory>"))
    waits_for(service, activity, "connect failure")

    def restart_with(before, after):
        service.stop()
        shims.restore()
        service.config = service.config.replace(before, after)
        service.start()

    restart_with("=real", "=rael")
    waits_for(service, activity, "Invalid feature")
    restart_with("=rael", "=real")
    assert outcomes(service, activity) == ["Succeeded"]


def test_a_job_that_cannot_be_asked_for_is_named_and_can_still_end(shims, start_on_slurm, new_gate):  # noqa: F811
    service = start_on_slurm()
    ending_gate = new_gate()
    ending, cancelled = ending_gate.enter(service), new_gate().enter(service)
    shims.always("squeue", """case $* in *--jobs=*) echo 'Socket timed out' >&2; exit 1 ;; esac; real "$@" | head -1""")
    waits_for(service, cancelled, "cannot be asked")
    unwell(service, "cannot be asked for 2 jobs")
    ending_gate.open()
    service.run("cancel", cancelled)
    assert outcomes(service, ending, cancelled) == ["Succeeded", "Cancelled"]
    shims.restore()
    well(service)
