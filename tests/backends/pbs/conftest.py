import pytest

from clusters.lifetimes import shared_cluster
from clusters.pbs import PbsCluster


@pytest.fixture
def cluster(request):
    return shared_cluster(request, PbsCluster)


@pytest.fixture
def pbs(cluster):
    return cluster.standins


@pytest.fixture(params=[True, False], ids=["history", "no-history"])
def history(request, pbs):
    pbs.configure(job_history_enable=request.param)
    return request.param


@pytest.fixture
def service_with(cluster, start_service):
    return lambda settings="": start_service(f'poll_interval = "500ms"\n{settings}\n{cluster.config}')


@pytest.fixture
def service(service_with):
    return service_with()
