import os
import subprocess
from pathlib import Path

import pytest

from harness.places import ROOT

HIDDEN = {"sqlite3", "voms-2.0", "libcurl", "libsystemd"}


@pytest.fixture
def configure(tmp_path):
    """Runs CMake as if the service's libraries were not installed."""
    visible = tmp_path / "pkgconfig"
    visible.mkdir()
    searched = subprocess.check_output(["pkg-config", "--variable=pc_path", "pkg-config"], text=True)
    files = {file.name: file for folder in searched.strip().split(":") for file in Path(folder).glob("*.pc")}
    for name, file in files.items():
        if file.stem not in HIDDEN:
            (visible / name).symlink_to(file)

    def run(*flags):
        return subprocess.run(
            ["cmake", "-S", ROOT, "-B", tmp_path / "build", "-G", "Ninja", "-DCMAKE_UNITY_BUILD=ON", *flags,
             "-DCMAKE_DISABLE_FIND_PACKAGE_SQLite3=ON", "-DCMAKE_DISABLE_FIND_PACKAGE_CURL=ON"],
            env=os.environ | {"PKG_CONFIG_LIBDIR": str(visible)}, capture_output=True, text=True)
    return run


def test_only_the_client_configures_without_the_services_libraries(configure, tmp_path):
    client = configure("-DGRIDGATE_CLIENT_ONLY=ON")
    assert client.returncode == 0, client.stderr
    plan = (tmp_path / "build/build.ninja").read_text()
    assert "build gridgate:" in plan and "build gridgated:" not in plan
    assert "build bes/libgridgate-bes.a:" in plan
    assert configure("-DGRIDGATE_CLIENT_ONLY=OFF").returncode != 0
