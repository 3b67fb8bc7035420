"""The stream of events, and the request that waits for changes."""
import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

from harness import soap
from harness.rest import Stream, awaiting, listed, ok, refusal, send, shell, submit, submit_all
from harness.waiting import eventually


def has_ended(event):
    return "Outcome" in event.job


def ids_in(events):
    return {event.job["ActivityID"] for event in events}


def settled(service, activity):
    """A job that awaits an upload changes once more, when it says so."""
    eventually(lambda: "Reason" in service.status(activity))
    return activity


def listeners_of(service):
    [line] = [each for each in service.get("/metrics").content.decode().splitlines()
              if each.startswith("gridgate_listeners ")]
    return int(line.split()[1])


def test_a_stream_follows_a_job_from_now_until_it_is_removed(start_service, gate):
    service = start_service()
    settled(service, submit(service, awaiting()))
    with Stream(service) as stream:
        activity = gate.enter(service)
        events = stream.until(lambda event: event.job["SubState"] == "Running")
        gate.open()
        events += stream.until(has_ended)
        assert events[-1].job == service.status(activity)
        ok(service, "DELETE", f"jobs/{activity}")
        events += stream.until(lambda event: event.kind == "removed")
    assert ids_in(events) == {activity}
    assert len({event.cursor for event in events}) == len(events)


def test_a_stream_goes_on_from_its_cursor_across_a_crash(start_service):
    service = start_service()
    seen, unchanged = (settled(service, submit(service, awaiting())) for _ in range(2))
    with Stream(service, "changedsince=") as stream:
        assert ids_in(stream.until(lambda event: event.job["ActivityID"] == unchanged)) == {seen, unchanged}
    missed = submit_all(service, [awaiting()] * 300)
    ok(service, "DELETE", f"jobs/{seen}")
    eventually(lambda: send(service, "GET", f"jobs/{seen}").status == 404)
    service.crash()
    service.start()
    with Stream(service, "changedsince=", last=stream.cursor) as again:
        events = again.until_all_of({*missed, seen})
    assert unchanged not in ids_in(events)
    assert [event.kind for event in events if event.job["ActivityID"] == seen] == ["removed"]
    assert unchanged not in listed(service, f"changedsince={again.cursor}")


def test_a_stream_has_only_what_passes_its_filters(service):
    with Stream(service, "label=wanted&state=Ended") as stream:
        service.finish(submit(service, shell(":")))
        wanted = submit(service, shell(":", Labels={"wanted": "a\n\ndata: b"}))
        [event] = stream.until(has_ended)
    assert (event.job["ActivityID"], event.job["Labels"]) == (wanted, {"wanted": "a\n\ndata: b"})


def test_a_bad_cursor_or_filter_is_refused_before_the_stream_begins(service):
    assert refusal(service, "GET", "events", headers={"Last-Event-ID": "other.1.0"}) == (400, "BadCursor")
    assert refusal(service, "GET", "events?state=Sleeping") == (400, "Invalid")
    assert refusal(service, "GET", "events?limit=1") == (400, "Invalid")
    assert send(service, "HEAD", "events").status == 200


def test_a_stream_ends_cleanly_when_the_service_stops(start_service):
    service = start_service()
    with Stream(service) as stream:
        service.stop()
        assert list(stream) == []


def test_a_listener_that_does_not_read_holds_up_nobody_and_misses_nothing(start_service):
    service = start_service('[limits]\nrequest_time = "10m"\n')
    with Stream(service) as slow, Stream(service, "label=last") as quick:
        ids = submit_all(service, [awaiting(Description="d" * 20_000)] * 300)
        ids.append(submit(service, awaiting(Labels={"last": ""})))
        assert ids_in(quick.until_all_of(ids[-1:])) == {ids[-1]}
        assert ids_in(slow.until_all_of(ids)) == set(ids)


def test_listeners_have_a_limit_of_their_own_and_no_threads(start_service):
    service = start_service("[limits]\nconnections = 10\nlisteners = 200\n")
    with ExitStack() as stack:
        streams = [stack.enter_context(Stream(service)) for _ in range(200)]
        assert refusal(service, "GET", "events") == (503, "Unavailable")
        assert refusal(service, "GET", "jobs?changedsince=&wait=60") == (503, "Unavailable")
        activity = submit(service, awaiting())
        assert {next(iter(each)).job["ActivityID"] for each in streams} == {activity}
        assert listeners_of(service) == 200 and len(os.listdir(f"/proc/{service.process.pid}/task")) < 60
    eventually(lambda: listeners_of(service) == 0)
    with Stream(service):
        pass


def test_a_waiting_page_answers_at_the_first_change_that_concerns_it(start_service):
    service = start_service()
    cursor = ok(service, "GET", "jobs?changedsince=")["Cursor"]
    assert ok(service, "GET", f"jobs?changedsince={cursor}&wait=1")["JobInfo"] == []
    with ThreadPoolExecutor(2) as pool:
        waiting = pool.submit(ok, service, "GET", f"jobs?label=mine&changedsince={cursor}&wait=1h")
        by_soap = pool.submit(soap.call, service, f"""<info:GetJobInfo><info:ChangedSince>{cursor}</info:ChangedSince>
            <info:Wait>3600</info:Wait><info:Label>mine</info:Label></info:GetJobInfo>""")
        eventually(lambda: listeners_of(service) == 2)
        service.finish(submit(service, shell(":")))
        mine = submit(service, awaiting(Labels={"mine": ""}))
        page = waiting.result()
        assert soap.find(by_soap.result().result, "*/info:ActivityID/text()") == [mine]
    assert ([each["ActivityID"] for each in page["JobInfo"]], page["Removed"]) == ([mine], [])
    assert listed(service, f"label=mine&changedsince={cursor}&wait=3600") == [mine]
    for query in ("wait=1", "changedsince=&wait=3601", "changedsince=&wait=-1"):
        assert refusal(service, "GET", f"jobs?{query}") == (400, "Invalid")


def test_a_job_that_is_deleted_while_a_listener_is_away_still_tells_its_outcome(service):
    with Stream(service) as stream:
        cursor = stream.cursor
    activity = submit(service, awaiting())
    ok(service, "DELETE", f"jobs/{activity}")
    with Stream(service, last=cursor) as stream:
        last = stream.until(lambda event: event.kind == "removed" and event.job["ActivityID"] == activity)[-1]
    assert last.job["Outcome"] == "Cancelled"
