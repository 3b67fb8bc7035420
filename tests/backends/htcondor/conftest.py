import pytest

from clusters.htcondor import HtCondorCluster
from clusters.lifetimes import own_cluster, shared_cluster


@pytest.fixture
def pool(request):
    """The worker's pool, or a new one with the further configuration that `pool_with` gives."""
    if not hasattr(request, "param"):
        return shared_cluster(request, HtCondorCluster)
    own = HtCondorCluster()
    own.script_environment = {"HTCONDOR_EXTRA_CONF": request.param}
    return own_cluster(request, own)


@pytest.fixture
def service_with(pool, start_service):
    return lambda settings="": start_service(f"{settings}\n{pool.config}", pool.environment)


@pytest.fixture
def service(service_with):
    return service_with("allow_native_specification = true")
