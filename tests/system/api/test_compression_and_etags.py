"""Compression, and replies that the client has already."""
import gzip
from contextlib import closing

import pytest
from lxml import etree

from harness import soap
from harness.documents import job, script
from harness.waiting import eventually


@pytest.fixture
def service(start_service):
    """Its list of jobs is long."""
    started = start_service()
    started.run("wait", *(soap.id_of(soap.create(started, job("true"))) for _ in range(16)))
    return started


def test_a_long_reply_is_compressed_for_those_who_accept_it(service):
    for accepted, packed in [("gzip", True), ("br, GZIP;q=0.5", True), ("*", True), ("gzip;q=0, *", False),
                             ("identity", False), ("br", False)]:
        reply = soap.get(service, "/v1/jobs", headers={"Accept-Encoding": accepted})
        assert reply.headers["Content-Encoding"] == ("gzip" if packed else None), accepted
        assert (gzip.decompress(reply.content) if packed else reply.content).count(b"ActivityID") == 16
        assert reply.headers["Vary"] == "Accept-Encoding"
    assert soap.get(service, "/healthz", headers={"Accept-Encoding": "gzip"}).content == b"ok\n"


def test_a_reply_never_has_the_length_of_its_compressed_form(service):
    for version, encoding in [("1.0", None), ("1.1", "chunked")]:
        with soap.open_socket(service) as connection:
            connection.sendall(f"GET /v1/jobs HTTP/{version}\r\nAccept-Encoding: gzip\r\n"
                               f"Authorization: Bearer {service.token}\r\n\r\n".encode())
            reply = soap.read_reply(connection)
        assert reply.headers["Transfer-Encoding"] == encoding
        assert (gzip.decompress(reply.content) if encoding else reply.content).endswith(b"}]}\n")


def test_a_shared_list_is_compressed_inside_each_callers_own_envelope(service):
    for message in ("urn:first", "urn:second"):
        request = soap.envelope("<info:GetJobInfo/>", f"<wsa:MessageID>{message}</wsa:MessageID>")
        reply = soap.request(service, "POST", "/", request, {"Accept-Encoding": "gzip"})
        envelope = etree.fromstring(gzip.decompress(reply.content))
        soap.check_message(envelope)
        assert soap.one(envelope, "//wsa:RelatesTo").text == message
        assert len(soap.find(envelope, "//info:JobInfo")) == 16


def test_a_list_that_has_not_changed_is_not_sent_again(start_service):
    service = start_service()
    with closing(soap.connect(service)) as connection:
        def get(tag):
            connection.request("GET", "/v1/jobs", headers={**soap.bearer(service.token), "If-None-Match": tag})
            return soap.Reply(connection.getresponse())

        def known_tag():  # a poll between two requests changes the Timestamp
            tag = get('"other"').headers["ETag"]
            replies = {(reply.status, reply.content) for reply in map(get, (tag, f'"x", {tag}'))}
            return replies == {(304, b"")} and tag

        tag = eventually(known_tag)
        assert soap.get(service, "/v1/jobs", headers={"If-None-Match": tag}, credentials={}).status == 401
        service.submit(job("true"))
        assert len(get(tag).json["JobInfo"]) == 1


def test_a_file_is_sent_again_only_when_it_has_changed(start_service):
    service = start_service()
    activity = service.submit(script("echo one"))
    service.finish(activity)
    path = f"/v1/jobs/{activity}/stdout"
    known = {"If-None-Match": soap.get(service, path).headers["ETag"]}
    assert soap.get(service, path, headers=known).status == 304
    next(service.state.glob(f"jobs/*/{activity}/work/stdout")).write_text("one\ntwo\n")
    assert soap.get(service, path, headers=known).content == b"one\ntwo\n"
