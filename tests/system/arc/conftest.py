import pytest

from arc.arex import Arex
from site_mode.conftest import folder, issuer, new_site, pki, slurm, slurm_site  # noqa: F401
from site_mode.deployment import Site

SET_UP = 'echo "set up $*"; export FIT={}'
SETTINGS = {'runtime_environments."ENV/GLITE"': {}, "queues": ["short", "long"], "default_queue": "short",
            'runtime_environments."APPS/FIT-2.9".script': SET_UP.format(2.9),
            'runtime_environments."APPS/FIT-2.10".script': SET_UP.format("2.10"),
            "arc.ignored": ["opsys", "NodeAccess", "APPS/GONE"], "vos.Alpha.members": ["/alpha/*"],
            "staging.allow": ["https://data.invalid/"]}


@pytest.fixture(scope="session")
def arc_site(programs, pki, issuer):  # noqa: F811
    """Shared by the tests that leave its files and settings alone."""
    with Site(programs, pki, issuer, SETTINGS) as shared:
        yield shared.start()


@pytest.fixture
def arex(arc_site):
    return Arex(arc_site.one)
