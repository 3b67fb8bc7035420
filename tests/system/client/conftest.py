import pytest

from api.conftest import nothing_is_made, run, running, service  # noqa: F401
from harness.service import ServiceThroughClient


@pytest.fixture(scope="module")
def service_kind():
    return ServiceThroughClient
