import subprocess

import pytest

from harness.documents import job
from harness.places import AS_ACCOUNT, remove_folder, scratch_folder
from harness.soap import activities, create, get, id_of
from harness.waiting import PATIENCE

ROOMY = '[local]\ncpus = 16\nmemory = "8GiB"\n'


@pytest.fixture(scope="module")
def service(programs, service_kind, request):
    """Shared by a module's tests, which may set its configuration in CONFIG."""
    shared = service_kind(programs, scratch_folder(), getattr(request.module, "CONFIG", "") + ROOMY).start()
    yield shared
    try:
        shared.close()
    finally:
        remove_folder(shared.folder)


@pytest.fixture
def running(service):
    """The address of a job that runs until it is cancelled."""
    address = create(service, job("/bin/sleep", "600"))
    service.reaches(id_of(address), "Running")
    yield address
    service.run("cancel", id_of(address))
    service.finish(id_of(address))


@pytest.fixture
def nothing_is_made(service):
    """Checks that the test adds no job or reservation, and that the service carries on."""
    def made():
        return activities(service), {each["ReservationName"]
                                     for each in get(service, "/v1/reservations").json["ReservationInfo"]}
    before = made()
    yield
    assert made() == before
    assert get(service, "/healthz").status == 200


@pytest.fixture
def run(programs, folder):
    """Runs either program to its end in `folder`, where no service is known."""
    def run_program(program, *arguments, input="", environment=None):
        return subprocess.run(
            [programs / program, *arguments], input=input, cwd=folder, capture_output=True, text=True, timeout=PATIENCE,
            env={"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "XDG_STATE_HOME": str(folder), **(environment or {})},
            **AS_ACCOUNT)
    return run_program
