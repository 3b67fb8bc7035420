import pytest


@pytest.fixture
def service_with(start_service):
    """Starts the service on 4 CPUs and 1 GiB. No timed poll comes, so each change must announce itself."""
    def start(kill_grace="5s"):
        return start_service(f"""
            poll_interval = "1h"

            [local]
            cpus = 4
            memory = "1GiB"
            kill_grace = "{kill_grace}"
        """)
    return start


@pytest.fixture
def service(service_with):
    return service_with()
