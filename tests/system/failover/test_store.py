"""The store on PostgreSQL: the C++ tests again, its settings, and copying."""
import sqlite3
import subprocess

import pytest

from failover.gateways import activities
from harness.places import BUILD, as_account
from harness.rest import awaiting, ok, shell, submit
from harness.waiting import PATIENCE


@pytest.mark.parametrize("tests", ["service/store/", "service/submit/sweeps", "service/browse/",
                                   pytest.param("unit/service/", marks=pytest.mark.slow)])
def test_the_unit_tests_pass_on_postgresql(postgres, database, tests):
    result = subprocess.run([BUILD / "unit_tests", tests], capture_output=True, text=True,
                            env={**postgres.environment, "GRIDGATE_TEST_DATABASE": postgres.url(database)})
    assert result.returncode == 0, result.stdout[-4000:]


def gridgated(gateway, *flags):
    (gateway.folder / "gridgate.toml").write_text(gateway.config)
    return subprocess.run(as_account(gateway.programs / "gridgated", "--config", "gridgate.toml", *flags, "--listen",
                                     gateway.listen),
                          cwd=gateway.folder, env=gateway.environment, capture_output=True, text=True, timeout=PATIENCE)


def complaint(gateway, *flags):
    result = gridgated(gateway, *flags)
    assert result.returncode == 1, result
    return result.stdout + result.stderr


def test_the_local_backend_refuses_a_database(new_gateway):
    assert "the local backend cannot use a database" in complaint(new_gateway(), "--backend", "local")


def test_a_password_comes_from_libpq_too_and_is_never_shown(new_gateway, postgres):
    gateway = new_gateway('log.level = "debug"')
    (gateway.folder / "password").write_text("mistyped-password")
    for flags in ((), ("--check",)):
        said = complaint(gateway, *flags)
        assert "password authentication failed" in said and "mistyped" not in said

    gateway.config = gateway.config.replace('database_password_file = "password"', "")
    gateway.environment["PGPASSWORD"] = postgres.password
    gateway.start().stop()
    del gateway.environment["PGPASSWORD"]
    gateway.config = gateway.config.replace("gridgate@", f"gridgate:{postgres.password}@")
    gateway.start().stop()
    checked = gridgated(gateway, "--check").stdout
    assert "ok      store: 127.0.0.1" in checked and postgres.password not in checked + gateway.log


def test_a_state_is_copied_into_postgresql_and_back(new_gateway, gate):
    gateway, other = new_gateway(), new_gateway()
    with_database = gateway.config
    alone = with_database.split("\n", 2)[2]
    gateway.config = alone
    ended = submit(gateway.start(), shell("echo done"), headers={"Idempotency-Key": "k"})
    gateway.finish(ended)
    waiting, running = submit(gateway, awaiting()), gate.enter(gateway)
    cursor, token = ok(gateway, "GET", "jobs?changedsince=")["Cursor"], gateway.token
    gateway.stop()

    gateway.config = with_database
    assert "--copy-state to-database" in complaint(gateway)
    assert "copied 3 jobs" in gridgated(gateway, "--copy-state", "to-database").stdout
    other.start().becomes("leader")
    assert other.token == token and other.output(ended) == "done\n"
    assert ok(other, "POST", "jobs", shell("echo done"), 201, headers={"Idempotency-Key": "k"})["ActivityID"] == ended
    gate.open()
    assert other.finish(running)["Outcome"] == "Succeeded"
    assert activities(other, f"changedsince={cursor}") == [running]

    other.run("admin", "backup", "copy.db")
    assert sqlite3.connect(other.folder / "copy.db").execute("SELECT count(*) FROM jobs").fetchone() == (3,)
    assert "stop them all first" in complaint(gateway, "--copy-state", "from-database")
    other.stop()
    assert "copied 3 jobs" in gridgated(gateway, "--copy-state", "from-database").stdout
    assert "is in use" in complaint(gateway, "--copy-state", "to-database")
    gateway.config = alone
    assert gateway.start().status(waiting)["SubState"] == "AwaitingFiles"
    assert gateway.get("/v1/usage").content.count(b"ActivityID") == 2 and gate.arrivals == 1
