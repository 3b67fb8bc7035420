import re

import pytest

from harness.documents import job, script
from harness.feeds import select, usage, usage_records
from harness.soap import get
from harness.sweeps import numbered
from harness.waiting import eventually

BURN = "while [ $(cut -d ' ' -f 14 /proc/$$/stat) -lt 110 ]; do i=0; while [ $((i += 1)) -lt 9999 ]; do :; done; done"


def of(project):
    return f"<JobName>a &lt;b&gt;</JobName><JobProject>{project}</JobProject>"


def test_cpu_time_used_is_kept_apart_from_time_allocated_and_outlives_the_job(start_service):
    service = start_service('retention = "1s"\n[local]\ncpus = 8')
    idle = service.submit(job("sleep", "2", identification=of("rest")), "--cpus", "4", "--memory", "1G")
    service.submit(script(BURN, identification=of("work")))
    eventually(lambda: service.list("jobs") == [])
    service.crash()

    rest, work = usage(service.start(), "--since", "1d", "--by", "project")
    assert (rest["Name"], rest["CpuTime"]) == ("rest", 0) and rest["AllocatedCpuTime"] == 4 * rest["WallTime"] >= 8
    assert work["CpuTime"] >= 1
    assert re.search(r"^\S+ +2 +0\.\d\d", service.run("usage", "--since", "1d", "--by", "user").stdout, re.MULTILINE)

    record, = select(usage_records(service), f"*[u:JobIdentity/u:GlobalJobId = '{idle}']")
    assert [select(record, f"string(u:{name})") for name in
            ("JobName", "ProjectName", "Processors", "Memory", "CpuDuration", "TimeDuration")] == [
        "a <b>", "rest", "4", str(2**30), "PT0S", f"PT{rest['AllocatedCpuTime']}S"]


def test_each_member_has_one_record_however_many_pages_they_take(start_service, gate):
    service = start_service("limits.max_submitted = 1")
    gate.enter(service)
    sweep = service.submit(numbered(job("true"), 2100))
    service.run("cancel", sweep)
    records = usage(service)
    assert len({record["ActivityID"] for record in records}) == len(records) == 2100
    assert records[0].items() >= {"Outcome": "Cancelled", "WallTime": 0}.items() and "CpuTime" not in records[0]

    end = records[0]["EndTime"]
    assert len(usage(service, "--since", end)) == 2100 and usage(service, "--since", "2001-01-01", "--until", end) == []
    assert len(usage_records(service, "--until", end)) == 0
    assert len(get(service, f"/v1/usage?since={end}").json["Usage"]) == 2000


def test_times_that_a_job_forges_stay_within_its_life(service):
    for year in (2001, 9999):
        service.finish(service.submit(script(f"echo {year}-01-01T00:00:00Z >../control/started")))
    records = usage(service)
    assert len(records) == 2 and all(each["SubmissionTime"] <= each["StartTime"] <= each["EndTime"] for each in records)


@pytest.mark.parametrize("flags, cause", [
    ("--since 03/04/2031", "give a date"), ("--since 2031-03-04T10:00:00", "with its zone"),
    ("--since 2031-02-30", "give a date"), ("--since 1d --until 2d", "later than"),
    ("--since 1d --by queue", "project")])
def test_a_doubtful_request_is_refused(service, flags, cause):
    assert cause in service.refusal("usage", *flags.split())
