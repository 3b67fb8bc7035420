import contextlib

import pytest

from clusters.gridengine import GridEngineCluster
from clusters.htcondor import HtCondorCluster
from clusters.lifetimes import shared_cluster
from clusters.real import require_root
from harness.places import ACCOUNT, remove_folder, scratch_folder
from harness.rest import send
from site_mode.deployment import Site
from site_mode.issuer import Issuer
from site_mode.pki import Pki
from slurm.probe import Slurm

OTHER_CLUSTERS = {"gridengine": (GridEngineCluster, {"gridengine.memory_resource": "virtual_free"}),
                  "htcondor": (HtCondorCluster, {})}


@pytest.fixture(scope="session")
def pki():
    require_root("a site")
    folder = scratch_folder()
    yield Pki(folder)
    remove_folder(folder)


@pytest.fixture(scope="session")
def issuer(pki):
    with Issuer(pki.host) as running:
        yield running


@pytest.fixture(scope="session")
def site(programs, pki, issuer):
    """Shared by the tests that leave its files and settings alone, and no job running."""
    with Site(programs, pki, issuer, users=["portal", "banned", "stranger"]) as shared:
        yield shared.start()


@pytest.fixture
def new_site(programs, pki, issuer):
    """Makes a site that has not been started."""
    with contextlib.ExitStack() as sites:
        yield lambda *settings, issuer=issuer, **parts: sites.enter_context(
            Site(programs, pki, issuer, *settings, **parts))


@pytest.fixture
def slurm(request):
    return shared_cluster(request, Slurm)


@pytest.fixture
def slurm_site(slurm, new_site):
    """Starts a site on Slurm."""
    return lambda settings={}: new_site({"backend": "slurm", "operator_user": ACCOUNT.pw_name, **settings},
                                        environment=slurm.environment).start()


def end_jobs_of(site):
    """HTCondor lets the account that resets it remove only its own."""
    for each in site.admin.list("jobs") if site.process else []:
        if each.get("SubState", "Ended") != "Ended":
            send(site.admin, "POST", f"jobs/{each['ActivityID']}/cancel")
            site.admin.finish(each["ActivityID"])


@pytest.fixture(params=["local", "slurm", *(pytest.param(name, marks=pytest.mark.slow) for name in OTHER_CLUSTERS)])
def start_site(request):
    """Starts a site on each backend that is real here."""
    if request.param == "slurm":
        return request.getfixturevalue("slurm_site")
    if request.param == "local":
        new_site = request.getfixturevalue("new_site")
        return lambda *settings: new_site(*settings).start()
    kind, own = OTHER_CLUSTERS[request.param]
    cluster = shared_cluster(request, kind)
    new_site = request.getfixturevalue("new_site")
    usual = {"backend": request.param, "operator_user": ACCOUNT.pw_name, **own}

    def start(settings={}):
        site = new_site({**usual, **settings}, environment=cluster.environment).start()
        request.addfinalizer(lambda: end_jobs_of(site))
        return site

    return start


@pytest.fixture
def start_reserving_site(start_site, request):
    if request.node.callspec.params["start_site"] == "htcondor":
        pytest.skip("HTCondor has no reservations")
    return start_site


@pytest.fixture
def folder(folder):
    """Every account's jobs may write in it, but each needs a gate of its own."""
    folder.chmod(0o777)
    return folder
