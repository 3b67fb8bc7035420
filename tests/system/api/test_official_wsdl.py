"""A client generated from OGF's own WSDL."""
import pytest
from zeep.exceptions import Fault

from api import generated_client
from harness.documents import job, script
from harness.places import REFERENCE, needs_reference
from harness.soap import find, id_of, name_of
from harness.waiting import eventually

pytestmark = needs_reference


class Port:
    def __init__(self, service, wsdl="bes-factory.wsdl", token=None):
        self.client = generated_client.load(REFERENCE / "standards/wsdl" / wsdl, token or service.token,
                                            allowed=lambda url: url.startswith(str(REFERENCE)))
        [binding] = self.client.wsdl.bindings
        self.call = self.client.create_service(binding, service.url)

    def create(self, document):
        definition = generated_client.definition(self.client, document)
        return self.call.CreateActivity(ActivityDocument={"JobDefinition": definition}).ActivityIdentifier

    def status(self, activity):
        return self.call.GetActivityStatuses(ActivityIdentifier=[activity]).Response[0].ActivityStatus

    def reaches(self, activity, state):
        eventually(lambda: self.status(activity).state == state)
        return {name_of(child): child.text for child in self.status(activity)._value_1}

    def attributes(self):
        return self.call.GetFactoryAttributesDocument().FactoryResourceAttributesDocument


def address_of(reference):
    return reference.Address._value_1


def detail_of(action):
    with pytest.raises(Fault) as raised:
        action()
    return name_of(raised.value.detail[0])


@pytest.fixture(scope="module")
def factory(service):
    return Port(service)


def test_a_job_is_created_and_polled_to_its_end(service, factory):
    activity = factory.create(job("/bin/echo", "hello"))
    assert factory.reaches(activity, "Finished") == {"SubState": "Ended", "Outcome": "Succeeded", "ExitCode": "0"}
    assert service.output(id_of(address_of(activity))) == "hello\n"


def test_a_failed_job_has_its_exit_code_in_the_status(factory):
    assert factory.reaches(factory.create(script("exit 7")), "Failed")["ExitCode"] == "7"


def test_a_running_job_is_terminated(factory):
    activity = factory.create(job("/bin/sleep", "600"))
    factory.reaches(activity, "Running")
    [answer] = factory.call.TerminateActivities(ActivityIdentifier=[activity]).Response
    assert answer.Terminated is True and answer.Fault is None
    assert factory.reaches(activity, "Cancelled")["Outcome"] == "Cancelled"


def test_the_document_is_read_back(factory):
    activity = factory.create(job("/bin/true", "first", identification="<JobName>again</JobName>"))
    [answer] = factory.call.GetActivityDocuments(ActivityIdentifier=[activity]).Response
    description = answer.JobDefinition.JobDescription
    assert description.JobIdentification.JobName == "again"
    assert find(description.Application._value_1[0], "posix:Argument/text()") == ["first"]


@pytest.mark.parametrize("operation", ["GetActivityStatuses", "GetActivityDocuments", "TerminateActivities"])
def test_an_unknown_activity_gets_a_fault_of_its_own(service, factory, operation):
    [answer] = factory.call[operation](ActivityIdentifier=[{"Address": service.url + "activities/absent"}]).Response
    assert "absent" in answer.Fault.faultstring
    assert type(answer.Fault.detail._value_1[0]).__name__ == "UnknownActivityIdentifierFaultType"


def test_the_factory_describes_itself(service, factory):
    address = address_of(factory.create(job("/bin/true")))
    attributes = factory.attributes()
    assert attributes.IsAcceptingNewActivities is True
    assert address in map(address_of, attributes.ActivityReference)
    assert attributes.TotalNumberOfActivities == len(attributes.ActivityReference)
    [host] = attributes.ContainedResource
    assert (host.ResourceName, host.CPUCount) == (service.list("hosts")[0]["HostName"], 16)
    assert "urn:gridgate:ardl:1" in attributes.BESExtension


def test_faults_have_the_standard_details(service, factory):
    assert detail_of(Port(service, token="wrong").attributes) == "NotAuthorizedFault"
    assert detail_of(lambda: factory.create(job(""))) == "InvalidRequestMessageFault"
    foreign = job("/bin/true", extensions='<Gpu xmlns="urn:example">1</Gpu>')
    assert detail_of(lambda: factory.create(foreign)) == "UnsupportedFeatureFault"


def test_management_closes_and_opens_the_factory(service, factory):
    management = Port(service, "bes-management.wsdl")
    management.call.StopAcceptingNewActivities()
    try:
        assert factory.attributes().IsAcceptingNewActivities is False
        assert detail_of(lambda: factory.create(job("/bin/true"))) == "NotAcceptingNewActivitiesFault"
    finally:
        management.call.StartAcceptingNewActivities()
    assert factory.reaches(factory.create(job("/bin/true")), "Finished")["ExitCode"] == "0"
