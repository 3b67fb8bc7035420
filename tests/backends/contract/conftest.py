import pytest

from clusters import CLUSTERS
from clusters.lifetimes import shared_cluster


@pytest.fixture(scope="session", params=CLUSTERS, ids=lambda kind: kind.name)
def cluster_kind(request):
    return request.param


@pytest.fixture
def cluster(request, cluster_kind):
    return shared_cluster(request, cluster_kind)


@pytest.fixture
def service_with(cluster, start_service):
    """Starts the service with further top-level settings and environment variables."""
    def start(settings="", environment=None):
        return start_service(f"{settings}\n{cluster.config}", {**(environment or {}), **cluster.environment})
    return start


@pytest.fixture
def service(service_with):
    return service_with()


@pytest.fixture
def fill(cluster, service, new_gate):
    """Takes every free slot with a one-CPU job. Opening the gate that it gives ends them all."""
    def take(taken=0):
        gate = new_gate()
        for activity in [service.submit(gate.job()) for _ in range(cluster.slots - taken)]:
            service.reaches(activity, "Running")
        return gate
    return take
