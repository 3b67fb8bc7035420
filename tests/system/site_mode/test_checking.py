"""What --check finds at a site before its users do."""
import re
from datetime import timedelta

import pytest

from clusters.lifetimes import own_cluster
from harness.documents import script
from harness.places import ACCOUNT
from site_mode.deployment import THREE
from slurm.probe import Slurm


def line_of(site, subject):
    result = site.gridgated("--check")
    line, = [each for each in result.stdout.splitlines() if each[8:].startswith(f"{subject}: ")]
    assert (result.returncode != 0) == line.startswith("FAILED"), result.stdout
    return line


def test_an_unmounted_share_is_found_and_nothing_is_made_in_its_mount_point(new_site):
    site = new_site({}).start()
    site.one.finish(site.one.submit(script("true")))
    site.stop()
    assert line_of(site, "share").startswith("ok")
    site.jobs.rename(site.jobs.with_name("elsewhere"))
    site.jobs.mkdir()
    assert "does not seem to be mounted" in line_of(site, "share") and list(site.jobs.iterdir()) == []


def test_an_operator_without_the_rights_that_the_settings_need_is_named(slurm, new_site):
    def rights(**settings):
        return line_of(new_site({"backend": "slurm", **settings}, environment=slurm.environment), "rights")

    assert rights(operator_user=ACCOUNT.pw_name).startswith("ok")
    lacking = rights(operator_user=THREE)
    assert lacking.startswith("FAILED") and f"operator_user {THREE} cannot make reservations" in lacking
    assert "adminlevel=operator" in lacking and "close hosts" not in lacking
    assert "adminlevel=administrator" in rights(operator_user=THREE, **{"health.mode": "repair"})
    assert "there is no operator_user to make reservations" in rights()


def test_private_data_is_found_and_candidate_hosts_bind_all_the_same(request, new_site):
    slurm = own_cluster(request, Slurm(SLURM_EXTRA_CONF="PrivateData=jobs,nodes,partitions"))
    roles = dict.fromkeys(["auth.reservers", "auth.suspenders"])
    site = new_site({"backend": "slurm", **roles}, environment=slurm.environment)
    line = line_of(site, "rights")
    assert line.startswith("FAILED") and "cannot see other accounts' jobs: PrivateData is jobs" in line

    caller = site.start().one
    activity = caller.submit(script("echo $SLURMD_NODENAME", extensions="<x:Queue>short</x:Queue>",
                                    resources="<CandidateHosts><HostName>n2</HostName></CandidateHosts>"))
    assert caller.finish(activity)["Outcome"] == "Succeeded" and caller.output(activity) == "n2\n"


@pytest.mark.parametrize("left, verdict", [(timedelta(minutes=29), "FAILED"), (timedelta(days=5), "warning")])
def test_a_certificate_that_is_about_to_expire_is_named(new_site, pki, left, verdict):
    site = new_site()
    site.present(pki.issue("/CN=localhost", pki.ca, days=(-1, left / timedelta(days=1))))
    assert line_of(site, "tls").startswith(verdict) and "renew it" in line_of(site, "tls")


def test_the_metrics_tell_when_the_certificate_expires(site, pki):
    expiry, = re.findall(rb"^gridgate_certificate_expiry_timestamp_seconds (.*)", site.monitor.get("/metrics").content,
                         re.MULTILINE)
    assert abs(float(expiry) - pki.host.certificate.not_valid_after.timestamp()) < 24 * 3600  # the latter has no zone
