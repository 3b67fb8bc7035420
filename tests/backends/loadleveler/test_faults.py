"""Commands that fail, hang or talk nonsense."""
import json
import subprocess
import urllib.error
import urllib.request

import pytest

from harness.documents import script
from harness.places import AS_ACCOUNT
from harness.waiting import eventually


def health(service):
    try:
        return urllib.request.urlopen(service.url + "healthz").status
    except urllib.error.HTTPError as error:
        return error.code


@pytest.mark.parametrize("mode", ["down", "hang", "effect_then_hang", "effect_then_garbage"])
def test_a_submission_that_goes_wrong_runs_the_job_once(ll, service_with, folder, mode):
    service = service_with('command_timeout = "3s"')
    ll.fault("llsubmit", mode)
    activity = service.submit(script(f"echo ran >>{folder}/runs"))
    assert service.finish(activity)["Outcome"] == "Succeeded"
    assert (folder / "runs").read_text() == "ran\n" and len(ll.steps()) == 1


def test_a_filters_refusal_ends_the_job_in_its_words(ll, service):
    ll.fault("llsubmit", "filter_rejects")
    ended = service.finish(service.submit(script("true")))
    assert ended["Outcome"] == "Refused" and "budget" in ended["Reason"] and "not been submitted" in ended["Reason"]


def replace_command(folder, name, lines):
    (folder / name).write_text(f"#!/bin/sh\n{lines}\n")
    (folder / name).chmod(0o755)


@pytest.fixture
def service_with_own_commands(ll, start_service, folder):
    """Commands in `folder` take the place of the stand-ins."""
    return lambda: start_service('backend = "loadleveler"', {"PATH": f"{folder}:{ll.bin}:/usr/bin:/bin"})


def test_a_filters_chatter_is_not_taken_for_an_outage(service_with_own_commands, folder):
    replace_command(folder, "llsubmit", "echo 'budget server: connection refused' >&2\n"
                                        "echo 'llsubmit: This job has not been submitted to LoadLeveler.' >&2; exit 1")
    service = service_with_own_commands()
    assert service.finish(service.submit(script("true")))["Outcome"] == "Refused"


def test_an_empty_listing_that_admits_an_outage_is_not_believed(service_with_own_commands, folder):
    replace_command(folder, "llq", "echo 'llq: 2539-463 Cannot connect to the central manager' >&2\n"
                                   "echo 'llq: There is currently no job status to report.'")
    assert json.loads(service_with_own_commands().run("jobs", "--json").stdout)["Stale"]


def test_check_names_the_commands_that_are_missing(ll, programs, folder):
    def check(path):
        return subprocess.run([programs / "gridgated", "--backend", "loadleveler", "--check", "--state-dir", folder],
                              env={"PATH": f"{path}:/usr/bin:/bin"}, capture_output=True, text=True, **AS_ACCOUNT)

    assert check(ll.bin).returncode == 0
    for name in ("llq", "llstatus", "llclass", "llqres"):
        (folder / name).symlink_to(ll.bin / name)
    assert check(folder).returncode == 1 and "there is no llsubmit or llcancel" in check(folder).stdout


@pytest.mark.parametrize("mode", ["down", "effect_then_garbage"])
def test_a_failed_listing_is_not_an_empty_queue(ll, service, gate, mode):
    activity = gate.enter(service)
    ll.fault("llq", mode, times=None)
    calls = len(ll.calls("llq"))
    eventually(lambda: len(ll.calls("llq")) > calls + 8)  # longer than record_grace
    listing = json.loads(service.run("jobs", "--json").stdout)
    assert listing["Stale"] and listing["JobInfo"][0]["SubState"] == "Running" and health(service) == 503

    ll.fault("llq", None)
    gate.open()
    assert service.finish(activity)["Outcome"] == "Succeeded" and health(service) == 200


def test_hosts_that_were_never_read_are_a_fault(ll, service_with):
    ll.fault("llstatus", "down", times=None)
    service = service_with()
    eventually(lambda: "Cannot connect" in service.refusal("hosts"))


def test_a_cancel_that_fails_is_repeated(ll, service, gate):
    activity = gate.enter(service)
    ll.fault("llcancel", "down")
    service.run("cancel", activity)
    assert service.finish(activity)["Outcome"] == "Cancelled" and len(ll.calls("llcancel")) == 2


def test_a_hanging_command_does_not_keep_the_service_from_stopping(ll, service_with):
    service = service_with('command_timeout = "1h"')
    ll.fault("llq", "hang")
    eventually(lambda: any(call.fault == "hang" for call in ll.calls("llq")))
    service.stop()
    assert "stopping" in service.log
