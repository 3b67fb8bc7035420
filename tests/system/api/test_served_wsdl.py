"""A client generated from a served WSDL and nothing else."""
import subprocess
from datetime import timedelta

import pytest
import zeep
from zeep.xsd import AnyObject

from api import generated_client
from harness.documents import POSIX, job, reservation
from harness.places import ROOT
from harness.soap import envelope, find, get, id_of, post
from harness.waiting import eventually


class Recorder:
    def __init__(self, proxy):
        self.proxy = proxy
        self.called = set()

    def __getattr__(self, operation):
        self.called.add(operation)
        return self.proxy[operation]


def substate(responses):
    [response] = responses
    assert response.Fault is None
    return response.ActivityStatus._value_1[0]


def listed(result):
    """zeep unwraps a response that has a single member."""
    return result if isinstance(result, list) else result.Response


def test_the_wsdl_needs_no_credentials_and_names_no_other_file(service):
    reply = get(service, "/?wsdl", credentials={})
    assert reply.status == 200 and reply.headers["Content-Type"].startswith("text/xml")
    assert reply.xml.xpath("//@schemaLocation | //@location") == [service.url]


def test_a_generated_client_calls_every_operation(start_service):
    service = start_service("[local]\ncpus = 1\n")
    wsdl = service.url + "?wsdl"
    client = generated_client.load(wsdl, service.token, allowed=lambda url: url == wsdl)
    call = Recorder(client.service)
    posix = client.get_element(f"{{{POSIX}}}POSIXApplication")
    application = AnyObject(posix, posix(Executable="/bin/sleep", Argument=["600"]))
    sleep = {"JobDescription": {"Application": {"_value_1": [application]}}}

    def create():
        return call.CreateActivity(ActivityDocument={"JobDefinition": sleep}).ActivityIdentifier

    first = create()
    service.reaches(id_of(first.Address._value_1), "Running")
    second = create()
    assert substate(listed(call.HoldActivities([second]))) == "Held"
    assert substate(listed(call.ReleaseActivities([second]))) in ("Accepted", "Submitting", "Queued")
    assert substate(listed(call.SuspendActivities([first]))) == "Suspended"
    assert substate(listed(call.ResumeActivities([first]))) == "Running"
    assert substate(listed(call.GetActivityStatuses([first]))) == "Running"
    assert listed(call.GetActivityDocuments([first]))[0].JobDefinition.JobDescription.Application is not None

    explained = call.ExplainActivity(first)
    assert (explained.Diagnosis, explained.Stuck) == ("Healthy", False) and "running" in explained.Evidence[0]
    assert call.GetActivityEvents(first)[0].Text.startswith("Accepted") and call.GetHealth().Mode == "report"
    assert "not Rerunnable" in listed(call.YieldActivities([first], For=second, Grace=5))[0].Fault.faultstring
    eventually(lambda: call.GetJobInfo(State=["Pending"]).JobInfo[0].Diagnosis == "WaitingForSlots")

    assert [host.CpuCount for host in call.GetHostInfo().HostInfo] == [1]
    assert [each.ActivityID for each in call.GetJobInfo(State=["Running"]).JobInfo] == [id_of(first.Address._value_1)]
    assert [queue.IsDefault for queue in call.GetQueueInfo().QueueInfo] == [True]
    translation = call.Translate(JobDefinition=sleep)
    assert translation.Backend == "local" and "/bin/sleep" in translation.Text

    assert [each.Terminated for each in listed(call.TerminateActivities([second, first]))] == [True, True]
    assert [substate([each]) for each in listed(call.WaitForActivities([first, second], Timeout=50))] == ["Ended"] * 2

    assert [each.Outcome for each in call.GetUsage().Usage] == ["Cancelled"] * 2
    assert call.GetJobInfo().JobInfo[0].RequestedCpus == 1
    again = call.RerunActivity(first, Failed=True)
    assert call.GetJobInfo(Name=[id_of(again.Address._value_1)]).JobInfo[0].RerunOf == id_of(first.Address._value_1)
    call.TerminateActivities([again])
    call.WaitForActivities([again], Timeout=50)  # until it has gone, it holds the only slot
    assert substate(listed(call.DeleteActivities([first]))) == "Ended"

    granted = call.CreateReservation(generated_client.definition(client, reservation(1, duration=600, name="mine")))
    assert [each.Label for each in call.GetReservationInfo().ReservationInfo] == ["mine"]
    longer = call.ChangeReservation(granted.ReservationName, Duration=timedelta(hours=1), Users={"Name": ["nobody"]})
    assert (longer.EndTime - longer.StartTime, longer.Users) == (timedelta(hours=1), ["nobody"])
    room = call.GetAvailability(generated_client.definition(client, reservation(1, duration=600)))
    assert room.Windows[0].StartTime == longer.EndTime == call.EstimateStart(sleep).EstStartTime
    assert call.CancelReservation(granted.ReservationName).State == "Cancelled"

    call.StopAcceptingNewActivities()
    assert call.GetFactoryAttributesDocument().FactoryResourceAttributesDocument.IsAcceptingNewActivities is False
    call.StartAcceptingNewActivities()
    assert call.GetFactoryAttributesDocument().FactoryResourceAttributesDocument.IsAcceptingNewActivities is True

    assert call.called == {operation for operation, _ in client.service}
    assert len(call.called) == 29


def test_a_client_generated_before_job_info_had_a_diagnosis_is_sent_none(service):
    service.finish(service.submit(job("/no/such/program")))
    for request in ("<info:GetJobInfo/>", "<info:GetJobInfo><info:Limit>9</info:Limit></info:GetJobInfo>"):
        for action, expected in (("GetDiagnosedJobInfo", ["MissingProgram"]), ("GetJobInfo", [])):
            reply = post(service, envelope(request), headers={"SOAPAction": f'"urn:gridgate:info:1:{action}"'})
            assert find(reply.result, "info:JobInfo/info:Diagnosis/text()") == expected


def test_a_client_generated_from_the_released_wsdl_reads_jobs_that_have_newer_members(service, tmp_path):
    released = subprocess.run(["git", "-C", ROOT, "archive", "6d4087e", "wsdl"], capture_output=True)
    if released.returncode != 0:
        pytest.skip("this is no clone with the project's history")
    subprocess.run(["tar", "-xC", tmp_path], input=released.stdout, check=True)
    client = generated_client.load(tmp_path / "wsdl/gridgate.wsdl", service.token,
                                   allowed=lambda url: url.startswith(str(tmp_path)))
    call = client.create_service("{urn:gridgate:service:1}GridgateBinding", service.url)
    activity = service.submit(job("/no/such/program", extensions='<x:Label name="run">7</x:Label>'))
    assert service.finish(activity)["Labels"] == {"run": "7"}
    for paging in ({}, {"Limit": 9}):
        assert [each.Diagnosis for each in call.GetJobInfo(Name=[activity], **paging).JobInfo] == ["MissingProgram"]
    assert call.GetHostInfo().HostInfo[0].CpuCount == 16


def test_the_typed_wsdl_names_outcomes_and_faults(service):
    wsdl = service.url + "typed?wsdl"
    client = zeep.Client(wsdl, transport=zeep.Transport(), wsse=zeep.wsse.UsernameToken("anyone", service.token))
    client.transport.session.trust_env = False
    posix = client.get_element(f"{{{POSIX}}}POSIXApplication")
    application = {"_value_1": [AnyObject(posix, posix(Executable="/bin/false"))]}
    document = {"JobDefinition": {"JobDescription": {"Application": application}}, "IdempotentActivityID": "typed"}
    activity, again = (client.service.CreateActivity(document).ActivityIdentifier for _ in range(2))
    assert activity.Address == again.Address
    client.service.WaitForActivities([activity], Timeout=50)

    known, unknown = client.service.GetActivityStatuses([activity, {"Address": "none"}])
    status = known.ActivityStatus
    assert (status.state, status.SubState, status.Outcome, status.ExitCode) == ("Failed", "Ended", "Failed", 1)
    assert unknown.Fault.code == "UnknownActivity"
    assert "none" in unknown.Fault.detail.UnknownActivityIdentifierFault.Message
    [ended] = client.service.TerminateActivities([activity])
    assert ended.Fault.code == "WrongState" and ended.Fault.detail.UnknownActivityIdentifierFault is None
    assert ended.Fault.detail.CantApplyOperationToCurrentStateFault.ActivityStatus.Outcome == "Failed"

    attributes = client.service.GetFactoryAttributesDocument({"ActivityReferences": False, "ContainedResources": True})
    assert (attributes.Capabilities.Backend, attributes.ActivityReference) == ("local", [])
    with pytest.raises(zeep.exceptions.Fault) as whole:
        client.service.ExplainActivity({"Address": "none"})
    assert client.wsdl.types.deserialize(whole.value.detail[0]).Message.startswith("there is no activity")
