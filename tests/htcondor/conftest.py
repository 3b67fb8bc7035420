import pytest

from clusters.htcondor import HtCondorCluster


@pytest.fixture(scope="session")
def usual_pool(request):
    pool = HtCondorCluster()
    request.addfinalizer(pool.stop)
    pool.start()
    return pool


@pytest.fixture
def pool(request):
    """The worker's pool, or a new one with the further configuration that `pool_with` gives."""
    if hasattr(request, "param"):
        own = HtCondorCluster()
        own.script_environment = {"HTCONDOR_EXTRA_CONF": request.param}
        request.addfinalizer(own.stop)
        own.start()
        yield own
    else:
        usual = request.getfixturevalue("usual_pool")
        yield usual
        usual.reset()


@pytest.fixture
def service_with(pool, start_service):
    return lambda settings="": start_service(f"{settings}\n{pool.config}", pool.environment)


@pytest.fixture
def service(service_with):
    return service_with("allow_native_specification = true")
