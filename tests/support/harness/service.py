"""A private gridgated, and the client pointed at it."""
import json
import re
import signal
import subprocess
import time
from urllib.parse import quote, urlencode

from harness import soap
from harness.places import ACCOUNT, as_account
from harness.waiting import PATIENCE, eventually

_XML_DECLARATION = re.compile(r"\A<\?xml [^>]*>")
_LONGEST_WAIT_FOR_POLL = 3  # seconds


class Service:
    """Starting the client costs more than most requests, so the usual steps of a test go straight over HTTP."""

    listen = "127.0.0.1:0"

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
        self.others_reservations = set()  # by name; close() leaves these alone

    @property
    def log(self):
        return (self.folder / "log").read_text()

    def start(self):
        (self.folder / "gridgate.toml").write_text(self.config)
        with open(self.folder / "log", "a") as log:
            self.process = subprocess.Popen(
                as_account(self.programs / "gridgated", "--config", "gridgate.toml", "--listen", self.listen),
                cwd=self.folder, env=self.environment, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=log,
                text=True)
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
        """Leaves none of its jobs or reservations behind."""
        if self.process is None:
            self.start()
        try:
            unfinished = [job["ActivityID"] for job in self.records("jobs") if job.get("SubState", "Ended") != "Ended"]
            if unfinished:
                self.run("cancel", *unfinished, check=False)
                self.run("wait", "--timeout", "20", *unfinished, check=False)
            for name in self.own_reservations():
                self.run("unreserve", "--force", name, check=False)
        finally:
            self.stop()

    def own_reservations(self):
        return [each["ReservationName"] for each in self.records("reservations")
                if each.get("Owner") == ACCOUNT.pw_name and each["ReservationName"] not in self.others_reservations]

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

    def refusal_of_name(self, *arguments, input=None):
        """What the client says of a job whose queue or reservation the scheduler does not list.

        Only a fresh list can refuse such a job, so a service that has waited in vain for one accepts it. On a busy
        machine that happens, and the job is then deleted and sent again.
        """
        def attempt():
            began = time.monotonic()
            result = self.run("submit", *arguments, input=input, check=False)
            if result.returncode != 0:
                return result.stderr
            assert time.monotonic() - began >= _LONGEST_WAIT_FOR_POLL, "it was accepted without waiting for a list"
            activity = result.stdout.strip()
            self.run("clean", activity)
            eventually(lambda: not self.records("jobs", f"?name={activity}"))
            return None
        return eventually(attempt)

    def get(self, path):
        """The reply to a request that must succeed."""
        reply = soap.get(self, path)
        assert reply.status == 200, f"{reply}\n{self.log}"
        return reply

    def submit(self, document, *flags):
        """Flags are the client's, which is therefore used if there are any."""
        if flags:
            return self.run("submit", *flags, "-", input=document).stdout.strip()
        return soap.id_of(soap.create(self, _XML_DECLARATION.sub("", document)))

    def reserve(self, document, *flags):
        if flags:
            return self.run("reserve", *flags, "-", input=document).stdout.strip()
        reply = soap.call(self, soap.create_reservation(_XML_DECLARATION.sub("", document)))
        return soap.one(reply.result, "*/info:ReservationName").text

    def list(self, kind, *filters):
        """The records of hosts, jobs, queues or reservations. Filters are written as the client's flags."""
        pairs = [(flag.removeprefix("--"), value) for flag, value in zip(filters[::2], filters[1::2], strict=True)]
        return self.records(kind, "?" + urlencode(pairs, quote_via=quote) if pairs else "")

    def records(self, kind, query=""):
        return self.get(f"/v1/{kind}{query}").json[kind[:-1].capitalize() + "Info"]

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

    def wait(self, activity, patience):
        """Returns when the job has ended, or after that many seconds."""
        address = f"{self.url.rstrip('/')}/activities/{activity}"
        longest = PATIENCE // 2  # well within the connection's own time limit
        for waited in range(0, patience, longest):
            timeout = f"<ctl:Timeout>{min(longest, patience - waited)}</ctl:Timeout>"
            reply = soap.call(self, soap.about("ctl:WaitForActivities", address, more=timeout)).result
            if soap.one(reply, "*/bes:ActivityStatus/@state") not in ("Pending", "Running"):
                return

    def finish(self, activity, patience=PATIENCE):
        """The job's JobInfo, once it has ended."""
        self.wait(activity, patience)
        job = self.status(activity)
        assert job["SubState"] == "Ended", f"{job}\n{self.log}"
        return job

    def output(self, activity, file=None):
        """Its standard output, or its standard error for "--stderr", or else a file in its folder."""
        route = {None: "stdout", "--stderr": "stderr"}.get(file) or f"files/{quote(file)}"
        return self.get(f"/v1/jobs/{activity}/{route}").content.decode()


class ServiceThroughClient(Service):
    """For tests whose subject is the client: it submits, reserves, lists, waits and reads output by running that."""

    def submit(self, document, *flags):
        return self.run("submit", *flags, "-", input=document).stdout.strip()

    def reserve(self, document, *flags):
        return self.run("reserve", *flags, "-", input=document).stdout.strip()

    def list(self, kind, *flags):
        return json.loads(self.run(kind, "--json", *flags).stdout)[kind[:-1].capitalize() + "Info"]

    def wait(self, activity, patience):
        self.run("wait", "--timeout", str(patience), activity, check=False, patience=patience + PATIENCE)

    def output(self, activity, *file):
        return self.run("output", activity, *file).stdout
