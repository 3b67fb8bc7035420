"""Commands that fail, hang or talk nonsense."""
import json
import subprocess

import pytest

from harness.documents import script
from harness.places import AS_ACCOUNT
from harness.waiting import eventually


@pytest.mark.parametrize("mode", ["down", "effect_then_garbage", pytest.param("hang", marks=pytest.mark.slow),
                                  pytest.param("effect_then_hang", marks=pytest.mark.slow)])
def test_a_submission_that_goes_wrong_runs_the_job_once(lsf, service_with, folder, mode):
    service = service_with('command_timeout = "3s"')
    lsf.fault("bsub", mode)
    assert service.finish(service.submit(script(f"echo ran >>{folder}/runs")))["Outcome"] == "Succeeded"
    assert (folder / "runs").read_text() == "ran\n" and len(lsf.jobs()) == 1


@pytest.mark.parametrize("status", [255, 0])
def test_a_refusal_ends_the_job_in_lsfs_words_whatever_bsub_exits_with(lsf, service, status):
    lsf.configure(refusal_status=status)
    lsf.fault("bsub", "filter_rejects")
    ended = service.finish(service.submit(script("true")))
    assert ended["Outcome"] == "Refused" and "budget" in ended["Reason"] and "Job not submitted" in ended["Reason"]


@pytest.mark.parametrize("mode", ["down", "effect_then_garbage"])
def test_a_failed_listing_is_not_an_empty_queue(lsf, service, gate, mode):
    activity = gate.enter(service)
    lsf.fault("bjobs", mode, times=None)
    eventually(lambda: json.loads(service.run("jobs", "--json").stdout)["Stale"])
    assert service.status(activity)["SubState"] == "Running"
    lsf.fault("bjobs", None)
    gate.open()
    assert service.finish(activity)["Outcome"] == "Succeeded"


def test_hosts_whose_load_was_never_read_are_a_fault(lsf, service_with):
    lsf.fault("lsload", "down", times=None)
    assert "LIM is down" in service_with().refusal("hosts")


def test_it_does_without_the_field_that_an_early_fix_pack_lacks(lsf, service_with):
    lsf.configure(unknown_fields=["rsvid"])
    service = service_with()
    assert service.finish(service.submit(script("true")))["Outcome"] == "Succeeded"
    assert sum(call.status != 0 for call in lsf.calls("bjobs")) == 1 and "no ReservationID" in service.log


def test_check_passes_while_lsf_answers(lsf, programs, folder):
    def check():
        return subprocess.run([programs / "gridgated", "--backend", "lsf", "--check", "--state-dir", folder],
                              env=lsf.environment, capture_output=True, text=True, **AS_ACCOUNT)

    assert check().returncode == 0
    lsf.fault("brsvs", "down")
    assert "FAILED  reservations: brsvs: " in check().stdout
