import re

from harness.documents import job
from harness.feeds import entity, glue2, metrics, promtool, select
from harness.health import impatient
from harness.places import ROOT
from harness.soap import about, call, get
from harness.waiting import eventually

UPLOAD = "<DataStaging><FileName>a</FileName><CreationFlag>overwrite</CreationFlag><Source/></DataStaging>"


def test_jobs_from_gridgate_and_from_outside_are_counted_apart(slurm, service_with, gate):
    service = service_with(impatient("TooMuchTime") + "limits.max_submitted = 2")
    slurm.sbatch("--nodelist=n1")
    slurm.sbatch("--hold")
    gate.enter(service, resources="<CandidateHosts><HostName>n1</HostName></CandidateHosts>")
    service.reaches(service.submit(job("true"), "--queue", "short", "--time", "1h"), "Queued")
    service.submit(job("true"))
    service.submit(job("true", extensions=UPLOAD))
    slurm.set_node("n2", "DRAIN")
    try:
        eventually(lambda: service.list("hosts", "--state", "offline") and service.list("hosts", "--state", "full")
                   and get(service, "/v1/health").json["Stuck"])
        call(service, about("mgmt:StopAcceptingNewActivities"))
        document, samples = glue2(service), metrics(service)
    finally:
        slurm.set_node("n2", "RESUME")

    assert entity(document, "ComputingShare", "batch").items() >= {
        "TotalJobs": "5", "RunningJobs": "2", "LocalRunningJobs": "1", "WaitingJobs": "1", "LocalWaitingJobs": "1",
        "StagingJobs": "1", "PreLRMSWaitingJobs": "1", "FreeSlots": "0"}.items()
    assert entity(document, "ComputingShare", "short").items() >= {"MaxWallTime": "600", "WaitingJobs": "1"}.items()
    assert entity(document, "ComputingService").items() >= {"TotalJobs": "4", "RunningJobs": "1"}.items()
    assert entity(document, "ComputingEndpoint").items() >= {"URL": service.url, "ServingState": "draining"}.items()
    assert entity(document, "ExecutionEnvironment").items() >= {
        "TotalInstances": "2", "UsedInstances": "1", "UnavailableInstances": "1", "MainMemorySize": "4294"}.items()
    assert select(document, "g:ComputingManager/g:ProductName/text()") == ["slurm"]

    assert samples.items() >= {
        'hosts{state="offline"}': 1, 'slots{state="up"}': 2, 'memory_bytes{state="up"}': 4 * 2**30, "accepting": 0,
        'jobs{queue="batch",state="running"}': 2, 'jobs{queue="batch",state="unsubmitted"}': 1,
        'stuck_jobs{diagnosis="TooMuchTime"}': 1, 'scheduler_command_duration_seconds_count{command="sbatch"}': 2,
        'request_duration_seconds_bucket{operation="CreateActivity",le="+Inf"}': 4}.items()
    assert 'snapshot_age_seconds{list="jobs"}' in samples

    rules = (ROOT / "etc/prometheus/alerts.yml").read_text()
    absent = set(re.findall(r"gridgate_(\w+)", rules)) - {series.partition("{")[0] for series in samples}
    # This service has no TLS, pools or APEL. Site mode's tests look for these.
    assert absent == {*(f"{each}_timestamp_seconds" for each in ("certificate_expiry", "ca_expiry", "crl_expiry",
                                                                 "apel_written")),
                      "pool_accounts", "pool_free_accounts"}


def test_metrics_tell_of_a_scheduler_that_has_never_answered(start_service, folder):
    service = start_service(f'backend = "slurm"\nbin_dir = "{folder}"', {"PATH": str(folder)})
    samples = metrics(service)
    assert samples['snapshot_stale{list="hosts"}'] == 1 and 'hosts{state="up"}' not in samples
    assert get(service, "/glue2").status == 503


def test_the_alerts_pass_their_own_tests():
    promtool("test", "rules", ROOT / "etc/prometheus/alerts_test.yml")
