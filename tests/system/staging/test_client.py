"""`submit --input`, `output --follow` and `fetch`."""
import os
import pty
import select
import subprocess

import pytest

from harness.soap import activities
from harness.waiting import PATIENCE, eventually
from staging.jobs import MIB, UPLOAD, ends, has_ended, noise, stage, staged, upload

CONTENT = noise(MIB)


def tree(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def start(service, *arguments, **streams):
    return subprocess.Popen([service.programs / "gridgate", *arguments], env=service.environment, **streams)


def test_inputs_go_up_and_everything_comes_back(service, folder):
    sent = {"fit.sh": b"#!/bin/sh\ncat data/deep/* >copy; echo done\n", "data/deep/a b%#?.csv": CONTENT,
            "data/empty": b"", "data/.hidden": b"h", "data/<zażółć> & co": b"z"}
    for name, content in sent.items():
        (folder / "sent" / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / "sent" / name).write_bytes(content)
    result = service.run("submit", "--input", folder / "sent/fit.sh", "--input", f"{folder}/sent/data/", "--", "fit.sh")
    activity = result.stdout.strip()
    has_ended(service, activity)

    fetched = service.run("fetch", activity, folder / "new/results")
    assert tree(folder / "new/results") == {**sent, "copy": CONTENT, "stdout": b"done\n", "stderr": b""}
    assert [os.access(folder / "new/results" / name, os.X_OK) for name in ("fit.sh", "copy")] == [True, False]
    assert "\r" not in result.stderr + fetched.stderr


def test_an_input_serves_a_document_that_asks_for_it(service, folder):
    (folder / "in").write_text("data")
    document = staged("cat in", stage("in", UPLOAD))
    assert service.run("submit", "--wait", "--input", folder / "in", "-", input=document).stdout == "data"


def test_a_repeated_submission_with_inputs_is_the_same_job(service, folder):
    (folder / "in").write_text("data")
    command = ["submit", "--key", str(folder), "--input", folder / "in", "--", "cat", "in"]
    activity = service.run(*command).stdout.strip()
    has_ended(service, activity)
    assert service.run(*command).stdout.strip() == activity and service.output(activity) == "data"


def test_inputs_that_cannot_be_sent_make_no_job(service, folder):
    for name in "ab":
        (folder / name).mkdir()
        (folder / name / "twin").write_text(name)
    before = activities(service)
    assert "absent" in service.refusal("submit", "--input", folder / "absent", "--", "true")
    assert "twin" in service.refusal("submit", "--input", folder / "a/twin", "--input", folder / "b/twin", "--", "true")
    assert activities(service) == before


def test_a_refused_upload_leaves_no_job_waiting(new_service, folder):
    service = new_service('max_size = "1KiB"')
    (folder / "in").write_bytes(CONTENT * 16)
    assert "staging.max_size" in service.refusal("submit", "--input", folder / "in", "--", "true")
    eventually(lambda: all(job["SubState"] == "Ended" for job in service.list("jobs")), 10)


def test_fetch_replaces_files_and_passes_over_what_is_no_file(service, folder):
    activity = ends(service, staged(r"""echo new >same; mkdir hollow; mkfifo pipe; echo odd >"$(printf 'a\377')"
        ln -s same link; ln -s ../control/script out; ln -s . loop"""))
    (folder / "same").write_text("an older and longer one")
    (folder / "mine").write_text("mine")
    service.run("fetch", activity, folder)
    assert tree(folder) == {"same": b"new\n", "link": b"new\n", "mine": b"mine", os.fsdecode(b"a\xff"): b"odd\n",
                            "stdout": b"", "stderr": b""}
    assert (folder / "hollow").is_dir()


def test_fetching_an_unknown_job_says_so(service, folder):
    assert "absent" in service.refusal("fetch", "absent", folder / "results")


@pytest.mark.parametrize("redirection, which", [("", []), (">&2", ["--stderr"]), (">>log", ["log"])],
                         ids=["stdout", "stderr", "file"])
def test_follow_prints_the_output_as_it_grows(service, gate, folder, redirection, which):
    activity = service.submit(gate.job(f"echo early {redirection}", f"printf late {redirection}",
                                       extensions=stage("go", UPLOAD)))
    with open(folder / "shown", "w") as shown, start(service, "output", "--follow", activity, *which,
                                                     stdout=shown) as client:
        try:
            upload(service, activity, "go", b"")
            eventually(lambda: (folder / "shown").read_text() == "early\n" or client.poll() is not None)
            assert client.poll() is None
            gate.open()
            assert client.wait(PATIENCE) == 0
        finally:
            client.kill()
    assert (folder / "shown").read_text() == "early\nlate"
    assert service.run("output", "--follow", activity, *which).stdout == "early\nlate"


def test_a_terminal_shows_each_transfers_progress(service, folder):
    def on_terminal(*arguments):
        screen, terminal = pty.openpty()
        shown = bytearray()

        def has_finished():
            status = client.poll()
            while select.select([screen], [], [], 0)[0]:
                shown.extend(os.read(screen, 4096))
            return status is not None

        with start(service, *arguments, stdout=subprocess.PIPE, stderr=terminal, text=True) as client:
            try:
                eventually(has_finished)
            finally:
                client.kill()
                os.close(screen)
                os.close(terminal)
            assert client.returncode == 0 and b"points.bin" in shown and b"%" in shown, shown
            return client.stdout.read()

    (folder / "points.bin").write_bytes(CONTENT * 32)
    activity, = on_terminal("submit", "--input", folder / "points.bin", "--", "true").splitlines()
    has_ended(service, activity)
    assert on_terminal("fetch", activity, folder / "back") == ""
    assert (folder / "back/points.bin").stat().st_size == 32 * MIB
