"""The finer points of OGSA-BES, in both dialects."""
from urllib.parse import urlsplit

import pytest

from harness.documents import JSDL, job, reservation
from harness.soap import (DRAFT, NAMESPACES, about, activities, call, create, create_activity, create_reservation,
                          find, id_of, name_of, one)

ATTRIBUTES = "<bes:GetFactoryAttributesDocument/>"


@pytest.fixture(scope="module")
def finished(service):
    address = create(service, job("/bin/true"))
    service.finish(id_of(address))
    return address


def details(responses):
    return [[name_of(detail) for detail in find(each, "*[local-name() = 'Fault']/detail/*")] for each in responses]


@pytest.mark.parametrize("operation", ["bes:GetActivityStatuses", "bes:GetActivityDocuments", "ctl:WaitForActivities"])
def test_each_identifier_is_answered_in_order(service, finished, operation):
    addresses = [finished, service.url + "activities/absent", finished, service.url]
    responses = call(service, about(operation, *addresses)).result
    assert find(responses, "*/*/wsa:Address/text()") == addresses
    assert details(responses) == [[], ["UnknownActivityIdentifierFault"]] * 2


def test_terminate_says_of_each_activity_whether_it_did(service, finished, running):
    responses = call(service, about("bes:TerminateActivities", "urn:absent", running, finished)).result
    assert find(responses, "*/bes:Terminated/text()") == ["false", "true", "false"]
    assert details(responses) == [["UnknownActivityIdentifierFault"], [], ["CantApplyOperationToCurrentStateFault"]]
    assert one(responses[2], "bes:Fault/detail/*/bes:ActivityStatus/@state") == "Finished"


@pytest.mark.parametrize("verb", ["Hold", "Release", "Suspend", "Resume"])
def test_control_operations_answer_per_identifier(service, finished, verb):
    responses = call(service, about(f"ctl:{verb}Activities", finished, "urn:absent")).result
    assert details(responses) == [["CantApplyOperationToCurrentStateFault"], ["UnknownActivityIdentifierFault"]]


def test_no_identifiers_get_no_answers(service):
    assert len(call(service, about("bes:GetActivityStatuses")).result) == 0


def test_a_wait_that_times_out_gives_the_status(service, running):
    result = call(service, about("ctl:WaitForActivities", running, more="<ctl:Timeout>0</ctl:Timeout>")).result
    assert one(result, "*/bes:ActivityStatus/@state") == "Running"


def test_the_end_of_the_address_alone_identifies_an_activity(service, finished):
    result = call(service, about("bes:GetActivityStatuses", f"https://bes.invalid/x/{id_of(finished)}")).result
    assert one(result, "*/bes:ActivityStatus/@state") == "Finished"


def test_an_activitys_address_answers_soap(service, finished):
    assert finished.startswith(service.url)
    result = call(service, about("bes:GetActivityStatuses", finished), path=urlsplit(finished).path).result
    assert one(result, "*/bes:ActivityStatus/@state") == "Finished"


def test_the_draft_dialect_has_its_own_names(service, running):
    responses = call(service, about("bes:TerminateActivities", running, "urn:absent"), path=DRAFT).result
    assert find(responses, "*/bes:Cancelled/text()") == ["true", "false"]
    assert find(responses, "*/bes:Terminated") == []
    assert details(responses) == [[], ["InvalidActivityIdentifierFault"]]


def test_the_address_of_a_draft_activity_speaks_the_draft(service):
    address = create(service, job("/bin/true"), path=DRAFT)
    responses = call(service, about("bes:GetActivityStatuses", address, "urn:x"), path=urlsplit(address).path).result
    assert details(responses) == [[], ["InvalidActivityIdentifierFault"]]


@pytest.mark.parametrize("prefix", ["bp:", "bes:", ""])
@pytest.mark.parametrize("references, resources", [(True, False), (False, True), (False, False)])
def test_the_basic_filter_drops_lists_but_not_totals(service, finished, prefix, references, resources):
    basic_filter = (f"<{prefix}BasicFilter><{prefix}ActivityReferences>{references:d}</{prefix}ActivityReferences>"
                    f"<{prefix}ContainedResources>{resources:d}</{prefix}ContainedResources></{prefix}BasicFilter>")
    [document] = call(service, about("bes:GetFactoryAttributesDocument", more=basic_filter)).result
    total = len(activities(service))
    assert int(one(document, "bes:TotalNumberOfActivities").text) == total > 0
    assert one(document, "bes:TotalNumberOfContainedResources").text == "1"
    assert len(find(document, "bes:ActivityReference")) == total * references
    assert len(find(document, "bes:ContainedResource")) == resources


def test_a_stored_document_keeps_its_white_space(service):
    arguments = ["  leading", "trailing  ", "", " ", "two\nlines", "\ttab", "carriage\rreturn", "<&>", "zażółć"]
    result = call(service, about("bes:GetActivityDocuments", create(service, job("/bin/true", *arguments)))).result
    assert [each.text or "" for each in find(result, "*/bes:JobDefinition//posix:Argument")] == arguments


def test_a_stored_document_keeps_namespaces_declared_on_its_ancestors(service):
    document = """<jsdl:JobDefinition><jsdl:JobDescription><jsdl:Application><posix:POSIXApplication>
        <posix:Executable>/bin/true</posix:Executable><posix:Argument>outer:name</posix:Argument>
        </posix:POSIXApplication></jsdl:Application></jsdl:JobDescription></jsdl:JobDefinition>"""
    request = create_activity(document).replace("<bes:CreateActivity", '<bes:CreateActivity xmlns:outer="urn:outer"')
    result = call(service, about("bes:GetActivityDocuments", call(service, request).address)).result
    assert one(result, "*/bes:JobDefinition/jsdl:JobDescription//posix:Argument").nsmap["outer"] == "urn:outer"


def test_a_stored_document_may_use_the_replys_prefix_for_something_else(service):
    document = job("/bin/true").replace("<JobDefinition", f'<JobDefinition xmlns:bes="{JSDL}"')
    document = document.replace("JobDescription>", "bes:JobDescription>")
    result = call(service, about("bes:GetActivityDocuments", create(service, document))).result
    assert one(result, "*/bes:JobDefinition/jsdl:JobDescription//posix:Executable").text == "/bin/true"


def test_a_message_id_is_answered_with_relates_to_and_action(service):
    reply = call(service, ATTRIBUTES, "<wsa:MessageID>urn:example:1</wsa:MessageID>")
    assert one(reply.xml, "soap:Header/wsa:RelatesTo").text == "urn:example:1"
    assert one(reply.xml, "soap:Header/wsa:Action").text == (
        NAMESPACES["bes"] + "/BESFactoryPortType/GetFactoryAttributesDocumentResponse")


def test_a_fault_relates_to_the_message_too(service):
    reply = call(service, "<bes:CreateActivity/>", "<wsa:MessageID>urn:example:2</wsa:MessageID>")
    assert "ActivityDocument" in reply.fault("bes:InvalidRequestMessageFault")
    assert one(reply.xml, "soap:Header/wsa:RelatesTo").text == "urn:example:2"
    assert one(reply.xml, "soap:Header/wsa:Action").text == NAMESPACES["bes"] + "/BESFactoryPortType/Fault"


def test_the_body_chooses_the_operation_whatever_the_headers_say(service):
    reply = call(service, ATTRIBUTES, '<wsa:Action soap:mustUnderstand="1">urn:wrong</wsa:Action>',
                 headers={"SOAPAction": '"urn:wrong"'})
    assert name_of(reply.result) == "GetFactoryAttributesDocumentResponse"
    assert find(reply.xml, "//wsa:RelatesTo") == []


def test_an_unknown_header_is_refused_only_if_it_must_be_understood(service):
    header = '<t:Transaction xmlns:t="urn:example" soap:mustUnderstand="{}"/>'
    assert call(service, ATTRIBUTES, header.format(0)).status == 200
    reply = call(service, ATTRIBUTES, header.format(1))
    assert "Transaction" in reply.fault("bes:UnsupportedFeatureFault")
    assert one(reply.xml, "//faultcode").text == "soap:MustUnderstand"


@pytest.mark.parametrize("document, shown", [(job("/bin/echo", "dry-run"), "dry-run"),
                                             (reservation(2, "2131-03-04T10:00:00Z", duration=60), "2131-03-04")],
                         ids=["job", "reservation"])
def test_translate_is_a_dry_run(service, nothing_is_made, document, shown):
    assert shown in one(call(service, f"<ctl:Translate>{document}</ctl:Translate>").result, "ctl:Text").text


def test_a_reservation_in_use_is_cancelled_only_by_force(service):
    granted = call(service, create_reservation(reservation(1, "2131-03-04T10:00:00Z", duration=60))).result
    name = one(granted, "*/info:ReservationName").text
    activity = id_of(create(service, job("/bin/true", extensions=f"<x:Reservation>{name}</x:Reservation>")))
    cancel = f"<ardl:CancelReservation><ardl:ReservationID>{name}</ardl:ReservationID>{{}}</ardl:CancelReservation>"
    assert name in call(service, cancel.format("")).fault("ardl:ReservationInUseFault")
    assert one(call(service, cancel.format("<ardl:Force>true</ardl:Force>")).result, "*/info:State").text == "Cancelled"
    assert service.finish(activity)["Outcome"] == "Cancelled"


def test_management_holds_across_a_restart(start_service):
    service = start_service()
    call(service, "<mgmt:StopAcceptingNewActivities/>")
    service.crash()
    service.start()
    assert "accepting" in call(service, create_activity(job("/bin/true"))).fault("bes:NotAcceptingNewActivitiesFault")
    call(service, "<mgmt:StartAcceptingNewActivities/>")
    service.crash()
    service.start()
    assert service.finish(id_of(create(service, job("/bin/true"))))["Outcome"] == "Succeeded"
