"""What APEL is told, and the guide that sets a VO up on Slurm."""
import pwd
import shutil
import subprocess

import pytest
from dirq.QueueSimple import QueueSimple

from clusters.lifetimes import own_cluster
from harness.documents import job, script
from harness.feeds import metrics
from harness.guides import commands_under
from harness.places import ACCOUNT
from harness.rest import awaiting, ok, submit
from harness.waiting import PATIENCE, eventually
from site_mode.deployment import GRIDMAP, SERVICE, THREE
from slurm.probe import Slurm

APEL = {"site_name": "TEST-SITE", "apel.interval": "1s", "apel.records": "both", "benchmark.per_cpu": 12.5,
        "vos.alpha.members": ["/alpha/*"], "public_url": "https://gate.example.org:19000/"}


def records_in(message):
    heading, _, rest = message.partition("\n")
    return [{"Kind": heading, **dict(line.split(": ", 1) for line in record.splitlines())}
            for record in rest.split("%%\n")[:-1]]


def take_from(outgoing, taken):
    """Does what SSM does, with the library that it uses. Gives all the records so far."""
    queue = QueueSimple(str(outgoing))
    for name in queue:
        assert queue.lock(name)
        taken += records_in(queue.get(name).decode())
        queue.remove(name)
    queue.purge()
    return taken


def of_kind(records, word):
    return [each for each in records if word in each["Kind"]]


def test_a_site_has_the_metrics_that_its_alerts_need(new_site, folder):
    with_pool = GRIDMAP + '"/O=Grid/CN=Guest*" .gridgate-pool\n'
    site = new_site({**APEL, "apel.outgoing": str(folder)}, gridmap=with_pool).start()
    assert {series.partition("{")[0] for series in metrics(site.admin)} >= {
        "pool_accounts", "pool_free_accounts",
        *(f"{each}_timestamp_seconds" for each in ("certificate_expiry", "ca_expiry", "crl_expiry", "apel_written"))}


def test_a_sender_in_the_folders_group_can_take_the_messages(new_site, folder):
    shutil.chown(folder, SERVICE, pwd.getpwnam(THREE).pw_gid)
    folder.chmod(0o2770)
    site = new_site({**APEL, "apel.outgoing": str(folder), "vos.alpha.members": ["group:ISSUER,/beta"]}).start()
    member = site.bearer("someone", **{"wlcg.groups": ["/beta"]})
    member.finish(member.submit(job("true")))
    eventually(lambda: len(list(folder.glob("*/*"))) == 3)
    taken = subprocess.check_output(["runuser", "-u", THREE, "--", "sh", "-c", "cat */* && rm */*"], cwd=folder)
    assert b"VO: alpha\n" in taken and b"FQAN" not in taken


def test_each_job_that_ran_is_published_once_with_its_vo(new_site, pki, folder):
    site = new_site({**APEL, "apel.outgoing": str(folder)}).start()
    proxy = pki.voms_proxy(pki.user("100%% \u00e9"), "/alpha/sub/Role=NULL/Capability=NULL")
    member, taken, ran = site.caller(proxy), [], []
    ok(member, "POST", f"jobs/{submit(member, awaiting())}/cancel")
    for count in range(1, 4):
        ran.append(member.finish(member.submit(job("true")))["ActivityID"])
        site.crash()
        (folder / ".gridgate-draft-0123456789abcd").write_text("a draft that was never committed\nLocalJobId: 1\n%%\n")
        site.start()
        eventually(lambda: str(count) in [each["NumberOfJobs"] for each in of_kind(take_from(folder, taken), "sync")])
    jobs = of_kind(taken, "individual")
    assert [each["LocalJobId"] for each in taken if "LocalJobId" in each] == ran
    expected = {"Site": "TEST-SITE", "SubmitHost": "gate.example.org:19000", "VO": "alpha", "VOGroup": "/alpha/sub",
                "VORole": "Role=NULL", "GlobalUserName": r"/O=Grid/CN=100%\x25 \xC3\xA9",
                "ServiceLevelType": "HEPscore23", "ServiceLevel": "12.5"}
    assert jobs[0].items() >= {**expected, "LocalUserId": THREE, "FQAN": "/alpha/sub/Role=NULL/Capability=NULL"}.items()
    summary = max(of_kind(taken, "summary"), key=lambda each: each["NumberOfJobs"])
    assert summary.items() >= {**expected, "NumberOfJobs": "3"}.items()
    printed = records_in(site.client(proxy, "usage", "--since", "1d", "--format", "apel"))
    assert sorted(printed, key=lambda each: each["LocalJobId"]) == sorted(jobs, key=lambda each: each["LocalJobId"])
    assert records_in(site.client(proxy, "usage", "--since", "1d", "--format", "apel-summaries")) == [summary]


def test_records_wait_for_a_folder_that_is_missing(new_site, folder):
    site = new_site({**APEL, "apel.outgoing": str(folder / "outgoing")})
    assert "FAILED  apel.outgoing" in site.gridgated("--check").stdout
    site.start().one.finish(site.one.submit(job("true")))
    eventually(lambda: "writing APEL messages" in site.log)
    assert site.caller().get("/healthz").status == 200
    subprocess.run(["install", "-d", "-o", SERVICE, folder / "outgoing"], check=True)
    assert len(eventually(lambda: of_kind(take_from(folder / "outgoing", []), "individual"))) == 1


@pytest.mark.slow
def test_the_guide_to_serving_a_vo_and_times_that_the_owner_cannot_change(request, new_site, pki, folder):
    slurm = own_cluster(request, Slurm(SLURM_ACCOUNTING="yes", SLURM_EXTRA_CONF="AccountingStorageEnforce=qos,limits"))
    site = new_site(environment=slurm.environment, gridmap="")
    proxy = pki.voms_proxy(pki.user("Member"), "/astro/Role=NULL")
    names = {"seq 50": "seq 2", "astro$n": "gridgate-pool$n", " .astro": " .gridgate-pool",
             "gridgate-operator": ACCOUNT.pw_name, "-o gridgate": f"-o {SERVICE}", '"gridgate"': f'"{SERVICE}"',
             "0.0.0.0:19000": "127.0.0.1:0", "/var/lib/gridgate": site.state, "/var/log/gridgate": site.state,
             "/shared/gridgate": site.jobs, "/etc/grid-security": site.folder, "/etc/gridgate": site.folder,
             "/var/spool/apel": folder}
    printed = ""
    for heading in ("Tell Slurm", "Tell gridgate", "Try it as a member"):
        for command in commands_under("serving-a-vo.md", heading, names):
            if command.startswith("systemctl "):
                site.start()
            elif not command.startswith(("voms-proxy-init ", "export ")):
                environment = {**slurm.environment, **site.environment_of(proxy)}
                result = subprocess.run(["sh", "-ec", command], capture_output=True, text=True, timeout=2 * PATIENCE,
                                        env={name: value or "" for name, value in environment.items()})
                assert result.returncode == 0, command + result.stdout + result.stderr
                printed += result.stdout
    assert "astro\n/O=Grid/CN=Member\n" in printed and printed.splitlines()[-1].split()[:2] == ["astro", "1"]

    member = site.caller(proxy)
    activity = member.submit(script("srun timeout 3 sh -c 'while :; do :; done'; date -u +%FT%TZ >../control/started"))
    member.finish(activity)
    used, = (each for each in ok(member, "GET", "usage")["Usage"] if each["ActivityID"] == activity)
    assert used["WallTime"] >= 3 and used["CpuTime"] >= 1
    site.stop()
    site.start()
    eventually(lambda: ["astro"] * 2 == [
        each["VO"] for each in of_kind(take_from(folder / "outgoing", []), "individual")])
