"""PUT on a job's files."""
import http.client
import socket
import time
from contextlib import closing

import pytest

from harness.documents import job
from harness.soap import Reply, bearer, connect, get, open_socket, read_reply
from staging.jobs import MIB, UPLOAD, download, ends, has_ended, listing, noise, route, stage, staged, upload, work_of

CONTENT = noise(MIB)


def waiting(service):
    return service.submit(staged(":", stage("in", UPLOAD)))


@pytest.fixture
def activity(service):
    """It waits for a file named `in`."""
    made = waiting(service)
    yield made
    service.run("cancel", made, check=False)


def begin(service, activity, headers):
    sock = open_socket(service)
    sock.sendall(f"PUT {route(activity, 'in')} HTTP/1.1\r\nAuthorization: Bearer {service.token}\r\n"
                 f"{headers}\r\n\r\n".encode())
    return sock


def test_a_job_waits_for_all_its_uploads(service, web):
    activity = service.submit(job("tool", extensions=stage("tool", UPLOAD) + stage("sub/a b", UPLOAD)
                                  + stage("fetched", web.put("in", b"two"))))
    for name, content in [("tool", b"#!/bin/sh\ncat sub/* fetched\n"), ("extra", b""), ("sub/a b", b"one ")]:
        ends(service, job("/bin/true"))
        assert [service.status(activity)[key] for key in ("SubState", "ActivityState")] == ["AwaitingFiles", "Pending"]
        assert upload(service, activity, name, content).status == 201
    has_ended(service, activity)
    assert service.output(activity) == "one two"


def test_the_wait_is_limited(new_service):
    service = new_service('upload_wait = "1s"')
    activity = service.submit(staged(":", stage("late.csv", UPLOAD)))
    reason = has_ended(service, activity, "StagingFailed")["Reason"]
    assert "late.csv" in reason and "upload_wait" in reason


def test_a_running_job_sees_an_upload(service):
    activity = service.submit(staged("until [ -e note ]; do sleep 0.1; done; cat note"))
    service.reaches(activity, "Running")
    assert upload(service, activity, "note", b"stop").status == 201
    has_ended(service, activity)
    assert service.output(activity) == "stop"


def test_one_connection_makes_and_replaces_files(service, activity):
    with closing(connect(service)) as connection:
        connection.connect()
        first = connection.sock
        for body, content in [(CONTENT, CONTENT), ([CONTENT[:7], CONTENT[7:99_999]], CONTENT[:99_999]), (b"", b"")]:
            for method, sent, expected in [("PUT", body, 201), ("GET", None, 200)]:
                connection.request(method, route(activity, "a/b/c"), sent, bearer(service.token))
                reply = Reply(connection.getresponse())
                assert reply.status == expected, reply
            assert reply.content == content
        assert connection.sock is first


def test_a_client_that_expects_100_continue_gets_it(service, activity):
    with begin(service, activity, "Content-Length: 4\r\nExpect: 100-continue") as sock:
        with sock.makefile("rb") as interim:
            assert interim.readline().startswith(b"HTTP/1.1 100 ")
            http.client.parse_headers(interim)
        sock.sendall(b"data")
        assert read_reply(sock).status == 201


def test_pieces_make_a_file_only_with_the_last(service, activity):
    def piece(first, end):
        return upload(service, activity, "in", CONTENT[first:end],
                      {"Content-Range": f"bytes {first}-{end - 1}/{MIB}"}).status

    assert piece(1000, 2000) == 416
    assert [piece(0, 1000), piece(1000, 2000), piece(1000, 2000), piece(2001, 3000)] == [202, 202, 202, 416]
    assert [piece(1500, 5000), piece(1000, 2000), piece(0, 1000)] == [202, 202, 202]
    assert listing(service, activity) == {} and service.status(activity)["SubState"] == "AwaitingFiles"
    assert piece(5000, MIB) == 201
    assert piece(5000, MIB) == 201, "the reply to the last may be lost, like any other"
    has_ended(service, activity)
    assert download(service, activity, "in") == CONTENT


def test_pieces_of_an_abandoned_upload_do_not_end_up_in_the_next(service, activity):
    assert upload(service, activity, "in", b"abandoned", {"Content-Range": "bytes 0-8/20"}).status == 202
    assert upload(service, activity, "in", b"ne", {"Content-Range": "bytes 0-1/3"}).status == 202
    assert upload(service, activity, "in", b"w", {"Content-Range": "bytes 2-2/3"}).status == 201
    assert download(service, activity, "in") == b"new"


def test_a_piece_that_makes_no_sense_is_refused(service, activity):
    for value in ("bytes 0-2/4", "bytes 0-9/10", "bytes 3-0/4", "bytes 0-3/2", "bytes 0-3/*", "lines 0-3/4", "0-3",
                  f"bytes 0-3/{10**30}"):
        assert upload(service, activity, "in", b"data", {"Content-Range": value}).status in (400, 413, 416), value
    assert listing(service, activity) == {}


@pytest.mark.parametrize("headers, body", [("Content-Length: 200000", CONTENT[:100_000]),
                                           ("Transfer-Encoding: chunked", b"4\r\ndata\r\n"),
                                           ("Transfer-Encoding: chunked", b"4\r\ndata\r\nnonsense\r\n\r\n")],
                         ids=["short", "no last chunk", "bad chunk"])
def test_an_upload_that_is_cut_short_leaves_nothing(service, activity, headers, body):
    with begin(service, activity, headers) as sock:
        sock.sendall(body)
        sock.shutdown(socket.SHUT_WR)
        with sock.makefile("rb") as reply:
            assert not reply.readline().startswith(b"HTTP/1.1 2")
    ends(service, job("/bin/true"))
    assert service.status(activity)["SubState"] == "AwaitingFiles"
    assert [path for path in work_of(service, activity).parent.rglob("*")
            if path.is_file() and path.read_bytes().startswith((b"data", CONTENT[:4]))] == []
    assert get(service, route(activity, "in")).status == 404


def test_a_folder_is_not_replaced_and_a_file_is_no_folder(service, activity):
    assert upload(service, activity, "sub/file", b"data").status == 201
    for path in ("sub", "sub/", "", "new/", "sub/file/below", "x" * 300, "nul\0"):
        reply = upload(service, activity, path, b"other")
        assert 400 <= reply.status < 500 and reply.json["Error"], (path, reply)
    assert set(listing(service, activity)) == {"sub"} and download(service, activity, "sub/file") == b"data"
    assert upload(service, "absent", "file", b"data").status == 404


def test_an_upload_is_bounded_by_max_size_and_not_by_request_size(new_service):
    service = new_service('max_size = "1MiB"', '[limits]\nrequest_size = "16KiB"')
    activity = waiting(service)
    assert upload(service, activity, "fits", CONTENT).status == 201
    for headers, body in [(f"Content-Length: {MIB + 1}", b""),
                          (f"Content-Length: 1\r\nContent-Range: bytes 0-0/{MIB + 1}", b"!"),
                          ("Transfer-Encoding: chunked", b"%x\r\n%b!\r\n0\r\n\r\n" % (MIB + 1, CONTENT))]:
        with begin(service, activity, headers) as sock:
            sock.sendall(body)
            reply = read_reply(sock)
        assert reply.status == 413 and "staging.max_size" in reply.json["Error"], headers
    assert set(listing(service, activity)) == {"fits"}


def test_an_upload_may_be_slow_but_may_not_pause(new_service):
    service = new_service(more='[limits]\nrequest_time = "2s"')
    slow, paused = waiting(service), waiting(service)
    with begin(service, slow, "Content-Length: 30") as moving, begin(service, paused, "Content-Length: 30") as still:
        still.sendall(b"!")
        for _ in range(30):
            time.sleep(0.1)
            moving.sendall(b"!")
        assert read_reply(moving).status == 201
        assert "limits.request_time" in read_reply(still).json["Error"]
    assert download(service, slow, "in") == b"!" * 30 and listing(service, paused) == {}
