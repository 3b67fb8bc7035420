"""The HTTP server, spoken to by hand."""
import email.utils
import http.client
import os
import socket
import time
import zlib
from contextlib import ExitStack

import pytest

from harness import soap
from harness.documents import job
from harness.waiting import eventually

QUEUES = soap.envelope("<info:GetQueueInfo/>")


class Replies:
    """Reads one reply after another from a socket, through one buffer."""

    def __init__(self, sock):
        self.file = sock.makefile("rb")
        self.file.close = lambda: None

    def makefile(self, *_):
        return self.file

    def next(self, method="GET"):
        response = http.client.HTTPResponse(self, method=method)
        response.begin()
        return soap.Reply(response)


def head(service, line, *headers, token=None):
    authorization = [] if token == "" else [f"Authorization: Bearer {token or service.token}"]
    return "\r\n".join([f"{line} HTTP/1.1", "Host: localhost", *authorization, *headers, "", ""])


def post(service, message, *headers, **options):
    return head(service, "POST /", f"Content-Length: {len(message)}", *headers, **options) + message


def ask(service, text):
    with soap.open_socket(service) as sock:
        sock.sendall(text.encode())
        return soap.read_reply(sock)


def wait_for(service, activity):
    return soap.envelope(soap.about("ctl:WaitForActivities", f"{service.url}activities/{activity}",
                                    more="<ctl:Timeout>600</ctl:Timeout>"))


@pytest.mark.parametrize("method, path, allowed", [
    ("DELETE", "/v1/jobs", "GET, HEAD, POST"), ("POST", "/metrics", "GET, HEAD"),
    ("PROPFIND", "/", "GET, HEAD, POST"), ("GET", "/bes-2007", "POST"),
    ("BREW", "/v1/jobs/a/files/b", "DELETE, GET, HEAD, PUT")])
def test_a_method_that_a_path_does_not_take_is_told_those_that_it_does(service, method, path, allowed):
    reply = soap.request(service, method, path)
    assert (reply.status, reply.headers["Allow"]) == (405, allowed) and f"{method} {path}" in reply.json["Error"]


def test_every_reply_has_the_date(service):
    for reply in (soap.get(service, "/healthz"), soap.get(service, "/absent"), ask(service, "NOT HTTP\r\n\r\n")):
        assert abs(email.utils.parsedate_to_datetime(reply.headers["Date"]).timestamp() - time.time()) < 600


def test_a_challenge_offers_basic_and_bearer(service):
    for reply in (soap.get(service, "/v1/jobs", credentials={}), soap.post(service, QUEUES, credentials={})):
        schemes = [each.split()[0] for each in reply.headers.get_all("WWW-Authenticate")]
        assert (reply.status, schemes) == (401, ["Basic", "Bearer"])


def test_a_target_may_be_absolute(service):
    assert ask(service, head(service, f"GET {service.url}v1/queues?name=absent")).json["QueueInfo"] == []
    assert ask(service, post(service, QUEUES).replace("POST /", f"POST {service.url[:-1]}", 1)).status == 200


def test_a_target_may_have_8_kib(service):
    target = "/v1/jobs?name=".ljust(8192, "x")
    assert ask(service, head(service, f"GET {target}")).json["JobInfo"] == []
    reply = ask(service, head(service, f"GET {target}x"))
    assert reply.status == 414 and "8 KiB" in reply.json["Error"]


def test_headers_that_are_too_large_are_refused_in_the_routes_own_form(service):
    padding = [f"X-{number}: {'x' * 8000}" for number in range(10)]
    assert "64 KiB" in ask(service, post(service, QUEUES, *padding)).fault("bes:InvalidRequestMessageFault", 413)
    assert "64 KiB" in ask(service, head(service, "GET /v1/jobs", *padding)).json["Error"]


def test_pipelined_requests_are_answered_in_order(service):
    requests = [head(service, "GET /healthz"), post(service, QUEUES), head(service, "HEAD /v1/hosts"),
                post(service, QUEUES, token="wrong"), head(service, "PATCH /v1/jobs", "Content-Length: 2") + "{}",
                head(service, "GET /v1/queues", "Connection: close"), head(service, "GET /healthz")]
    with soap.open_socket(service) as sock:
        sock.sendall("".join(requests).encode())
        replies = Replies(sock)
        assert [replies.next(each.split()[0]).status for each in requests[:-1]] == [200, 200, 200, 401, 405, 200]
        assert replies.file.read() == b""


def test_a_request_behind_a_wait_is_answered_after_it(start_service, gate):
    service = start_service()
    activity = gate.enter(service)
    with soap.open_socket(service) as sock:
        sock.sendall((post(service, wait_for(service, activity)) + head(service, "GET /healthz")).encode())
        gate.open()
        replies = Replies(sock)
        assert b"Succeeded" in replies.next().content and replies.next().content == b"ok\n"


@pytest.mark.parametrize("token", [None, ""], ids=["in the header", "perhaps in the body"])
def test_a_caller_who_may_be_admitted_is_asked_for_the_body(service, token):
    security = ("<wsse:Security><wsse:UsernameToken><wsse:Username>a</wsse:Username>"
                f"<wsse:Password>{service.token}</wsse:Password></wsse:UsernameToken></wsse:Security>")
    message = soap.envelope("<info:GetQueueInfo/>", security)
    with soap.open_socket(service) as sock:
        sock.sendall(post(service, message, "Expect: 100-continue", token=token).removesuffix(message).encode())
        assert sock.recv(100) == b"HTTP/1.1 100 Continue\r\n\r\n"
        sock.sendall(message.encode())
        assert soap.read_reply(sock).status == 200


@pytest.mark.parametrize("line, token, more, status", [
    ("POST /", "wrong", "Content-Length: 9", 401), ("PUT /v1/jobs/a/files/b", "", "Content-Length: 9", 401),
    ("PUT /v1/jobs/a/files/b", None, "Content-Length: 9", 404), ("POST /", None, "Content-Length: 999999999", 413),
    ("POST /", None, "Content-Length: 9\r\nOrigin: http://other.example", 403)])
def test_a_request_that_its_head_refuses_is_not_asked_for_the_body(service, line, token, more, status):
    with soap.open_socket(service) as sock:
        sock.sendall(head(service, line, more, "Expect: 100-continue", token=token).encode())
        answer = sock.makefile("rb").read()
    assert answer.startswith(f"HTTP/1.1 {status} ".encode()) and b"Connection: close" in answer


def test_the_habits_of_older_clients_are_taken(service):
    assert ask(service, "\r\nGET /healthz HTTP/1.0\n\n").content == b"ok\n"
    with soap.open_socket(service) as sock:
        sock.sendall(f"POST / HTTP/1.0\r\nAuthorization: Bearer {service.token}\r\n\r\n{QUEUES}".encode())
        sock.shutdown(socket.SHUT_WR)
        assert soap.read_reply(sock).status == 200
    assert soap.post(service, zlib.compress(QUEUES.encode()), headers={"Content-Encoding": "deflate"}).status == 200


def test_an_identity_encoding_and_a_repeated_authorization_are_taken(service):
    headers = ["Transfer-Encoding: identity", f"Authorization: Bearer {service.token}"]
    assert ask(service, post(service, QUEUES, *headers, token="old")).status == 200


@pytest.mark.parametrize("request_text, cause", [
    ("\x16\x03\x01\x02\x00", "does not speak TLS"), ("GET /a b HTTP/1.1\r\n\r\n", "no space in the target"),
    ("POST / HTTP/1.1\r\nContent-Length: 1\r\nTransfer-Encoding: chunked\r\n\r\n", "not a well-formed")])
def test_a_malformed_head_is_refused_at_once(start_service, request_text, cause):
    reply = ask(start_service('[limits]\nrequest_time = "1h"'), request_text)
    assert reply.status == 400 and cause in reply.content.decode()


def test_a_slow_sender_who_is_refused_can_finish_and_hear_why(service):
    with soap.open_socket(service) as sock:
        sock.sendall(head(service, "POST /", "Content-Length: 7000", "Connection: close", token="wrong").encode())
        for _ in range(7):  # for longer than a connection that is merely closing is kept
            time.sleep(0.5)
            sock.sendall(b"x" * 1000)
        assert soap.read_reply(sock).status == 401


def test_empty_lines_do_not_keep_a_connection_open(start_service):
    with soap.open_socket(start_service('[limits]\nrequest_time = "1s"')) as sock:
        with pytest.raises(ConnectionError):
            eventually(lambda: sock.sendall(b"\r\n"))


def test_a_refused_get_is_not_counted_against_its_route(start_service):
    service = start_service()
    assert soap.get(service, "/v1/jobs", credentials={}).status == 401 and soap.get(service, "/v1/Jobs").status == 200
    metrics = soap.get(service, "/metrics").content.decode()
    assert 'failures_total{operation="other"} 1\n' in metrics
    assert 'failures_total{operation="GET /v1/jobs"} 0\n' in metrics


def test_an_idempotency_key_is_the_same_with_quotation_marks(start_service):
    service = start_service()
    assert len({soap.create(service, job("true"), headers={"Idempotency-Key": key}) for key in ('"a"', "a")}) == 1


def test_a_packed_body_that_is_cut_short_is_refused(service):
    reply = soap.post(service, zlib.compress(QUEUES.encode())[:-3], headers={"Content-Encoding": "deflate"})
    assert "cut short" in reply.fault("bes:InvalidRequestMessageFault")


def test_idle_trickling_and_waiting_connections_hold_no_thread(start_service, gate):
    service = start_service('[log]\nlevel = "debug"\n[limits]\nrequest_time = "1h"')
    activity = gate.enter(service)
    beginnings = ["", "GET /hea", post(service, QUEUES)[:-9], post(service, wait_for(service, activity))]
    with ExitStack() as stack:
        crowd = [stack.enter_context(soap.open_socket(service)) for _ in range(100 * len(beginnings))]
        for sock, text in zip(crowd, beginnings * 100):
            sock.sendall(text.encode())
        eventually(lambda: service.log.count("WaitForActivities") == 100)
        eventually(lambda: len(os.listdir(f"/proc/{service.process.pid}/task")) < 50)
        gate.open()
        assert all(b"Succeeded" in soap.read_reply(sock).content for sock in crowd[3::4])


def test_a_stop_answers_those_who_wait_and_closes_the_rest(start_service, gate):
    service = start_service('[log]\nlevel = "debug"')
    activity = gate.enter(service)
    with soap.open_socket(service) as waiting, soap.open_socket(service) as idle:
        waiting.sendall(post(service, wait_for(service, activity)).encode())
        eventually(lambda: "WaitForActivities" in service.log)
        service.stop()
        assert b'state="Running"' in soap.read_reply(waiting).content and idle.recv(1) == b""
    assert "cut off" not in service.log
    gate.open()
