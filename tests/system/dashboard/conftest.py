import pytest

from dashboard.browser import Browser
from site_mode.conftest import issuer, new_site, pki, slurm, slurm_site  # noqa: F401


@pytest.fixture
def folder(folder):
    folder.chmod(0o777)
    return folder


@pytest.fixture
def browser(tmp_path):
    started = Browser(tmp_path)
    yield started
    started.driver.quit()
