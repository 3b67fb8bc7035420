import pytest

from gridengine.cell import Cell


@pytest.fixture(scope="session")
def started_cell(request):
    cell = Cell()
    request.addfinalizer(cell.stop)
    cell.start()
    return cell


@pytest.fixture
def cell(started_cell):
    yield started_cell
    started_cell.reset()


@pytest.fixture
def service_with(cell, start_service):
    """Starts the service with further top-level settings, and further ones under [gridengine]."""
    def start(settings="", own=""):
        return start_service(f'poll_interval = "1s"\n{settings}\n{cell.config}\n{own}', cell.environment)
    return start


@pytest.fixture
def service(service_with):
    return service_with()
