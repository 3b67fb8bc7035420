"""A private gridgated, and the client pointed at it."""
import json
import signal
import subprocess
from urllib.parse import quote

from harness import soap
from harness.places import AS_ACCOUNT
from harness.waiting import PATIENCE, eventually


class Service:
    def __init__(self, programs, folder, config="", environment=None):
        self.programs = programs
        self.folder = folder
        self.state = folder / "gridgate"
        self.config = config
        self.environment = {"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "XDG_STATE_HOME": str(folder),
                            **(environment or {})}
        self.process = None
        self.url = None
        self.token = None

    @property
    def log(self):
        return (self.folder / "log").read_text()

    def start(self):
        (self.folder / "gridgate.toml").write_text(self.config)
        with open(self.folder / "log", "a") as log:
            self.process = subprocess.Popen(
                [self.programs / "gridgated", "--config", "gridgate.toml", "--listen", "127.0.0.1:0"],
                cwd=self.folder, env=self.environment, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=log,
                text=True, **AS_ACCOUNT)
        with self.process.stdout as announcements:
            line = announcements.readline()
        assert line.startswith("listening on "), self.log
        self.url = line.split()[-1]
        self.token = (self.state / "token").read_text().strip()
        return self

    def stop(self):
        """Also fails the test if the service had crashed, or a sanitizer had something to say."""
        self.process.terminate()
        assert self.process.wait(PATIENCE) == 0, self.log
        self.process = None

    def crash(self):
        self.process.kill()
        assert self.process.wait(PATIENCE) == -signal.SIGKILL, self.log
        self.process = None

    def close(self):
        """Leaves no job or reservation behind."""
        if self.process is None:
            self.start()
        try:
            unfinished = [job["ActivityID"] for job in self.records("jobs") if job.get("SubState", "Ended") != "Ended"]
            if unfinished:
                self.run("cancel", *unfinished, check=False)
                self.run("wait", "--timeout", "20", *unfinished, check=False)
            for reservation in self.records("reservations"):
                self.run("unreserve", "--force", reservation["ReservationName"], check=False)
        finally:
            self.stop()

    def run(self, *arguments, input=None, check=True, patience=3 * PATIENCE):
        """Runs the client. Its output is text with line ends as they were."""
        result = subprocess.run([self.programs / "gridgate", *arguments], input=(input or "").encode(),
                                cwd=self.folder, env=self.environment, capture_output=True, timeout=patience)
        result.stdout, result.stderr = result.stdout.decode(), result.stderr.decode()
        assert result.returncode == 0 or not check, f"{result.stderr}\n{self.log}"
        return result

    def refusal(self, *arguments, input=None):
        """What the client says when it fails, as it must."""
        result = self.run(*arguments, input=input, check=False)
        assert result.returncode != 0, result.stdout
        return result.stderr

    def submit(self, document, *flags):
        return self.run("submit", *flags, "-", input=document).stdout.strip()

    def reserve(self, document, *flags):
        return self.run("reserve", *flags, "-", input=document).stdout.strip()

    def list(self, kind, *flags):
        """The records of hosts, jobs, queues or reservations."""
        return json.loads(self.run(kind, "--json", *flags).stdout)[kind[:-1].capitalize() + "Info"]

    def records(self, kind, query=""):
        """Not through the client, for what is asked so often that starting it would take much of the processors."""
        return soap.get(self, f"/v1/{kind}{query}").json[kind[:-1].capitalize() + "Info"]

    def status(self, activity):
        found = self.records("jobs", f"?name={quote(activity)}")
        assert found, f"there is no activity {activity}"
        return found[0]

    def reaches(self, activity, substate, patience=PATIENCE):
        """The job's JobInfo, once it is in that SubState."""
        def probe():
            job = self.status(activity)
            assert job["SubState"] == substate or job["SubState"] != "Ended", job
            return job["SubState"] == substate and job
        return eventually(probe, patience)

    def finish(self, activity, patience=PATIENCE):
        """The job's JobInfo, once it has ended."""
        self.run("wait", "--timeout", str(patience), activity, check=False, patience=patience + PATIENCE)
        job = self.status(activity)
        assert job["SubState"] == "Ended", f"{job}\n{self.log}"
        return job

    def output(self, activity, *file):
        return self.run("output", activity, *file).stdout
