import fcntl
import json
import os
import re
import subprocess
from pathlib import Path

import pytest

from api.conftest import nothing_is_made, run, service  # noqa: F401
from harness.places import BUILD, ROOT
from harness.waiting import PATIENCE


def cmake(*arguments):
    result = subprocess.run(["cmake", *arguments], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    assert result.returncode == 0, result.stdout


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """The folder of the example broker and the probe, built against nothing but an installation of the library."""
    if not (BUILD / "cmake_install.cmake").exists():
        pytest.skip("GRIDGATE_BUILD is not CMake's build folder")
    base = tmp_path_factory.getbasetemp()
    shared = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "library"
    shared.mkdir(exist_ok=True)
    flags, = re.findall(r"^CMAKE_CXX_FLAGS:STRING=(.*)", (BUILD / "CMakeCache.txt").read_text(), re.M)  # sanitizers
    with open(shared / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # the first worker builds, and the others wait for it
        if not (shared / "done").exists():
            cmake("--install", BUILD, "--component", "libgridgate-bes-dev", "--prefix", shared / "prefix")
            cmake("-S", Path(__file__).with_name("probe"), "-B", shared / "build", "-G", "Ninja",
                  f"-DCMAKE_PREFIX_PATH={shared}/prefix", f"-DCMAKE_CXX_FLAGS={flags}",
                  f"-DEXAMPLE={ROOT}/etc/examples/broker")
            cmake("--build", shared / "build")
            (shared / "done").touch()
    return shared / "build"


class Probe:
    """Calls the library. The keyword arguments are the environment that probe/probe.cpp reads."""

    def __init__(self, program, **environment):
        self.program = program
        self.environment = environment

    def attempt(self, statuses, operation, words, document="", **environment):
        result = subprocess.run([self.program, operation, *words], env=self.environment | environment,
                                input=document if isinstance(document, bytes) else document.encode(),
                                capture_output=True, timeout=3 * PATIENCE)
        assert result.returncode in statuses and not result.stderr, (result.stdout[:2000], result.stderr)
        return json.loads(result.stdout)

    def __call__(self, operation, *words, **more):
        return self.attempt([0], operation, words, **more)

    def error(self, operation, *words, **more):
        return self.attempt([1], operation, words, **more)


@pytest.fixture
def probe(built, service):  # noqa: F811
    return Probe(built / "probe", URL=service.url, TOKEN=service.token)
