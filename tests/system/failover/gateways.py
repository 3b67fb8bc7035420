"""Two personal gateways on one database, and a client that knows both."""
import http.client
import signal
from contextlib import closing
from urllib.parse import urlsplit

from failover.postgres import Link
from harness.places import remove_folder, scratch_folder, steady_port
from harness.service import Service
from harness.waiting import eventually


def activities(gateway, query=""):
    """Their ids, without the jobs that earlier tests have left in Slurm's list."""
    return [each["ActivityID"] for each in gateway.records("jobs", "?" + query) if "ActivityID" in each]


def role_of(gateway):
    """None if it does not answer."""
    if not gateway.process or getattr(gateway, "is_frozen", False):
        return None
    address = urlsplit(gateway.url)
    kind, options = (http.client.HTTPSConnection, {"context": gateway.one.tls["context"]}) \
        if address.scheme == "https" else (http.client.HTTPConnection, {})
    try:
        with closing(kind(address.hostname, address.port, timeout=10, **options)) as connection:
            connection.request("GET", "/healthz")
            return connection.getresponse().headers["Gridgate-Role"]
    except (OSError, http.client.HTTPException):
        return None


class Gateway(Service):
    """It keeps its port across restarts, and reaches the database by a link of its own."""

    is_frozen = False

    def __init__(self, programs, postgres, database, config, environment):
        self.link = Link(postgres.port)
        own = f'database = "{postgres.url(database, self.link.port)}"\ndatabase_password_file = "password"\n'
        super().__init__(programs, scratch_folder(), own + config, environment)
        self.listen = f"127.0.0.1:{steady_port()}"
        (self.folder / "password").write_text(postgres.password + "\n")

    def freeze(self):
        self.is_frozen = True
        self.process.send_signal(signal.SIGSTOP)

    def wake(self):
        self.process.send_signal(signal.SIGCONT)
        self.is_frozen = False

    def becomes(self, role):
        eventually(lambda: role_of(self) == role)

    def close(self):
        try:
            self.link.mend()
            if self.process:
                self.wake()
                self.stop()
        finally:
            self.link.close()
            remove_folder(self.folder)


class Pair:
    """`first` is started first, and so leads."""

    run, refusal = Service.run, Service.refusal

    def __init__(self, first, second):
        self.first, self.second = self.both = first.start(), second.start()
        self.programs, self.folder = first.programs, first.folder
        self.environment = {**first.environment, "GRIDGATE_URL": f"{first.url},{second.url}"}

    @property
    def log(self):
        return "\n".join(each.log for each in self.both)

    def leader(self):
        return eventually(lambda: next((each for each in self.both if role_of(each) == "leader"), None))
