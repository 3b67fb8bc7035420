import pytest

from slurm.probe import Slurm


@pytest.fixture(scope="session")
def shared_slurm(request):
    cluster = Slurm()
    request.addfinalizer(cluster.stop)
    cluster.start()
    return cluster


@pytest.fixture
def slurm(request):
    """A test that is marked with `own_slurm` gets a cluster of its own."""
    if settings := getattr(request, "param", None):
        cluster = Slurm(**settings)
        request.addfinalizer(cluster.stop)
        cluster.start()
    else:
        cluster = request.getfixturevalue("shared_slurm")
        request.addfinalizer(cluster.reset)
    return cluster


@pytest.fixture
def service_with(slurm, start_service):
    return lambda settings="": start_service(f'poll_interval = "1s"\n{settings}\n{slurm.config}', slurm.environment)


@pytest.fixture
def service(service_with):
    return service_with()
