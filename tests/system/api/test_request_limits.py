"""The keys under [limits]."""
import gzip
import select
from contextlib import ExitStack, closing

import pytest

from harness.documents import job
from harness.soap import (Reply, activities, call, connect, create, create_activity, envelope, id_of, open_socket,
                          post, read_reply)
from harness.waiting import eventually

CONFIG = '[limits]\nrequest_size = "16KiB"\nnesting = 12\n'
LIMIT = 16 * 1024
INVALID = "bes:InvalidRequestMessageFault"
SLEEP = job("/bin/sleep", "600")

ENCODINGS = {
    "Content-Length": lambda message: {"message": message},
    "chunked": lambda message: {"message": [message[at:at + 1000] for at in range(0, len(message), 1000)]},
    "gzip": lambda message: {"message": gzip.compress(message), "headers": {"Content-Encoding": "gzip"}},
}


def of_size(size):
    return envelope(create_activity(job("/bin/true"))).encode().ljust(size)


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_a_request_of_the_largest_size_is_accepted(service, encoding):
    assert id_of(post(service, **ENCODINGS[encoding](of_size(LIMIT))).address) in activities(service)


@pytest.mark.parametrize("size", [LIMIT + 1, 16 * LIMIT])
@pytest.mark.parametrize("encoding", ENCODINGS)
def test_a_larger_request_is_refused(service, nothing_is_made, encoding, size):
    assert "16 KiB (limits.request_size)" in post(service, **ENCODINGS[encoding](of_size(size))).fault(INVALID, 413)


def test_a_large_request_is_refused_before_its_body_is_sent(service):
    with open_socket(service) as sock:
        sock.sendall(b"POST / HTTP/1.1\r\nContent-Length: 99999999999\r\n\r\n")
        assert "limits.request_size" in read_reply(sock).fault(INVALID, 413)


@pytest.mark.parametrize("depth, accepted", [(12, True), (13, False), (2000, False)])
def test_nesting_is_limited(service, depth, accepted):
    inside_header = depth - 2
    header = '<a xmlns="urn:example">' + "<a>" * (inside_header - 1) + "</a>" * inside_header
    reply = call(service, "<info:GetQueueInfo/>", header)
    assert reply.status == 200 if accepted else "12 deep (limits.nesting)" in reply.fault(INVALID)


def test_a_request_that_trickles_in_is_cut_off(start_service):
    service = start_service('[limits]\nrequest_time = "2s"\n')
    with open_socket(service) as sock:
        sock.sendall(b"POST / HTTP/1.1\r\nContent-Length: 100000\r\n\r\n<")
        eventually(lambda: select.select([sock], [], [], 0)[0] or not sock.send(b"a"))
        assert "limits.request_time" in read_reply(sock).fault(INVALID)


def test_a_connection_serves_request_after_request(service):
    with closing(connect(service)) as connection:
        connection.connect()
        first = connection.sock
        for body, status in [("<info:GetQueueInfo/>", 200), ("<bes:Reboot/>", 500), ("<info:GetHostInfo/>", 200)]:
            connection.request("POST", "/", envelope(body), {"Authorization": f"Bearer {service.token}"})
            assert Reply(connection.getresponse()).status == status
        assert connection.sock is first


def test_idle_connections_do_not_starve_others(service):
    with ExitStack() as stack:
        for _ in range(50):
            stack.enter_context(open_socket(service))
        assert call(service, "<info:GetQueueInfo/>").status == 200


@pytest.fixture
def crowded(start_service):
    """Takes four connections, and must serve again once they have gone."""
    service = start_service('[limits]\nconnections = 4\nrequest_time = "10m"\n')
    yield service
    eventually(lambda: service.run("hosts", check=False).returncode == 0)


def test_connections_are_limited(crowded):
    with ExitStack() as stack:
        sockets = [stack.enter_context(open_socket(crowded)) for _ in range(5)]
        reply = read_reply(sockets[-1])
        assert reply.status == 503 and b"limits.connections" in reply.content


def test_the_client_is_told_of_the_connection_limit(crowded):
    with ExitStack() as stack:
        for _ in range(4):
            stack.enter_context(open_socket(crowded))
        # Closing a connection with its request unread can lose the reply, though not every time.
        for _ in range(20):
            assert "limits.connections" in crowded.refusal("hosts")


@pytest.mark.parametrize("limit", ["max_unfinished", "max_unfinished_per_user"])
def test_unfinished_jobs_are_limited(start_service, limit):
    service = start_service(f"[limits]\n{limit} = 1\n")
    first = id_of(create(service, SLEEP, key="first"))
    assert f"(limits.{limit})" in call(service, create_activity(SLEEP)).fault("bes:NotAcceptingNewActivitiesFault")
    assert id_of(create(service, SLEEP, key="first")) == first
    assert activities(service) == {first}
    service.run("cancel", first)
    service.finish(first)
    assert service.finish(service.submit(job("/bin/true")))["Outcome"] == "Succeeded"


@pytest.mark.parametrize("limit", ["max_submitted", "max_submitted_per_user"])
def test_jobs_beyond_the_submitted_limit_wait_in_the_service(start_service, limit):
    service = start_service(f"[limits]\n{limit} = 1\n[local]\ncpus = 2\n")
    first, second = service.submit(SLEEP), service.submit(job("/bin/true"))
    service.reaches(first, "Running")
    waiting = service.status(second)
    assert (waiting["JobStatus"], waiting["SubState"], waiting.get("JobID")) == ("Pending", "Accepted", None)
    service.run("cancel", first)
    assert service.finish(second)["Outcome"] == "Succeeded"
    assert service.log.index(f"{first}: Ended") < service.log.index(f"{second}: Queued")
