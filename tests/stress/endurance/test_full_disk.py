"""A state folder on a small file system of its own, which is then filled."""
import contextlib
import os
import subprocess
import urllib.error
import urllib.request
from datetime import datetime, timedelta, timezone

import pytest

from harness.documents import job, reservation
from harness.gate import Gate
from harness.places import ACCOUNT
from harness.service import Service
from harness.waiting import eventually

pytestmark = pytest.mark.skipif(os.geteuid() != 0, reason="mounting a small file system needs root")


@pytest.fixture
def service(programs, folder):
    made = Service(programs, folder, f'jobs_dir = "{folder}/jobs"')
    made.state.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", f"size=4m,uid={ACCOUNT.pw_uid},mode=700", "small", made.state],
                   check=True)
    try:
        yield made.start()
        made.close()
    finally:
        subprocess.run(["umount", "--lazy", made.state], check=True)


def test_a_full_disk_refuses_new_work_and_needs_no_restart(service, folder):
    gate = Gate(folder)
    running = gate.enter(service)
    filler = service.state / "filler"
    with contextlib.suppress(OSError):
        filler.write_bytes(bytes(8 * 2**20))

    assert "disk is full" in service.refusal("submit", "-", input=job("true"))
    # The store's log may have room left for a write as small as a reservation's.
    tomorrow = reservation(1, start=datetime.now(timezone.utc) + timedelta(days=1), duration=60)
    eventually(lambda: "disk is full" in service.run("reserve", "-", input=tomorrow, check=False).stderr)
    with pytest.raises(urllib.error.HTTPError, match="503"):
        urllib.request.urlopen(service.url + "healthz")
    gate.open()
    eventually(gate.is_deserted)
    assert [each["ActivityID"] for each in service.list("jobs")] == [running]

    filler.unlink()
    assert service.finish(running)["Outcome"] == "Succeeded"
    assert service.finish(service.submit(job("true")))["Outcome"] == "Succeeded"
    assert urllib.request.urlopen(service.url + "healthz").status == 200
