import contextlib

import pytest

pytest.register_assert_rewrite("staging.jobs")

from harness.places import remove_folder, scratch_folder  # noqa: E402
from harness.service import Service  # noqa: E402
from site_mode.pki import Pki, write  # noqa: E402
from staging.servers import Ftp, Server, Ssh, Web  # noqa: E402


@pytest.fixture(scope="session")
def trust():
    """The folder with the services' known_hosts and CAs."""
    folder = scratch_folder()
    write(folder / "known_hosts", "")
    yield folder
    remove_folder(folder)


@pytest.fixture(scope="session")
def authority(trust):
    return Pki(trust)


@pytest.fixture(scope="session")
def settings(trust, authority):
    """Makes a configuration from lines for [staging], and from further sections."""
    return lambda staging="", more="": (
        f'[local]\ncpus = 16\nkill_grace = "1s"\n[log]\nlevel = "debug"\n{more}\n'
        f'[staging]\nca_dir = "{authority.ca_dir}"\nknown_hosts = "{trust}/known_hosts"\n{staging}\n')


@pytest.fixture(scope="session")
def service(programs, settings):
    """Shared by the tests that need no settings of their own, and do not stop it."""
    shared = Service(programs, scratch_folder(), settings()).start()
    yield shared
    try:
        shared.close()
    finally:
        remove_folder(shared.folder)


@pytest.fixture
def new_service(start_service, settings):
    return lambda *parts, **named: start_service(settings(*parts, **named))


@pytest.fixture
def serve(trust, authority):
    """Starts a server for a scheme, with an empty folder."""
    def start(scheme, certificate=authority.host, known=True):
        root = scratch_folder()
        stack.callback(remove_folder, root)
        make = {"file": Server, "ftp": Ftp, "http": Web, "https": lambda root: Web(root, certificate.path)}
        server = make[scheme](root) if scheme in make else Ssh(root, scheme)
        stack.callback(server.close)
        if isinstance(server, Ssh):
            write(trust / "known_hosts", server.known_as if known else "")
        return server

    with contextlib.ExitStack() as stack:
        yield start


@pytest.fixture
def web(serve):
    return serve("http")
