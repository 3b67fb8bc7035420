import pytest

from clusters.lifetimes import shared_cluster
from clusters.lsf import LsfCluster


@pytest.fixture
def cluster(request):
    return shared_cluster(request, LsfCluster)


@pytest.fixture
def lsf(cluster):
    return cluster.standins


@pytest.fixture
def service_with(cluster, start_service):
    return lambda settings="": start_service(f'poll_interval = "500ms"\n{settings}\n{cluster.config}')


@pytest.fixture
def service(service_with):
    return service_with()
