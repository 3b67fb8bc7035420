"""Submitting, reading and controlling jobs as JSON."""
import json
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta
from urllib.parse import quote

import pytest

from harness import soap
from harness.documents import job
from harness.rest import awaiting, listed, ok, refusal, send, shell, submit, submit_all
from harness.sweeps import numbered
from harness.waiting import eventually

XML = {"Content-Type": "application/xml"}
CONFIG = 'retention = "2d"\n'


def test_a_job_runs_and_tells_what_was_asked_for(service):
    reply = send(service, "POST", "jobs", shell('echo "$A"', Name="fit", Environment={"A": "<1> & 'é'"}, Project="p1",
                                                Cpus=2, Memory="64MiB", WallTime="10m", Labels={"run": "7"}))
    activity = reply.json["ActivityID"]
    assert (reply.status, reply.headers["Location"]) == (201, f"{service.url}v1/jobs/{activity}")
    ended = ok(service, "GET", f"jobs/{activity}?wait=60")
    assert service.output(activity) == "<1> & 'é'\n"
    assert ended == service.status(activity) == soap.get(service, f"/activities/{activity}").json
    assert ended.items() >= {"Outcome": "Succeeded", "JobName": "fit", "Project": "p1", "RequestedCpus": 2,
                             "RequestedMemory": 64 << 20, "RequestedWallTime": 600, "Labels": {"run": "7"}}.items()
    expires, end = (datetime.fromisoformat(ended[name]) for name in ("ExpiryTime", "EndTime"))
    assert expires - end == timedelta(days=2)


def test_the_stored_jsdl_can_be_submitted_again_and_has_no_credentials(service):
    described = awaiting(Outputs=[{"Name": "out", "Url": "https://data.invalid/out", "Token": "s3cret"}])
    first = submit(service, described, headers={"Idempotency-Key": "stored"})
    document = send(service, "GET", f"jobs/{first}/jsdl").content
    assert b"data.invalid" in document and b"s3cret" not in document
    assert submit(service, document, headers={**XML, "Idempotency-Key": "stored"}) == first
    assert soap.id_of(soap.create(service, document.decode(), "stored")) == first


@pytest.mark.parametrize("media_type", ["application/xml", "text/xml; charset=utf-8"])
def test_jsdl_is_taken_too(service, media_type):
    activity = submit(service, job("/bin/echo", "hi"), headers={"Content-Type": media_type})
    assert service.finish(activity)["Outcome"] == "Succeeded" and service.output(activity) == "hi\n"


def test_a_problem_in_jsdl_has_its_element_and_line(service, nothing_is_made):
    document = job("true", extensions="<x:Queue>nowhere</x:Queue>")
    reply = send(service, "POST", "jobs", document, XML)
    [problem] = reply.json["Problems"]
    assert (reply.status, problem["Element"], problem["Line"]) == (422, "Queue", soap.line_of("<x:Queue", document))


@pytest.mark.parametrize("body, expected", [
    ({"Executable": "true", "Colour": "red"}, (400, "UnknownMember", "/Colour")),
    ({"Executable": "true", "Cpus": 0}, (400, "Invalid", "/Cpus")),
    ({"Name": "nothing"}, (400, "Invalid", "/Executable")),
    ({"Executable": "true", "Queue": "nowhere"}, (422, "Unsupported", "/Queue")),
    ({"Executable": "true", "Cpus": 999}, (422, "Unsupported", "/Cpus")),
    ({"Executable": "true", "Reservation": "none"}, (422, "Unsupported", "/Reservation")),
    ({"Executable": "true", "Features": ["ssd"]}, (422, "Unsupported", "/Features")),
    ({"Executable": "true", "Category": "none"}, (422, "Unsupported", "/Category")),
    ({"Application": "none"}, (422, "Unsupported", "/Application")),
    ({"Executable": "true", "Notify": ["https://hooks.invalid/"]}, (422, "Unsupported", "/Notify/0")),
    ({"Jobs": [{"Executable": "true"}, {"Executable": "true", "Queue": "nowhere"}, {"Executable": 1}]},
     (422, "Unsupported", "/Jobs/1/Queue", "/Jobs/2/Executable")),
    ({"Jobs": [{}] * 10_001}, (413, "TooLarge", "/Jobs")),
    ('{"Executable": "true",}', (400, "Malformed")),
    ('{"Executable": "true"}'.encode("utf-16"), (400, "Malformed")),
    ("", (400, "Malformed")),
], ids=lambda each: str(each)[:60])
@pytest.mark.parametrize("route", ["jobs", "jobs/dry-run"])
def test_a_refusal_has_its_status_code_and_pointers(service, nothing_is_made, route, body, expected):
    assert refusal(service, "POST", route, body) == expected


def test_a_request_in_the_wrong_form_is_told_the_right_one(service, nothing_is_made):
    true = {"Executable": "true"}
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    assert refusal(service, "POST", "jobs", true, headers=form) == (415, "WrongMediaType")
    assert refusal(service, "POST", "jobs?dryrun", true) == (400, "Invalid")
    assert refusal(service, "PUT", "jobs", true) == (405, "WrongMethod")
    assert refusal(service, "GET", "jobs/0123456789abcdef") == (404, "UnknownActivity")
    assert refusal(service, "GET", "nothing") == (404, "NotFound")
    assert refusal(service, "POST", "jobs", true, headers={"Origin": "https://other.invalid"}) == (403, "Forbidden")
    assert soap.request(service, "POST", "/v1/jobs", "{}", credentials={}).json["Code"] == "NotAuthorized"
    at_soap = soap.request(service, "POST", "/", json.dumps(true))
    assert at_soap.status == 415 and "/v1/jobs" in at_soap.json["Error"]


def test_a_dry_run_gives_the_script_and_stores_nothing(service, nothing_is_made):
    tried = ok(service, "POST", "jobs/dry-run", {"Executable": "/bin/uname"})
    assert tried["Backend"] == "local" and "/bin/uname" in tried["Text"]


def test_a_list_may_mix_json_jsdl_and_sweeps(service):
    plain, document, sweep = submit_all(service, [shell("echo a"), {"Jsdl": job("/bin/echo", "b")},
                                                  {"Jsdl": numbered(job("/bin/true"), 3)}])
    assert [service.finish(each)["Outcome"] for each in (plain, document, sweep)] == ["Succeeded"] * 3
    assert (service.output(plain), service.output(document)) == ("a\n", "b\n")
    assert len(listed(service, f"sweep={sweep}")) == 3


@pytest.mark.parametrize("count", [300, pytest.param(10_000, marks=pytest.mark.slow)])
def test_unlike_jobs_are_stored_once_and_in_order_across_a_crash(start_service, count):
    service = start_service()
    jobs = [awaiting(Name=f"job{number}", Arguments=[str(number)]) for number in range(count)]
    made = ok(service, "POST", "jobs", {"Jobs": jobs}, 201, headers={"Idempotency-Key": "many"})["JobInfo"]
    assert [each["JobName"] for each in made] == [each["Name"] for each in jobs]
    service.crash()
    service.start()
    ids = [each["ActivityID"] for each in made]
    assert submit_all(service, jobs, headers={"Idempotency-Key": "many"}) == ids == listed(service)
    ok(service, "POST", "jobs/actions", {"Action": "Cancel", "IDs": ids})


def test_requests_that_race_with_one_key_make_one_list(service):
    jobs = [awaiting(Labels={"race": str(number)}) for number in range(20)]
    with ThreadPoolExecutor(6) as pool:
        replies = list(pool.map(lambda _: submit_all(service, jobs, headers={"Idempotency-Key": "race"}), range(6)))
    assert replies == [listed(service, "label=race")] * 6


def test_a_key_is_refused_for_anything_but_the_same_jobs(service):
    key = {"Idempotency-Key": "pair"}
    pair = [awaiting(Name="a"), awaiting(Name="b")]
    first, _ = submit_all(service, pair, headers=key)
    for other in (pair[0], {"Jobs": pair[:1]}, {"Jobs": pair + pair}):
        assert refusal(service, "POST", "jobs", other, headers=key) == (409, "KeyReused")
    assert refusal(service, "POST", "jobs", {"Jobs": [pair[0], pair[0]]}, headers=key) == (409, "KeyReused", "/Jobs/1")
    ok(service, "DELETE", f"jobs/{first}")
    assert refusal(service, "POST", "jobs", {"Jobs": pair}, headers=key) == (409, "KeyReused")


def test_limits_and_a_drain_refuse_a_list_whole(start_service):
    service = start_service("[limits]\nmax_unfinished = 3\nsweep_size = 6000\n")
    assert refusal(service, "POST", "jobs", {"Jobs": [awaiting()] * 4}) == (429, "LimitReached")
    sweeps = [{"Jsdl": numbered(job("/bin/true"), 6000)}] * 2
    assert refusal(service, "POST", "jobs", {"Jobs": sweeps}) == (413, "TooLarge", "/Jobs/1/Jsdl")
    assert ok(service, "POST", "admin/drain") == {"Accepting": False} and not ok(service, "GET", "me")["Accepting"]
    assert refusal(service, "POST", "jobs", awaiting()) == (503, "NotAccepting")
    assert listed(service) == []
    ok(service, "POST", "admin/resume")
    assert submit_all(service, [awaiting()] * 3) == listed(service)


def test_each_action_gives_the_job_or_a_conflict(start_service):
    service = start_service('[local]\ncpus = 1\nkill_grace = "1s"\n')
    running = submit(service, {"Executable": "/bin/sleep", "Arguments": ["600"], "Rerunnable": True})
    service.reaches(running, "Running")
    waiting = submit(service, {"Executable": "/bin/sleep", "Arguments": ["600"]})

    def state_after(activity, action, body=None):
        return ok(service, "POST", f"jobs/{activity}/{action}", body)["SubState"]

    assert state_after(waiting, "hold") == state_after(waiting, "hold", {}) == "Held"
    assert refusal(service, "POST", f"jobs/{running}/hold") == (409, "WrongState")
    assert refusal(service, "POST", f"jobs/{waiting}/suspend") == (409, "WrongState")
    assert refusal(service, "POST", f"jobs/{waiting}/release", {"Grace": 1}) == (400, "UnknownMember", "/Grace")
    assert state_after(waiting, "release") in ("Accepted", "Submitting", "Queued")
    assert (state_after(running, "suspend"), state_after(running, "resume")) == ("Suspended", "Running")
    assert "Outcome" not in ok(service, "GET", f"jobs/{running}?wait=1")
    state_after(running, "yield", {"For": waiting, "Grace": "0s"})
    service.reaches(waiting, "Running")
    state_after(waiting, "cancel")
    assert service.finish(waiting)["Outcome"] == "Cancelled"
    assert refusal(service, "POST", "jobs/0123456789abcdef/cancel") == (404, "UnknownActivity")


def test_an_action_on_many_answers_for_each(service):
    ended, waiting = submit_all(service, [shell(":"), awaiting()])
    service.finish(ended)
    results = ok(service, "POST", "jobs/actions", {"Action": "cancel", "IDs": [ended, "none", waiting]})["Results"]
    assert [(each["ActivityID"], each.get("JobInfo", {}).get("Outcome"), each.get("Error", {}).get("Code"))
            for each in results] == [(ended, "Succeeded", "WrongState"), ("none", None, "UnknownActivity"),
                                     (waiting, "Cancelled", None)]
    assert refusal(service, "POST", "jobs/actions", {"Action": "Stop", "IDs": []}) == (400, "Invalid", "/Action")
    assert refusal(service, "POST", "jobs/actions", {"Action": "Hold"}) == (400, "Invalid", "/IDs")


def test_jobs_are_filtered_by_label_time_and_identity(start_service):
    service = start_service()
    a, b, c = submit_all(service, [awaiting(Labels=each) for each in
                                   ({"run": "7", "who": "a b&c=d"}, {"run": "8", "who": ""}, {})])
    annotated = service.submit(job("true", identification="<JobAnnotation>run=7</JobAnnotation>"
                                                          "<JobAnnotation>any old text</JobAnnotation>"))
    assert service.status(annotated)["Labels"] == {"run": "7"}
    submitted = quote(service.status(a)["SubmissionTime"])
    everything = [a, b, c, annotated]
    for query, expected in [("label=run=7", [a, annotated]), ("label=run=7&label=run=8", [a, b, annotated]),
                            ("label=run=7&label=who", [a]), ("label=who=", [b]), ("label=who=a+b%26c=d", [a]),
                            (f"since={submitted}", everything), (f"until={submitted}", []),
                            ("since=2999-01-01T00:00:00Z", []), ("identity=nobody", []),
                            (f"identity={service.status(a)['Identity']}", everything)]:
        assert listed(service, query) == expected, query
        assert sorted(listed(service, query + "&changedsince=")) == sorted(expected), query
    for query in ("jobs?label==7", "jobs?since=yesterday", "hosts?label=run"):
        assert refusal(service, "GET", query) == (400, "Invalid")


def test_labels_come_with_a_webhook(start_service, hook):
    service = start_service(f'[notify]\nallow = ["{hook.url}"]\ngather = "1s"\n')
    submit(service, shell(":", Labels={"run": "7"}, Notify=[hook.url]))
    [post] = eventually(lambda: hook.with_cause("Succeeded"))
    assert post["Items"][0]["Labels"] == {"run": "7"}


@pytest.mark.parametrize("members, pointer", [
    ({"Reservation": ""}, "/Reservation"), ({"Features": ["a", " "]}, "/Features/1"),
    ({"Inputs": [{"Name": "a"}, {"Name": "./a", "Url": "file:///etc/hostname"}]}, "/Inputs/1/Name")])
def test_what_jsdl_would_pass_over_is_refused(service, members, pointer):
    assert refusal(service, "POST", "jobs", shell("true", **members)) == (400, "Invalid", pointer)


def test_two_starts_of_a_period_are_refused(service):
    assert refusal(service, "GET", "jobs?since=2020-01-01T00:00:00Z&since=2040-01-01T00:00:00Z") == (400, "Invalid")
