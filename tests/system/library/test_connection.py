"""Time limits, retries, TLS, and replies that a sound service would not give."""
import json
import time

import pytest

from harness.documents import job
from harness.proxy import lossy_proxy
from harness.soap import activities
from library.scripted_server import SILENCE, Reply, envelope, job_list, scripted_server, unavailable
from site_mode.conftest import issuer, new_site, pki  # noqa: F401

BUSY = unavailable("in any words", {"retry-after": "5"})
NO_JOBS = job_list("")


def test_a_busy_service_is_asked_again(probe):
    with scripted_server(BUSY, NO_JOBS) as (url, requests):
        assert probe("GetJobInfo", URL=url)["JobInfo"] == []
    assert len(requests) == 2 and requests[0] == requests[1]


def test_the_gridgate_program_knows_a_busy_service_by_retry_after_alone(run):
    with scripted_server(BUSY, NO_JOBS, unavailable("too many large requests are under way", {})) as (url, requests):
        environment = {"GRIDGATE_URL": url, "GRIDGATE_TOKEN": "any"}
        assert json.loads(run("gridgate", "jobs", "--json", environment=environment).stdout)["JobInfo"] == []
        refused = run("gridgate", "jobs", environment=environment)
    assert (refused.returncode, refused.stderr) == (1, "gridgate: too many large requests are under way\n")
    assert len(requests) == 3


def test_when_the_time_for_retries_is_up_the_fault_is_thrown(probe):
    with scripted_server(BUSY) as (url, requests):
        assert probe.error("GetJobInfo", URL=url, RETRY="0")["what"] == "in any words"
    assert len(requests) == 1


def test_a_wait_that_finds_no_room_asks_again_without_waiting(probe):
    running = Reply(envelope('<c:WaitForActivitiesResponse><c:Response><ActivityStatus state="Running" xmlns="http://'
                             'schemas.ggf.org/bes/2006/08/bes-factory"/></c:Response></c:WaitForActivitiesResponse>'))
    with scripted_server(BUSY, running) as (url, requests):
        assert probe("WaitForActivities", "a", "1", URL=url)[0]["status"]["state"] == "Running"
    assert ["Timeout>1<" in each.body for each in requests] == [True, False] and "Timeout>0<" in requests[1].body


def test_a_lost_answer_makes_no_second_job(probe, service):
    before = activities(service)
    losses = iter([True, False])
    with lossy_proxy(service, lambda body: next(losses)) as url:
        probe("CreateActivity", document=job("true"), URL=url)
    assert len(activities(service)) == len(before) + 1 and next(losses, None) is None


def test_a_long_token_is_sent_whole(probe):
    with scripted_server(NO_JOBS) as (url, requests):
        probe("GetJobInfo", URL=url, TOKEN="x" * 5000)
    assert [each.authorization for each in requests] == ["Bearer " + "x" * 5000]


def test_silence_ends_at_the_time_limit(probe):
    began = time.monotonic()
    with scripted_server(SILENCE) as (url, _):
        assert probe.error("GetHealth", URL=url, REPLY="1", RETRY="0")["error"] == "ConnectionError"
    assert 1 <= time.monotonic() - began < 20


def test_a_wait_may_be_longer_than_the_time_limit(probe, service):
    activity = probe("CreateActivity", document=job("/bin/sleep", "600"))
    assert probe("WaitForActivities", activity, "2", REPLY="1", RETRY="0")[0]["status"]["SubState"] != "Ended"


@pytest.mark.parametrize("body", ["", "GET / HTTP/1.1\r\n\r\n", "<html><body>Bad gateway</body></html>"])
def test_a_reply_that_is_not_soap_keeps_its_status_and_body(probe, body):
    with scripted_server(Reply(body, 502)) as (url, _):
        error = probe.error("GetHealth", URL=url)
    assert (error["error"], error["status"], error["body"]) == ("HttpError", 502, body)


@pytest.mark.parametrize("operation, reply", [
    ("GetJobInfo", job_list("<JobInfo><SubState>Dreaming</SubState></JobInfo>")),
    ("GetJobInfo", Reply(NO_JOBS.body[:-40])),
    ("GetHealth", NO_JOBS),
    ("HoldActivities", Reply(envelope("<c:HoldActivitiesResponse/>"))),
    ("HoldActivities", Reply(envelope("<c:HoldActivitiesResponse><c:Response/></c:HoldActivitiesResponse>"))),
], ids=["a new state", "cut short", "another operation's", "too few answers", "an empty answer"])
def test_a_reply_that_breaks_the_wsdl_is_an_error(probe, operation, reply):
    with scripted_server(reply) as (url, _):
        assert probe.error(operation, "a", URL=url)["error"] == "ReplyError"


def test_a_newer_services_members_are_passed_over_and_text_is_kept(probe):
    record = "<JobInfo><Novel><JobID>no</JobID></Novel><JobName> a&#13;\n&lt;\t</JobName><Reason> </Reason></JobInfo>"
    with scripted_server(job_list(record)) as (url, _):
        listed, = probe("GetJobInfo", URL=url)["JobInfo"]
    assert (listed["JobID"], listed["JobName"], listed["Reason"]) == (None, " a\r\n<\t", " ")


def test_a_list_may_be_longer_than_gsoaps_own_limit(probe):
    with scripted_server(job_list(f"<JobInfo>{'<ExecutionHosts>a</ExecutionHosts>' * 100_010}</JobInfo>")) as (url, _):
        assert len(probe("GetJobInfo", URL=url)["JobInfo"][0]["ExecutionHosts"]) == 100_010


def test_id_and_href_attributes_mean_nothing(probe):
    """gSOAP's handling of them is what CVE-2024-4227 abuses."""
    records = "".join(f'<JobInfo id="a"><JobID>{number}</JobID></JobInfo>' for number in range(1000))
    with scripted_server(job_list(records + '<JobInfo href="#a"><JobID>1000</JobID></JobInfo>')) as (url, _):
        assert [each["JobID"] for each in probe("GetJobInfo", URL=url)["JobInfo"]] == list(map(str, range(1001)))


@pytest.mark.parametrize("environment, words", [
    (lambda url: {"URL": url.replace("http", "ftp")}, "must start with"),
    (lambda url: {"URL": url, "TOKEN": "a\r\nX-Other: b"}, "control character"),
    (lambda url: {"URL": url.replace("127.0.0.1", "127.1"), "USER": "ann"}, "without TLS"),
    (lambda url: {"URL": url.replace("//", "//localhost:1@"), "USER": "ann"}, "without TLS"),
    (lambda url: {"URL": url.replace("http", "https"), "PROXY": "/absent"}, "No such file"),
    (lambda url: {"URL": url.replace("http", "https"), "CAS": "/absent"}, "not a folder"),
], ids=["scheme", "token", "password", "a user called localhost", "proxy", "CAs"])
def test_an_endpoint_that_cannot_be_used_is_sent_nothing(probe, environment, words):
    with scripted_server(NO_JOBS) as (url, requests):
        error = probe.error("GetJobInfo", **environment(url))
    assert error["error"] == "ArgumentError" and words in error["what"] and requests == []


def test_a_proxy_admits_the_caller_to_a_site_that_the_given_cas_vouch_for(probe, new_site, pki, folder):  # noqa: F811
    site = {"URL": new_site().start().url, "TOKEN": "", "PROXY": str(pki.proxy(pki.user("User One")).path)}
    assert probe("GetQueueInfo", CAS=str(pki.ca_dir), **site)["QueueInfo"]
    assert probe.error("GetQueueInfo", CAS=str(folder), **site)["error"] == "TrustError"
