"""gridgated's configuration, flags and state folder."""
import stat
from urllib.parse import urlsplit

import pytest

from harness.documents import job
from harness.soap import bearer, create, get, id_of


@pytest.fixture
def gridgated(run, folder):
    def with_config(config, *flags):
        (folder / "site.toml").write_text(config)
        return run("gridgated", "--config", "site.toml", "--listen", "127.0.0.1:0", *flags)
    return with_config


def mode_of(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.mark.parametrize("config, message", [
    ('# a comment\n\ncolour = "red"\n', "site.toml:3: colour is an unknown key"),
    ("[limits]\nnestng = 3\n", "site.toml:2: limits.nestng is an unknown key"),
    ("\n[colours]\nsky = 1\n", "site.toml:2: colours is an unknown key"),
    ('[local]\ncpus = "four"\n', "site.toml:2: local.cpus must be a whole number"),
    ('[local]\nmemory = "lots"\n', "site.toml:2: local.memory must be a size"),
    ("retention = 7\n", "site.toml:1: retention must be a duration"),
    ('[log]\nlevel = "loud"\n', "site.toml:2: log.level must be debug, info"),
    ('backend = "local"\nlisten = \n', "site.toml:2: "),
    ('queues = ["a"]\ndefault_queue = "b"\n', "default_queue must be one of queues"),
    ('public_url = "grid.invalid"\n', "public_url must start with http"),
    ('backend = "abacus"\n', 'no backend "abacus"'),
])
def test_a_bad_configuration_is_named_and_nothing_starts(gridgated, folder, config, message):
    result = gridgated(config)
    assert (result.returncode, result.stdout) == (1, "")
    assert message in result.stderr
    assert not (folder / "gridgate").exists()


def test_every_configuration_error_is_reported_in_the_order_of_the_file(gridgated):
    said = gridgated("zebra = 1\naardvark = 2\n").stderr
    assert said.index("site.toml:1: zebra") < said.index("site.toml:2: aardvark")


def test_a_missing_configuration_file_is_named(run):
    result = run("gridgated", "--config", "absent.toml", "--check")
    assert result.returncode == 1 and "absent.toml" in result.stderr


def test_flags_override_the_configuration(gridgated, folder):
    result = gridgated('backend = "abacus"\nlisten = "127.0.0.1:1"\nstate_dir = "from-file"\n',
                       "--check", "--backend", "local", "--state-dir", "from-flag")
    assert result.returncode == 0, result.stdout
    for line in ("listen: 127.0.0.1:0", f"state_dir: {folder}/from-flag", "backend: local"):
        assert line + "\n" in result.stdout


@pytest.mark.parametrize("address, message", [("0.0.0.0:0", "loopback"), ("19000", "HOST:PORT"),
                                              ("127.0.0.1:65536", "HOST:PORT")])
def test_only_a_loopback_address_is_listened_on(run, folder, address, message):
    result = run("gridgated", "--listen", address)
    assert result.returncode == 1 and address in result.stderr and message in result.stderr
    assert not (folder / "gridgate").exists()


def test_a_port_in_use_is_named(run, service):
    address = urlsplit(service.url).netloc
    result = run("gridgated", "--listen", address)
    assert result.returncode == 1 and address in result.stderr and "in use" in result.stderr


def test_check_passes_and_leaves_nothing_behind(run, folder):
    result = run("gridgated", "--check")
    assert result.returncode == 0 and "no --config is given" in result.stderr
    assert {line.split()[0] for line in result.stdout.splitlines()} == {"ok"}
    assert list(folder.iterdir()) == []


def test_check_says_all_that_is_wrong(gridgated):
    result = gridgated('jobs_dir = "site.toml/jobs"\nbackend = "abacus"\n', "--check")
    assert result.returncode == 1
    assert [line.split()[1] for line in result.stdout.splitlines() if "FAILED" in line] == ["jobs_dir:", "backend:"]


def test_check_finds_an_unknown_time_zone(gridgated):
    result = gridgated('timezone = "Mars/Olympus"\n', "--check")
    assert result.returncode == 1 and "Mars/Olympus" in result.stdout + result.stderr


def test_check_runs_beside_a_live_service(run, service, running):
    assert run("gridgated", "--check", "--state-dir", service.state).returncode == 0
    assert service.status(id_of(running))["SubState"] == "Running"


def test_the_state_is_private(service):
    service.finish(service.submit(job("/bin/true")))
    assert (mode_of(service.state), mode_of(service.state / "token")) == (0o700, 0o600)
    assert [path.name for path in service.state.iterdir() if mode_of(path) & 0o077] == []
    assert (service.state / "url").read_text() == service.url + "\n"


def test_the_token_is_kept_across_a_restart_and_made_private_again(service, start_service):
    other = start_service()
    token = other.token
    assert len(token) >= 32 and token != service.token
    other.stop()
    (other.state / "token").chmod(0o644)
    other.start()
    assert get(other, "/v1/jobs", credentials=bearer(token)).status == 200
    assert mode_of(other.state / "token") == 0o600


def test_a_second_daemon_is_locked_out(run, service):
    result = run("gridgated", "--listen", "127.0.0.1:0", "--state-dir", service.state)
    assert result.returncode == 1 and f"another gridgated is using {service.state}" in result.stderr
    assert len(service.list("hosts")) == 1


def test_the_public_url_is_in_addresses_and_the_wsdl(start_service):
    service = start_service('public_url = "https://grid.invalid/gate"\n')
    address = create(service, job("/bin/true"))
    assert address == f"https://grid.invalid/gate/activities/{id_of(address)}"
    assert get(service, "/?wsdl").xml.xpath("//@location") == ["https://grid.invalid/gate/"]
    assert service.finish(id_of(address))["Outcome"] == "Succeeded"


def test_jobs_run_under_jobs_dir(start_service, folder):
    service = start_service(f'jobs_dir = "{folder}/jobs"\n')
    assert service.run("submit", "--wait", "--", "pwd").stdout.startswith(f"{folder}/jobs/")
