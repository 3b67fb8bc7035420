"""Retries, limits, and what becomes of a job whose transfers fail."""
import socket

import pytest

from harness.waiting import eventually
from staging.jobs import MIB, download, ends, failure, has_ended, listing, login, login_for, noise, stage, staged
from staging.servers import Cut

CONTENT = noise(MIB)


def test_passing_http_failures_are_tried_again(service, web):
    faults = [408, 429, 500, 503, Cut(100_000)]
    for number, fault in enumerate(faults):
        web.faults[f"in{number}"], web.faults[f"out{number}"] = [fault], [fault]
    activities = [service.submit(staged(":", stage("file", web.put(f"in{n}", CONTENT), web.url(f"out{n}"))))
                  for n in range(len(faults))]
    for number, activity in enumerate(activities):
        has_ended(service, activity)
        assert web.read(f"out{number}") == CONTENT
        assert web.asked().count(f"in{number}") == web.asked("PUT").count(f"out{number}") == 2


def test_a_passing_ftp_failure_is_tried_again(service, serve):
    ftp = serve("ftp")
    ftp.faults = ["450 Busy"]
    activity = ends(service, staged(":", stage("in", ftp.put("in", CONTENT), credential=login())))
    assert download(service, activity, "in") == CONTENT and ftp.faults == []


@pytest.mark.parametrize("obeys_ranges", [True, False])
def test_a_broken_download_goes_on_if_the_server_allows(service, web, obeys_ranges):
    web.obeys_ranges, web.faults["in"] = obeys_ranges, [Cut(300_000)]
    assert download(service, ends(service, staged(":", stage("in", web.put("in", CONTENT)))), "in") == CONTENT
    assert web.starts[-1] == (300_000 if obeys_ranges else 0)


def test_the_reason_tells_of_a_retry_until_it_succeeds(service, web):
    web.faults["in"] = [503] * 10
    activity = service.submit(staged(":", stage("in", web.put("in", b"data"))))
    eventually(lambda: "503" in service.status(activity).get("Reason", ""))
    assert service.status(activity)["SubState"] == "StagingIn"
    web.faults["in"] = []
    assert "503" not in has_ended(service, activity).get("Reason", "")


@pytest.mark.parametrize("status", [400, 403, 404])
def test_a_lasting_failure_is_not_tried_again_and_stops_the_inputs(service, web, status):
    web.faults["second"] = [status]
    activity = service.submit(staged(":", *(stage(name, web.put(name, b"data")) for name in ("first", "second", "c"))))
    ended = has_ended(service, activity, "StagingFailed")
    assert web.url("second") in ended["Reason"] and str(status) in ended["Reason"]
    assert ended["ActivityState"] == "Failed" and "JobID" not in ended
    assert web.asked() == ["first", "second"] and set(listing(service, activity)) == {"first"}


def test_attempts_are_limited_for_each_file(new_service, web):
    service = new_service("attempts = 2")
    web.faults.update(a=[503], b=[503], never=[503] * 9)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        closed = "http://%s:%d/in" % deaf.getsockname()
        patient, failing, unheard = (service.submit(staged(":", *parts)) for parts in (
            [stage(name, web.put(name, b"data")) for name in "ab"], [stage("in", web.url("never"))],
            [stage("in", closed)]))
        assert closed in has_ended(service, unheard, "StagingFailed")["Reason"]
    assert "503" in has_ended(service, failing, "StagingFailed")["Reason"] and web.asked().count("never") == 2
    has_ended(service, patient)


def test_a_transfer_that_stands_still_is_given_up(new_service, serve):
    service = new_service('attempts = 1\ntimeout = "1s"')
    activities = {}
    for server in map(serve, ["http", "ftp", "sftp"]):
        server.brake(100_000)
        url = server.put("in", CONTENT)
        activities[url] = service.submit(staged(":", stage("in", url, credential=login_for(server))))
    for url, activity in activities.items():
        assert url in has_ended(service, activity, "StagingFailed")["Reason"]
        assert listing(service, activity) == {}


def test_a_failed_job_is_still_staged_out(service, web):
    ended = has_ended(service, service.submit(staged("echo why >&2; exit 3", stage("stderr", target=web.url()))),
                      "Failed")
    assert ended["ExitCode"] == 3 and web.read("stderr") == b"why\n"


def test_a_job_that_timed_out_is_still_staged_out(service, web):
    activity = service.submit(staged("echo so far; sleep 600", stage("stdout", target=web.url())), "--time", "2s")
    has_ended(service, activity, "TimedOut")
    assert web.read("stdout") == b"so far\n"


@pytest.mark.parametrize("code, outcome", [(0, "StagingFailed"), (3, "Failed")])
def test_a_failed_output_does_not_stop_the_others(service, web, code, outcome):
    web.faults["a"] = [403]
    activity = service.submit(staged(f"echo a >a; echo c >c; exit {code}", *(
        stage(name, target=web.url()) for name in ("a", "never-made", "c"))))
    ended = has_ended(service, activity, outcome)
    assert web.url("a") in ended["Reason"] and "403" in ended["Reason"] and ended["ExitCode"] == code
    assert web.read("c") == b"c\n" and download(service, activity, "a") == b"a\n"


def test_the_number_of_files_is_limited(new_service):
    service = new_service("max_files = 2")
    ends(service, staged(":", stage("a"), stage("b")))
    assert "max_files" in service.refusal("submit", "-", input=staged(":", *map(stage, "abc")))


def test_the_size_of_a_file_is_limited(new_service, web, serve):
    service, lengthless = new_service('max_size = "1MiB"'), serve("http")
    lengthless.tells_length = False
    ends(service, staged(":", stage("file", web.put("fits", CONTENT), web.url("back"))))
    for server in (web, lengthless, *map(serve, ["ftp", "sftp", "file"])):
        url = server.put("large", CONTENT + b"!")
        assert "max_size" in failure(service, staged(":", stage("in", url, credential=login_for(server)))), url
    assert "max_size" in failure(service, staged(f"truncate -s {MIB + 1} out", stage("out", target=web.url())))
    assert web.asked("PUT") == ["back"]


def test_a_personal_service_obeys_allow_too(new_service, web):
    service = new_service(f'allow = ["{web.url("open/")}"]')
    ends(service, staged(":", stage("in", web.put("open/in", b"data"))))
    assert "staging.allow" in service.refusal("submit", "-", input=staged(":", stage("in", web.put("in", b"data"))))
