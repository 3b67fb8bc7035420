import contextlib

import pytest

from clusters.lifetimes import shared_cluster
from failover.gateways import Gateway, Pair
from failover.postgres import Postgres
from site_mode.conftest import issuer, new_site, pki, slurm  # noqa: F401


class Server(Postgres):
    def reset(self):
        self.restart()


@pytest.fixture
def postgres(request):
    return shared_cluster(request, Server)


@pytest.fixture
def database(postgres):
    return postgres.new_database()


@pytest.fixture
def folder(folder):
    folder.chmod(0o777)
    return folder


@pytest.fixture
def new_gateway(programs, postgres, database, slurm, folder):  # noqa: F811
    """Makes a gateway on Slurm that has not been started. They all share one database and jobs_dir."""
    with contextlib.ExitStack() as made:
        def make(settings=""):
            config = f'jobs_dir = "{folder}/jobs"\npoll_interval = "1s"\n{settings}\n{slurm.config}'
            return made.enter_context(
                contextlib.closing(Gateway(programs, postgres, database, config, slurm.environment)))

        yield make


@pytest.fixture
def new_pair(new_gateway):
    return lambda settings="": Pair(new_gateway(settings), new_gateway(settings))


@pytest.fixture
def pair(new_pair):
    return new_pair()
