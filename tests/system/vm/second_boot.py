"""The same machine, after it was shut down."""
from machine import LEFT_WAITING, ONE, unit


def test_the_service_starts_at_boot_and_runs_the_job_that_waited():
    assert (unit("ActiveState"), unit("NRestarts")) == ("active", "0")
    job = LEFT_WAITING.read_text()
    ONE.run(f"release {job}")
    assert ONE.outcome(job) == "Succeeded" and ONE.run(f"output {job}") == "after the boot"
