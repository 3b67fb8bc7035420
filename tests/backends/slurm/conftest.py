import pytest

from clusters.lifetimes import own_cluster, shared_cluster
from slurm.probe import Slurm


@pytest.fixture
def slurm(request):
    """A test that is marked with `own_slurm` gets a cluster of its own."""
    if hasattr(request, "param"):
        return own_cluster(request, Slurm(**request.param))
    return shared_cluster(request, Slurm)


@pytest.fixture
def service_with(slurm, start_service):
    return lambda settings="": start_service(f'poll_interval = "1s"\n{settings}\n{slurm.config}', slurm.environment)


@pytest.fixture
def service(service_with):
    return service_with()
