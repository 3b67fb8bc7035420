import pytest

from clusters.lifetimes import shared_cluster
from gridengine.cell import Cell


@pytest.fixture
def cell(request):
    return shared_cluster(request, Cell)


@pytest.fixture
def service_with(cell, start_service):
    """Starts the service with further top-level settings, and further ones under [gridengine]."""
    def start(settings="", own=""):
        return start_service(f'poll_interval = "1s"\n{settings}\n{cell.config}\n{own}', cell.environment)
    return start


@pytest.fixture
def service(service_with):
    return service_with()
