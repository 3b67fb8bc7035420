import pytest

from clusters.loadleveler import LoadLevelerCluster


@pytest.fixture(scope="session")
def loadleveler_cluster():
    cluster = LoadLevelerCluster()
    cluster.start()
    yield cluster
    cluster.stop()


@pytest.fixture
def ll(loadleveler_cluster):
    yield loadleveler_cluster.standins
    loadleveler_cluster.reset()


@pytest.fixture
def service_with(ll, loadleveler_cluster, start_service):
    return lambda settings="": start_service(f'poll_interval = "500ms"\n{settings}\n{loadleveler_cluster.config}')


@pytest.fixture
def service(service_with):
    return service_with()
