"""How the client finds the service, and what it says when it cannot."""
import socket

import pytest


@pytest.fixture
def dead_url():
    """A port that is ours, and that nothing listens on."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}/"


@pytest.fixture
def misleading_state(folder, dead_url):
    (folder / "gridgate").mkdir()
    (folder / "gridgate/url").write_text(dead_url)
    (folder / "gridgate/token").write_text("wrong")


def answered(result):
    assert result.returncode == 0, result.stderr
    return result.stdout.startswith("QUEUE")


def test_the_default_state_folder_is_under_home(run, service, folder):
    (folder / ".local").mkdir()
    (folder / ".local/state").symlink_to(service.folder)
    assert answered(run("gridgate", "queues", environment={"XDG_STATE_HOME": "", "HOME": str(folder)}))


def test_the_environment_comes_before_the_state_folder(run, service, misleading_state):
    environment = {"GRIDGATE_URL": service.url, "GRIDGATE_TOKEN": service.token}
    assert answered(run("gridgate", "queues", environment=environment))


def test_flags_come_before_the_environment_on_either_side_of_the_command(run, service, dead_url):
    environment = {"GRIDGATE_URL": dead_url, "GRIDGATE_TOKEN": "wrong"}
    flags = ["--url", service.url.rstrip("/"), "--token-file", service.state / "token"]
    assert answered(run("gridgate", *flags, "queues", environment=environment))
    assert answered(run("gridgate", "queues", *flags, environment=environment))


def test_with_no_service_it_says_how_to_get_one(run):
    result = run("gridgate", "jobs")
    assert (result.returncode, result.stdout) == (1, "")
    assert all(way in result.stderr for way in ("start gridgated", "--url", "GRIDGATE_URL"))


def test_an_unreachable_service_is_named(run, misleading_state, dead_url):
    result = run("gridgate", "jobs")
    assert result.returncode == 1 and f"cannot reach the service at {dead_url}" in result.stderr


@pytest.mark.parametrize("url", ["https://ann:s3cret@127.0.0.1:1/", "ann:s3cret@127.0.0.1:1"])
def test_no_message_repeats_a_password_in_a_url(service, url):
    for command in (["jobs", "--url", url], ["submit", "--notify", url, "--", "true"],
                    *([[each, url] for each in ("jobs", "status")] if "://" in url else [])):
        assert "s3cret" not in service.refusal(*command)


@pytest.mark.parametrize("command", [["jobs"], ["output", "any"], ["submit", "--", "true"]], ids=str)
def test_a_wrong_token_is_named(run, service, command):
    result = run("gridgate", *command, environment={"GRIDGATE_URL": service.url, "GRIDGATE_TOKEN": "wrong"})
    assert (result.returncode, result.stdout) == (1, "") and "gridgate: wrong token" in result.stderr


def test_a_wrong_path_in_the_url_is_explained(service):
    assert "status 404" in service.refusal("--url", service.url + "absent", "jobs")
