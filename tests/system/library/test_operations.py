"""Each operation of the WSDL, through the library, against a real service."""
import re
import time

import pytest
from lxml import etree

from harness.documents import JSDL, exact, job, reservation, script
from harness.places import ROOT
from harness.proxy import lossy_proxy
from harness.soap import check_message

AWKWARD = " a  <b> & \"c\" ]]> \u00e9\U0001F600\t\r\n "
KINDS = re.findall(r"^    (\w+),", (ROOT / "bes/error.h").read_text().partition("enum class FaultKind")[2], re.M)


def kind(answer):
    return KINDS[answer["fault"]["kind"]]


def as_served(record):
    """A record as the service's JSON has it: without what is absent, and with times as text."""
    if isinstance(record, list):
        return [as_served(each) for each in record]
    if not isinstance(record, dict):
        return record
    return {name: time.strftime("%FT%TZ", time.gmtime(value)) if re.match("(Submission|Start|End|Expiry)Time", name)
            else as_served(value) for name, value in record.items() if value not in (None, [])}


def test_every_operation_sends_a_request_that_the_schemas_accept(probe, service):
    wsdl = etree.parse(str(ROOT / "wsdl/gridgate.wsdl"))
    operations = [each.get("name") for each in wsdl.iterfind("{*}portType/{*}operation")]
    documents = {"CreateActivity": job("true"), "Translate": job("true"), "EstimateStart": job("true"),
                 "GetAvailability": reservation(1, duration=600),
                 "CreateReservation": reservation(99, duration=600)}
    sent = []
    with lossy_proxy(service, sent.append) as url:
        for operation in operations:
            probe.attempt([0, 1], operation, ["absent", "0"], documents.get(operation, ""), URL=url)
    probe("StartAcceptingNewActivities")
    envelopes = [etree.fromstring(body) for body in sent]
    assert [etree.QName(each.find("{*}Body")[0]).localname for each in envelopes] == operations
    for envelope in envelopes:
        check_message(envelope)


def test_a_job_is_created_once_awaited_and_accounted_for(probe, service):
    document = script("exit 3", identification="<JobName>caf\u00e9 &amp; &lt;co&gt;</JobName>")
    activity = probe("CreateActivity", "a <key>", document=document)
    assert probe("CreateActivity", "a <key>", document=document) == activity
    ended, = probe("WaitForActivities", activity, "20")
    assert ended["status"] == {"state": "Failed", "SubState": "Ended", "Outcome": "Failed", "ExitCode": 3,
                               "Signal": None, "Reason": service.status(activity)["Reason"]}
    known, unknown = probe("GetActivityStatuses", activity, "absent")
    assert known == ended
    assert (unknown["id"], unknown["status"], kind(unknown)) == ("absent", None, "UnknownActivityIdentifier")

    assert as_served(probe("GetJobInfo", activity)["JobInfo"]) == [service.status(activity)]
    assert service.status(activity)["JobName"] == "caf\u00e9 & <co>"
    assert [each["ExitCode"] for each in probe("GetUsage")["Usage"] if each["ActivityID"] == activity] == [3]
    assert probe("ExplainActivity", activity)["SubState"] == "Ended"
    assert len(probe("GetActivityEvents", activity)["Event"]) > 2
    assert service.finish(probe("RerunActivity", activity))["RerunOf"] == activity
    assert probe("DeleteActivities", activity) == [ended]


def test_without_a_key_each_call_makes_a_job(probe):
    assert probe("CreateActivity", document=job("true")) != probe("CreateActivity", document=job("true"))


def test_jobs_are_controlled(probe, service):
    whole = job("/bin/sleep", "600", resources=exact("TotalCPUCount", 16),
                extensions="<x:Rerunnable>true</x:Rerunnable>")
    first = probe("CreateActivity", document=whole)
    service.reaches(first, "Running")
    second = probe("CreateActivity", document=whole)
    service.reaches(second, "Queued")
    for operation, activity, state in [("Hold", second, "Held"), ("Release", second, "Queued"),
                                       ("Suspend", first, "Suspended"), ("Resume", first, "Running")]:
        assert probe(operation + "Activities", activity)[0]["fault"] is None
        service.reaches(activity, state)
    assert kind(probe("SuspendActivities", second)[0]) == "CantApplyOperationToCurrentState"
    assert probe("GetHealth")["Mode"] == "report"
    assert probe("YieldActivities", first, second)[0]["fault"] is None
    service.reaches(second, "Running")
    assert probe("TerminateActivities", first, second) == [{"id": first, "fault": None}, {"id": second, "fault": None}]
    assert [service.finish(each)["Outcome"] for each in (first, second)] == ["Cancelled"] * 2


def test_a_reservation_is_made_and_cancelled(probe, service):
    granted = probe("CreateReservation", document=reservation(2, duration=600, name="mine"))
    name = granted["ReservationName"]
    assert (granted["Label"], granted["EndTime"] - granted["StartTime"]) == ("mine", 600)
    assert probe("ChangeReservation", name)["EndTime"] == granted["StartTime"] + 1200
    assert probe("GetAvailability", document=reservation(2, duration=600))["Windows"]
    inside = job("/bin/sleep", "600", extensions=f"<x:Reservation>{name}</x:Reservation>")
    activity = probe("CreateActivity", document=inside)
    service.reaches(activity, "Running")
    assert as_served(probe("GetReservationInfo", name)["ReservationInfo"]) == service.records("reservations")
    assert kind(probe.error("CancelReservation", name)) == "ReservationInUse"
    assert probe("CancelReservation", name, "force")["State"] == "Cancelled"
    assert kind(probe.error("CancelReservation", "absent")) == "UnknownReservation"
    assert kind(probe.error("CreateReservation", document=reservation(99, duration=600))) == "ReservationRefused"


def test_the_cluster_is_described(probe, service):
    host, = probe("GetHostInfo")["HostInfo"]
    assert (host["State"], host["CpuCount"], host["TotalMemory"]) == ("up", 16, 8 << 30)
    assert probe("GetHostInfo", "absent")["HostInfo"] == []
    assert [each["QueueName"] for each in probe("GetQueueInfo")["QueueInfo"]] == [
        each["QueueName"] for each in service.records("queues")]
    attributes = probe("GetFactoryAttributesDocument")
    resource, = attributes["ContainedResource"]
    assert (resource["ResourceName"], resource["CPUCount"]) == (host["HostName"], 16)
    assert resource["OperatingSystem"]["OperatingSystemType"]["OperatingSystemName"] == "LINUX"
    assert attributes["Capabilities"]["Backend"] == "local" and attributes["Capabilities"]["Reservations"]
    translation = probe("Translate", document=job("/bin/marker"))
    assert translation["Backend"] == "local" and "/bin/marker" in translation["Text"]


def test_a_closed_service_refuses_jobs(probe):
    probe("StopAcceptingNewActivities")
    try:
        assert not probe("GetFactoryAttributesDocument")["IsAcceptingNewActivities"]
        assert kind(probe.error("CreateActivity", document=job("true"))) == "NotAcceptingNewActivities"
    finally:
        probe("StartAcceptingNewActivities")


def test_a_document_arrives_and_comes_back_unchanged(probe, service):
    document = job("/usr/bin/printf", "%s%s", AWKWARD, "\n", environment={"A": AWKWARD})
    activity = probe("CreateActivity", document=document)
    service.finish(activity)
    assert service.output(activity) == AWKWARD + "\n"
    unknown, returned = probe("GetActivityDocuments", "absent", activity)
    assert (unknown["jsdl"], kind(unknown)) == ("", "UnknownActivityIdentifier")
    assert etree.fromstring(returned["jsdl"]).tag == f"{{{JSDL}}}JobDefinition"
    assert [(each.tag, each.text, dict(each.attrib)) for each in etree.fromstring(returned["jsdl"]).iter()] == [
        (each.tag, each.text, dict(each.attrib)) for each in etree.fromstring(document).iter()]
    again = probe("CreateActivity", document=returned["jsdl"])
    service.finish(again)
    assert service.output(again) == AWKWARD + "\n"


def test_a_fault_has_the_lines_of_the_document_as_it_was_given(probe):
    before = '\ufeff<?xml version="1.0" encoding="utf-8"?>\n<!-- <a> \u00e9\n-->\n'
    document = before + job("true", resources=exact("TotalCPUCount", 2.5)) + "<!-- </b> -->\n"
    refused = probe.error("CreateActivity", document=document)
    problem, = refused["fault"]["problems"]
    assert (kind(refused), problem["element"], problem["line"]) == ("InvalidRequestMessage", "TotalCPUCount", 14)
    assert kind(probe.error("CreateActivity", document=job("true", extensions='<a xmlns="urn:a"/>'))) == (
        "UnsupportedFeature")


def test_markup_inside_a_value_is_not_taken_for_a_tag(probe):
    tricky = '<p:Environment name="A" xmlns:u="urn:/>"><![CDATA[</JobDefinition>]]></p:Environment>'
    assert "</JobDefinition>" in probe("Translate", document=job("true", posix=tricky))["Text"]


@pytest.mark.parametrize("document", [
    "", "words", "<a>", "<a></a></a>", '<a b="></a>', "<a/><b/>", "<a/>words", "<a/><!--", "<!DOCTYPE a><a/>",
    job("true") + "</bes:ActivityDocument><bes:ActivityDocument>", job("true").encode("utf-16"),
    ('<?xml version="1.0" encoding="ISO-8859-1"?>' + job("\u00e9")).encode("latin-1"),
], ids=lambda document: repr(document[-24:]))
def test_what_is_not_one_element_in_utf8_is_not_sent(probe, nothing_is_made, document):
    assert probe.error("CreateActivity", document=document)["error"] == "ArgumentError"


def test_a_token_or_a_password_admits_the_caller(probe, service):
    assert probe("GetHealth", TOKEN="", USER="anyone", PASSWORD=service.token)["Stale"] is False
    assert kind(probe.error("GetHealth", TOKEN="wrong")) == "NotAuthorized"
