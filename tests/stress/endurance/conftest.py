import pytest

from endurance.shims import Shims
from slurm.conftest import slurm  # noqa: F401


@pytest.fixture
def shims(folder):
    return Shims(folder, "sbatch", "squeue")


@pytest.fixture
def start_on_slurm(slurm, shims, start_service):  # noqa: F811
    """Starts the service with the shims before Slurm's commands. It polls often, unless `defaults` is set."""
    def start(settings="", defaults=False):
        config = 'backend = "slurm"' if defaults else f'poll_interval = "1s"\n{settings}\n{slurm.config}'
        return start_service(config, {**slurm.environment, "PATH": f"{shims.folder}:{slurm.environment['PATH']}"})

    yield start
    shims.restore()
