"""The client, with several services that it knows by name."""
import json
import subprocess

from harness.service import Service
from harness.waiting import PATIENCE


class Sites:
    run, refusal = Service.run, Service.refusal

    def __init__(self, folder, **services):
        self.folder, self.services = folder, services
        self.programs = next(iter(services.values())).programs
        self.environment = {"PATH": "/usr/bin:/bin", "XDG_CONFIG_HOME": str(folder), "XDG_STATE_HOME": str(folder)}
        self.file = folder / "gridgate/sites.toml"
        self.file.parent.mkdir()
        self.write()

    def write(self, **urls):
        """`urls` replace the services' own."""
        self.file.write_text("".join(
            f'[{name}]\nurl = "{urls.get(name, each.url)}"\ntoken_file = "{each.state}/token"\ntimeout = "4s"\n'
            for name, each in self.services.items()))

    @property
    def log(self):
        return "\n".join(each.log for each in self.services.values())

    def lines(self, *arguments):
        return self.run(*arguments).stdout.splitlines()

    def records(self, kind, *flags):
        return json.loads(self.run(kind, "--site", "all", "--json", *flags).stdout)[kind[:-1].capitalize() + "Info"]

    def start(self, *arguments):
        return subprocess.Popen([self.programs / "gridgate", *arguments], env=self.environment, text=True,
                                stdout=subprocess.PIPE, stderr=subprocess.PIPE)

    def kill_when(self, due, *arguments):
        """Runs the client until the event is set."""
        with self.start(*arguments) as client:
            try:
                assert due.wait(PATIENCE)
            finally:
                client.kill()
