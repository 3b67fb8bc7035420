"""A job that is to start at a set time is promised only what Slurm will do."""
from harness.documents import job
from harness.records import stamp, tomorrow
from harness.waiting import eventually


def test_jobs_that_cannot_share_the_memory_of_a_host_are_booked_on_different_ones(service):
    for _ in range(2):
        service.submit(job("true"), "--start", stamp(tomorrow()), "--time", "10m", "--memory", "3G")
    assert sorted(each["Resources"][0]["HostName"] for each in service.list("reservations")) == ["n1", "n2"]
    assert "was refused" in service.refusal(
        "submit", "--start", stamp(tomorrow()), "--time", "10m", "--memory", "3G", "--", "true")


def test_nothing_is_booked_for_a_job_that_is_too_long_for_its_queue(service):
    eventually(lambda: service.run("queues", check=False).returncode == 0)  # the limit is not known until then
    assert "more than the 10m that queue short allows" in service.refusal(
        "submit", "--start", stamp(tomorrow()), "--time", "30m", "--queue", "short", "--", "true")
