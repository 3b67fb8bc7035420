import pytest

from clusters import CLUSTERS
from clusters.existing import existing_cluster
from clusters.lifetimes import shared_cluster
from harness.gate import Gate, RemoteGate
from harness.places import remove_folder, scratch_folder


def pytest_generate_tests(metafunc):
    options = metafunc.config.option
    kinds = [existing_cluster(options)] if options.cluster else CLUSTERS
    metafunc.parametrize("cluster_kind", kinds, ids=lambda kind: kind.name, scope="session")


@pytest.fixture
def cluster(request, cluster_kind):
    return shared_cluster(request, cluster_kind)


@pytest.fixture
def whole_cluster(cluster):
    """For a test that fills the cluster, or counts all that is in it."""
    if cluster.slots is None:
        pytest.skip("it needs the whole cluster (--whole-cluster)")


@pytest.fixture
def new_folder(request, cluster):
    """Makes an empty folder that jobs see."""
    def make():
        made = scratch_folder(cluster.shared_folder)
        request.addfinalizer(lambda: remove_folder(made))
        return made
    return make


@pytest.fixture
def folder(new_folder):
    return new_folder()


@pytest.fixture
def new_gate(cluster, folder):
    return lambda: (RemoteGate if cluster.shared_folder else Gate)(folder)


@pytest.fixture
def service_with(cluster, new_folder, start_service):
    """Starts the service with further top-level settings and environment variables."""
    def start(settings="", environment=None):
        jobs_dir = f'jobs_dir = "{new_folder()}"' if cluster.shared_folder else ""
        service = start_service(f"{jobs_dir}\n{settings}\n{cluster.config}",
                                {**cluster.environment, **(environment or {})})
        if cluster.slots is None:
            service.list("hosts")  # which waits for the first poll
            service.others_reservations = set(service.own_reservations())
        return service
    return start


@pytest.fixture
def service(service_with):
    return service_with()


@pytest.fixture
def fill(whole_cluster, cluster, service, new_gate):
    """Takes every free slot with a one-CPU job. Opening the gate that it gives ends them all."""
    def take(taken=0):
        gate = new_gate()
        for activity in [service.submit(gate.job()) for _ in range(cluster.slots - taken)]:
            service.reaches(activity, "Running")
        return gate
    return take
