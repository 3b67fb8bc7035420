"""What the tests do inside the machine that scripts/test-vm boots. They run there as root."""
import json
import os
import subprocess
import time
import urllib.error
import urllib.request
from pathlib import Path

URL, PASSWORD = "http://127.0.0.1:19000/", "a password"
CONFIG = Path("/etc/gridgate/gridgate.toml")
GRIDGATED = f"gridgated --config {CONFIG}"
LEFT_WAITING = Path("/trial/left-waiting")  # the id of a job that the first boot leaves for the second


def run(command, status=0):
    result = subprocess.run(command, shell=True, input=PASSWORD, text=True, stdout=subprocess.PIPE,
                            stderr=subprocess.STDOUT, env=os.environ | {"GRIDGATE_PASSWORD": PASSWORD}, timeout=300)
    assert result.returncode == status, f"{command}\n{result.stdout}"
    return result.stdout.strip()


def eventually(probe):
    """The limit only keeps a broken test from hanging."""
    deadline = time.monotonic() + 240
    while not (result := probe()):
        assert time.monotonic() < deadline, f"still {result!r}"
        time.sleep(1)
    return result


def unit(name):
    """One of systemd's properties of the service."""
    return run(f"systemctl show --value --property {name} gridgated")


def healthz():
    try:
        return urllib.request.urlopen(URL + "healthz").read().decode()
    except urllib.error.HTTPError as reply:
        return reply.read().decode()


class Person:
    def __init__(self, name):
        self.name = name

    def admit(self):
        run(f"useradd --create-home {self.name} && {GRIDGATED} --set-password {self.name}")
        run(f"""echo '"user:{self.name}" {self.name}' >>/etc/gridgate/grid-mapfile""")

    def run(self, arguments):
        return run(f"gridgate --url {URL} --user {self.name} {arguments}")

    def status(self, job):
        return next(each for each in json.loads(self.run("jobs --json"))["JobInfo"] if each.get("ActivityID") == job)

    def until(self, job, member, words):
        eventually(lambda: words in str(self.status(job).get(member, "")))

    def outcome(self, job):
        self.until(job, "SubState", "Ended")
        return self.status(job)["Outcome"]


class Runner:
    """A job that counts its runs, and runs until it is let go. It uses the machine's own disk for both."""

    def __init__(self, person, name):
        self.person, self.runs, self.go = person, Path(f"/var/tmp/{name}.runs"), Path(f"/var/tmp/{name}.go")
        script = f"echo ran >>{self.runs}; until [ -e {self.go} ]; do sleep 1; done; echo done"
        self.id = person.run(f"submit -- sh -c '{script}'")

    def started(self):
        self.person.until(self.id, "SubState", "Running")
        eventually(self.runs.exists)
        return self

    def succeeds_once(self):
        self.go.touch()
        assert self.person.outcome(self.id) == "Succeeded"
        assert self.runs.read_text() == "ran\n" and self.person.run(f"output {self.id}") == "done"


ONE, TWO = Person("one"), Person("two")
