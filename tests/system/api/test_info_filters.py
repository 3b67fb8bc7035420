"""The four Info documents, and their filters, by each way of asking."""
import json
from urllib.parse import urlencode

import pytest
from lxml import etree

from client.conftest import service_kind  # noqa: F401
from harness.documents import job, reservation, text
from harness.places import ACCOUNT, ROOT
from harness.soap import call, find, get, name_of, schema
from harness.waiting import eventually

CONFIG = 'queues = ["short", "long"]\ndefault_queue = "short"\n'
RECORDS = {"hosts": ("HostInfo", "State"), "jobs": ("JobInfo", "JobName"), "queues": ("QueueInfo", "QueueName"),
           "reservations": ("ReservationInfo", "Label")}
ME = ACCOUNT.pw_name


@pytest.fixture(scope="module", autouse=True)
def population(service):
    service.finish(service.submit(job("/bin/true"), "--name", "good"))
    service.finish(service.submit(job("/bin/false"), "--name", "bad & żółw", "--queue", "long"))
    service.reaches(service.submit(job("/bin/sleep", "600"), "--name", "busy"), "Running")
    service.reserve(reservation(1, duration=3600, name="now"))
    service.reserve(reservation(1, "2131-03-04T10:00:00Z", duration=60, name="later"))
    service.run("unreserve", service.reserve(reservation(1, duration=60, name="dropped")))
    eventually(lambda: service.list("hosts")[0]["UsedCpuCount"] == 1)


def ask_in_soap(service, kind, filters=()):
    operation = f"info:Get{RECORDS[kind][0]}"
    elements = "".join(f"<info:{name}>{text(value)}</info:{name}>" for name, value in filters)
    return call(service, f"<{operation}>{elements}</{operation}>")


def ask_v1(service, kind, filters=()):
    return get(service, f"/v1/{kind}?" + urlencode([(name.lower(), value) for name, value in filters]))


@pytest.mark.parametrize("kind, filters, expected", [
    ("jobs", [], ["good", "bad & żółw", "busy"]),
    ("jobs", [("Name", "good"), ("Name", "bad & żółw")], ["good", "bad & żółw"]),
    ("jobs", [("Name", "absent")], []),
    ("jobs", [("State", "Done")], ["good", "bad & żółw"]),
    ("jobs", [("State", "running"), ("State", "Failed")], ["bad & żółw", "busy"]),
    ("jobs", [("Queue", "long")], ["bad & żółw"]),
    ("jobs", [("Owner", ME), ("State", "Done"), ("Queue", "short")], ["good"]),
    ("jobs", [("Owner", "stranger")], []),
    ("hosts", [("State", "up"), ("Queue", "long")], ["up"]),
    ("hosts", [("State", "partial")], ["up"]),
    ("hosts", [("State", "down")], []),
    ("hosts", [("Name", "absent")], []),
    ("queues", [], ["short", "long"]),
    ("queues", [("Name", "long")], ["long"]),
    ("queues", [("State", "disabled")], []),
    ("reservations", [], ["now", "later"]),
    ("reservations", [("State", "Waiting")], ["later"]),
    ("reservations", [("State", "Cancelled")], ["dropped"]),
    ("reservations", [("Name", "dropped"), ("Owner", ME)], ["dropped"]),
    ("reservations", [("Owner", "stranger")], []),
], ids=str)
def test_filters_choose_the_same_records_everywhere(service, kind, filters, expected):
    record, member = RECORDS[kind]
    flags = [word for name, value in filters for word in (f"--{name.lower()}", value)]
    assert sorted(find(ask_in_soap(service, kind, filters).result, f"*/info:{member}/text()")) == sorted(expected)
    assert sorted(each[member] for each in ask_v1(service, kind, filters).json[record]) == sorted(expected)
    assert sorted(each[member] for each in service.list(kind, *flags)) == sorted(expected)


@pytest.mark.parametrize("kind, name, value, cause", [
    ("jobs", "State", "Sleepy", "Pending, Running"),
    ("hosts", "State", "Running", "up, down"),
    ("hosts", "Owner", ME, "not a filter for hosts"),
    ("reservations", "Queue", "long", "not a filter for reservations"),
    ("jobs", "Colour", "red", "olour"),
])
def test_a_bad_filter_is_refused(service, kind, name, value, cause):
    assert cause in ask_in_soap(service, kind, [(name, value)]).fault("bes:InvalidRequestMessageFault")
    reply = ask_v1(service, kind, [(name, value)])
    assert reply.status == 400 and cause in reply.json["Error"]


@pytest.mark.parametrize("kind", RECORDS)
def test_the_clients_json_is_that_of_v1(service, kind):
    # Loads and timestamps move on, so the two must be read from one snapshot.
    eventually(lambda: json.loads(service.run(kind, "--json").stdout) == get(service, f"/v1/{kind}").json)
    reply = get(service, f"/v1/{kind}")
    assert reply.headers["Content-Type"].startswith("application/json")
    assert list(reply.json) == ["Timestamp", "Stale", RECORDS[kind][0]] and reply.json["Stale"] is False


@pytest.mark.parametrize("kind", RECORDS)
def test_the_clients_xml_is_valid_and_has_the_members_of_the_json(service, kind):
    eventually(lambda: "CpuUtilization" in service.list("hosts")[0])  # a rate needs two readings
    document = etree.fromstring(service.run(kind, "--xml").stdout.encode())
    schema(ROOT / "wsdl/messages.xsd").assertValid(document)
    member = RECORDS[kind][1]
    assert find(document, f"*/info:{member}/text()") == [each[member] for each in service.list(kind)]
    assert {name_of(each) for each in document[2]} == set(service.list(kind)[0])


def test_json_has_numbers_and_arrays_and_leaves_out_the_unknown(service):
    [host], [busy] = service.list("hosts"), service.list("jobs", "--name", "busy")
    assert (host["CpuCount"], host["Jobs"], host["Queues"]) == (16, [busy["JobID"]], ["short", "long"])
    assert busy["ExecutionHosts"] == [host["HostName"]]
    assert not {"EndTime", "ExitCode", "Outcome", "ReservationID"} & set(busy)
    [later] = service.list("reservations", "--name", "later")
    assert later["Resources"] == [{"HostName": host["HostName"], "Slots": 1}]
    assert (later["StartTime"], later["EndTime"]) == ("2131-03-04T10:00:00Z", "2131-03-04T10:01:00Z")
