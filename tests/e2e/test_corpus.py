"""Requests and documents that other projects wrote."""
import re

import pytest
from lxml import etree

from harness.places import REFERENCE, ROOT, needs_reference
from harness.soap import DRAFT, bearer, find, id_of, name_of, one, post, schema
from harness.waiting import eventually

pytestmark = needs_reference

REQUESTS = REFERENCE / "corpus/bes"
DOCUMENTS = sorted((REFERENCE / "corpus/jsdl").glob("*.jsdl"))
SPMD = b"http://schemas.ogf.org/jsdl/2007/02/jsdl-spmd"
REFUSED = {
    "jaxws.CreateActivity.xml": ("bes:InvalidRequestMessageFault", "names no program"),
    "node-soap.CreateActivity.xml": ("bes:InvalidRequestMessageFault", "names no program"),
    "axis-signed.CreateActivity.xml": ("bes:NotAuthorizedFault", "signed message"),
}


def requests(operation):
    return sorted(path.name for path in REQUESTS.glob(f"*.{operation}.xml") if path.name not in REFUSED)


def replay(service, name, address="", path="/"):
    message = (REQUESTS / name).read_text().replace("example-password", service.token)
    message = re.sub(r"(:Address[^>]*>)https://bes.invalid/", rf"\g<1>{address}", message)
    return post(service, message, path, credentials={} if service.token in message else bearer(service.token))


def is_valid(path, xsd):
    try:
        return schema(xsd).validate(etree.parse(str(path)))
    except etree.XMLSyntaxError:
        return False


def official_verdict(path):
    return is_valid(path, REFERENCE / "standards/all-jsdl.xsd")


@pytest.mark.parametrize("name", requests("CreateActivity"))
def test_a_recorded_request_creates_a_job_that_starts(service, name):
    activity = id_of(replay(service, name).address)
    eventually(lambda: service.status(activity)["ActivityState"] != "Pending")
    assert service.status(activity)["ActivityState"] in ("Running", "Finished")


@pytest.mark.parametrize("name", REFUSED)
def test_a_recorded_request_that_cannot_run_is_told_why(service, nothing_is_made, name):
    kind, cause = REFUSED[name]
    assert cause in replay(service, name).fault(kind)


@pytest.mark.parametrize("name", requests("GetActivityStatuses"))
def test_a_recorded_request_gets_the_status(service, running, name):
    assert one(replay(service, name, running).result, "*/bes:ActivityStatus/@state") == "Running"


@pytest.mark.parametrize("name", requests("GetActivityDocuments"))
def test_a_recorded_request_gets_the_document(service, running, name):
    assert one(replay(service, name, running).result, "*/bes:JobDefinition//posix:Executable").text == "/bin/sleep"


@pytest.mark.parametrize("name", requests("TerminateActivities"))
def test_a_recorded_request_terminates_the_job(service, running, name):
    path, answer = (DRAFT, "Cancelled") if name.startswith("bespp") else ("/", "Terminated")
    assert find(replay(service, name, running, path).result, f"*/bes:{answer}/text()") == ["true"]
    assert service.finish(id_of(running))["Outcome"] == "Cancelled"


@pytest.mark.parametrize("name", requests("GetFactoryAttributesDocument"))
def test_a_recorded_request_gets_the_attributes(service, name):
    assert [name_of(each) for each in replay(service, name).result] == ["FactoryResourceAttributesDocument"]


def test_our_schemas_give_the_official_verdicts():
    covered = [path for path in DOCUMENTS if SPMD not in path.read_bytes()]
    official = {path.name: official_verdict(path) for path in covered}
    assert set(official.values()) == {True, False}
    assert {path.name: is_valid(path, ROOT / "wsdl/documents.xsd") for path in covered} == official


@pytest.mark.parametrize("path", [path for path in DOCUMENTS if SPMD not in path.read_bytes()], ids=lambda p: p.stem)
def test_strict_validation_adds_complaints_only_where_the_schema_is_broken(run, path):
    document = path.read_text()
    plain, strict = (run("gridgate", "validate", *flags, "-", input=document) for flags in ([], ["--strict"]))
    if official_verdict(path):
        assert (strict.returncode, strict.stderr) == (plain.returncode, plain.stderr)
    else:
        assert strict.returncode == 1 and re.match(r"standard input:\d+: ", strict.stderr)
        assert strict.stderr != plain.stderr or "malformed XML" in strict.stderr
