"""A share that really runs out of space or of files."""
import os
import shutil
import subprocess

import pytest

from bad_days.asking import outcomes, waits_for
from clusters.real import require_root
from harness.documents import job
from harness.places import remove_folder, scratch_folder
from staging.jobs import stage, staged


@pytest.fixture
def small():
    require_root("a file system")
    mounted = scratch_folder()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=2m,nr_inodes=200,mode=777", "tmpfs", mounted], check=True)
    yield mounted
    subprocess.run(["umount", "--lazy", mounted], check=True)
    remove_folder(mounted)


@pytest.fixture
def service(small, start_service):
    started = start_service(f'jobs_dir = "{small}/jobs"\nstaging.attempts = 2')
    started.finish(started.submit(job("true")))
    return started


def fetching(folder, size):
    (folder / "input").write_bytes(bytes(size))
    return staged("true", stage("input", source=f"file://{folder}/input"))


def test_an_input_that_can_never_fit_fails_alone(service, folder):
    large = service.submit(fetching(folder, 5_000_000))
    assert outcomes(service, large, service.submit(job("true"))) == ["StagingFailed", "Succeeded"]


def test_an_input_waits_for_room_without_taking_the_last_of_it(service, small, folder):
    (small / "hoard").write_bytes(bytes(1_700_000))
    waiting = service.submit(fetching(folder, 1_000_000))
    waits_for(service, waiting, "No space")
    assert outcomes(service, service.submit(job("true"))) == ["Succeeded"]
    (small / "hoard").unlink()
    assert outcomes(service, waiting) == ["Succeeded"]


@pytest.mark.parametrize("left", [5, 6, 7, 8])
def test_a_job_waits_wherever_the_last_file_is_used_up_before_its_program(service, small, left):
    (hoard := small / "hoard").mkdir()
    for number in range(os.statvfs(small).f_ffree - left):
        (hoard / str(number)).touch()
    activity = service.submit(job("true"))
    waits_for(service, activity, "could not start it")
    shutil.rmtree(hoard)
    assert outcomes(service, activity) == ["Succeeded"]
