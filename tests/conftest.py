import shutil
import signal

import pytest

pytest.register_assert_rewrite("harness")

from clusters.existing import pytest_addoption  # noqa: E402, F401
from harness.gate import Gate  # noqa: E402
from harness.inboxes import MailServer, WebhookReceiver  # noqa: E402
from harness.places import BUILD, remove_folder, scratch_folder  # noqa: E402
from harness.service import Service  # noqa: E402
from harness.workers import pytest_collection_modifyitems, pytest_runtest_teardown  # noqa: E402, F401


def pytest_configure():
    """A shell's background jobs ignore SIGINT, and the programs that tests interrupt would inherit that."""
    if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def programs():
    """The programs, in a folder that the service's account can reach wherever the checkout is."""
    folder = scratch_folder()
    for name in ("gridgated", "gridgate", "gridgate-runner", "gridgate-transfer"):
        shutil.copy(BUILD / name, folder)
    yield folder
    remove_folder(folder)


@pytest.fixture
def folder():
    """An empty folder that jobs may write in."""
    made = scratch_folder()
    yield made
    remove_folder(made)


@pytest.fixture
def new_gate(folder):
    return lambda: Gate(folder)


@pytest.fixture
def gate(new_gate):
    return new_gate()


@pytest.fixture
def mail():
    with MailServer() as server:
        yield server


@pytest.fixture
def hook():
    with WebhookReceiver() as receiver:
        yield receiver


@pytest.fixture(scope="module")
def service_kind():
    """Tests whose subject is the client replace this with ServiceThroughClient."""
    return Service


@pytest.fixture
def start_service(programs, service_kind):
    """Starts a service with this TOML configuration and these further environment variables."""
    started = []

    def start(config="", environment=None):
        started.append(service_kind(programs, scratch_folder(), config, environment).start())
        return started[-1]

    yield start
    for each in started:
        try:
            each.close()
        finally:
            remove_folder(each.folder)
