"""GetJobInfo by pages, and by what has changed."""
import json

import pytest

from harness import soap
from harness.documents import job
from harness.waiting import eventually


def page(service, limit=None, since=None):
    request = "" if limit is None else f"<info:Limit>{limit}</info:Limit>"
    request += "" if since is None else f"<info:ChangedSince>{since}</info:ChangedSince>"
    return soap.call(service, f"<info:GetJobInfo>{request}</info:GetJobInfo>")


def texts(reply, path):
    return [each.text for each in soap.find(reply.result, path)]


def test_pages_cover_each_job_once_and_the_last_cursor_holds_across_a_crash(start_service):
    service = start_service()
    activities = [service.submit(job("true")) for _ in range(5)]
    service.run("wait", *activities)

    seen, sizes, cursor, more = [], [], None, ["true"]
    while more == ["true"]:
        reply = page(service, 2, cursor)
        seen += texts(reply, "info:JobInfo/info:ActivityID")
        sizes.append(len(seen))
        (cursor,), more = texts(reply, "info:Cursor"), texts(reply, "info:More")
    assert sorted(seen) == sorted(activities) and sizes == [2, 4, 5]

    later = service.submit(job("true"))
    service.crash()
    service.start()
    assert texts(page(service, since=cursor), "info:JobInfo/info:ActivityID") == [later]


def test_a_job_that_retention_removes_is_reported_on_every_route(start_service):
    service = start_service('retention = "1s"')
    cursor = json.loads(service.run("jobs", "--json", "--changed-since", "").stdout)["Cursor"]
    activity = service.submit(job("true"))
    eventually(lambda: not soap.activities(service))
    service.stop()
    service.start()

    assert texts(page(service, since=cursor), "info:Removed/info:ActivityID") == [activity]
    for reply in (soap.get(service, f"/v1/jobs?ChangedSince={cursor}").json,
                  json.loads(service.run("jobs", "--json", "--changed-since", cursor).stdout)):
        assert (reply["JobInfo"], reply["Removed"], reply["More"]) == ([], [{"ActivityID": activity}], False)


def test_a_request_without_paging_gets_no_members_that_it_does_not_know(start_service):
    assert [soap.name_of(each) for each in page(start_service()).result] == ["Timestamp", "Stale"]


@pytest.mark.parametrize("limit, since, words", [(0, None, "must be 1 or more"), ("many", None, "must be a"),
                                                 (None, "2031-03-04T10:00:00Z", "is not a Cursor")])
def test_bad_paging_is_refused(start_service, limit, since, words):
    service = start_service()
    assert words in page(service, limit, since).fault("bes:InvalidRequestMessageFault")
    reply = soap.get(service, f"/v1/jobs?changedsince={since}" if since else f"/v1/jobs?limit={limit}")
    assert reply.status == 400 and words in reply.json["Error"]
