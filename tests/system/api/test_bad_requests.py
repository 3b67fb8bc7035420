"""Each bad request gets a fault that names the cause. Nothing is run, and the service carries on."""
import pytest

from harness.documents import job, reservation
from harness.soap import (NAMESPACES, call, create_activity, create_reservation, envelope, find, get, line_of,
                          open_socket, post, read_reply, request)

pytestmark = pytest.mark.usefixtures("nothing_is_made")

INVALID = "bes:InvalidRequestMessageFault"
UNSUPPORTED = "bes:UnsupportedFeatureFault"
SOUND = envelope(create_activity(job("/bin/echo", "WORD")))
EXPANSION = '<!ENTITY e0 "ha">' + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(6))


@pytest.mark.parametrize("message", [
    pytest.param(SOUND[:-20], id="cut short"),
    pytest.param(SOUND + "<more/>", id="two roots"),
    pytest.param(SOUND.replace("</Resources>", "</Resource>"), id="tags that differ"),
    pytest.param(SOUND.replace("WORD", "&nbsp;"), id="unknown entity"),
    pytest.param(SOUND.replace("WORD", "\0"), id="NUL"),
    pytest.param(SOUND.encode().replace(b"WORD", b"\xff\xfe"), id="not UTF-8"),
    pytest.param('{"job": "true"}', id="JSON"),
])
def test_malformed_xml_is_refused(service, message):
    assert "malformed XML" in post(service, message).fault(INVALID)


def test_an_empty_request_is_refused(service):
    assert "empty" in post(service, "").fault(INVALID)


@pytest.mark.parametrize("subset, word", [("", "word"), ('[<!ENTITY e "word">]', "&e;"), (f"[{EXPANSION}]", "&e6;")],
                         ids=["bare", "internal subset", "entity expansion"])
def test_a_doctype_is_refused(service, subset, word):
    assert "DOCTYPE" in post(service, f"<!DOCTYPE soap:Envelope {subset}>" + SOUND.replace("WORD", word)).fault(INVALID)


@pytest.mark.parametrize("message, cause", [
    pytest.param(job("/bin/true"), "Envelope", id="no envelope"),
    pytest.param(envelope(""), "Body", id="no operation"),
    pytest.param(SOUND.replace(NAMESPACES["soap"], "http://www.w3.org/2003/05/soap-envelope"), "1.1", id="SOAP 1.2"),
    pytest.param(envelope("<bes:Reboot/>"), "Reboot", id="unknown operation"),
    pytest.param(envelope("<ctl:CreateActivity/>"), NAMESPACES["bes"], id="wrong namespace"),
    pytest.param(envelope(create_activity("")), "JobDefinition", id="no job"),
    pytest.param(envelope(create_activity(job("/bin/true")) * 2), "Body", id="two operations"),
])
def test_what_is_not_one_of_our_calls_is_refused(service, message, cause):
    assert cause in post(service, message).fault("*")


@pytest.mark.parametrize("element, part, kind", [
    ("Colour", {"resources": "<Colour>red</Colour>"}, INVALID),
    ("Shell", {"posix": "<p:Shell>bash</p:Shell>"}, INVALID),
    ("TotalCPUCount", {"resources": "<TotalCPUCount><Exact>2.5</Exact></TotalCPUCount>"}, INVALID),
    ("Gpu", {"resources": '<Gpu xmlns="urn:example">1</Gpu>'}, UNSUPPORTED),
    ("NativeSpecification", {"extensions": "<x:NativeSpecification>-x</x:NativeSpecification>"}, UNSUPPORTED),
    ("Queue", {"extensions": "<x:Queue>absent</x:Queue>"}, UNSUPPORTED),
    ("Reservation", {"extensions": "<x:Reservation>absent</x:Reservation>"}, UNSUPPORTED),
], ids=lambda value: value if isinstance(value, str) and ":" not in value else "")
def test_an_element_is_refused_by_name_and_line(service, element, part, kind):
    document = job("/bin/true", **part)
    reply = call(service, create_activity(document))
    line = line_of(*part.values(), document)
    assert f"line {line}: {element} " in reply.fault(kind)
    assert reply.problems == [(element, line)]
    assert find(reply.xml, "//bes:InvalidElement/text() | //bes:Feature/text()") == [element]


def test_one_fault_lists_every_problem(service):
    reply = call(service, create_activity(job("/bin/true", posix="<p:Shell>a</p:Shell>", resources="<Size>1</Size>")))
    assert [element for element, _ in reply.problems] == ["Shell", "Size"]


def test_an_unknown_queue_is_answered_with_the_known_ones(service):
    cause = call(service, create_activity(job("/bin/true", extensions="<x:Queue>absent</x:Queue>"))).fault("*")
    assert "absent" in cause and service.list("queues")[0]["QueueName"] in cause


@pytest.mark.parametrize("document, kind, cause", [
    pytest.param(reservation(1, "2001-03-04T10:00:00Z", duration=60), "*", "in the past", id="past"),
    pytest.param(reservation(1, "2131-03-04T10:00:00", duration=60), INVALID, "no time zone", id="no zone"),
    pytest.param(reservation(1, "2131-02-30T10:00:00Z", duration=60), INVALID, "2131-02-30", id="no such day"),
    pytest.param(reservation(1, "2131-03-04T10:00:00Z", "2131-03-04T09:00:00Z"), INVALID, "EndTime", id="backwards"),
    pytest.param(reservation(17, duration=60), "ardl:ReservationRefusedFault", "17 slots", id="too large"),
])
def test_a_bad_reservation_is_refused(service, document, kind, cause):
    assert cause in call(service, create_reservation(document)).fault(kind)


def test_an_unknown_reservation_cannot_be_cancelled(service):
    cancel = "<ardl:CancelReservation><ardl:ReservationID>absent</ardl:ReservationID></ardl:CancelReservation>"
    assert "absent" in call(service, cancel).fault("ardl:UnknownReservationFault")


def test_many_repeated_id_attributes_are_answered(service):
    """CVE-2024-4227: these would keep gSOAP's own parser busy."""
    repeated = '<Name id="a" href="#a">x</Name>' * 20_000
    reply = call(service, f'<GetJobInfo xmlns="{NAMESPACES["info"]}">{repeated}</GetJobInfo>')
    assert "unknown attribute" in reply.fault(INVALID)


def test_what_is_not_http_is_refused(service):
    with open_socket(service) as sock:
        sock.sendall(b"HELLO there\r\n\r\n")
        reply = read_reply(sock)
    assert reply.status >= 400 and b"HTTP request" in reply.content


@pytest.mark.parametrize("path", ["/absent", "/v1/absent", "/v1/jobs/absent/absent"])
def test_an_unknown_route_is_not_found(service, path):
    reply = get(service, path)
    assert reply.status == 404 and path in reply.json["Error"]


def test_an_unknown_method_is_not_allowed(service):
    assert request(service, "DELETE", "/v1/jobs").status == 405
