"""A site of its own: root's files, and a gridgated that root starts."""
import json
import os
import re
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

from harness.places import remove_folder
from harness.service import Service
from harness.soap import about
from harness.waiting import PATIENCE, eventually
from site_mode.caller import PASSWORD, Caller, address_of
from site_mode.issuer import AUDIENCE
from site_mode.pki import VOMS_HOST, pem, write

# scripts/make-test-accounts makes these.
SERVICE, ONE, TWO, THREE = "gridgate-service", "gridgate-one", "gridgate-two", "gridgate-three"
POOL = ["gridgate-pool1", "gridgate-pool2"]

GRIDMAP = f"""
"/O=Grid/CN=User One" {ONE}
"/O=Grid/CN=User Two" {TWO}
"/O=Grid/CN=Sharer" {ONE}
"/O=Grid/CN=Banned" {ONE}
"/O=Grid/CN=Banned Admin" {ONE}
"/alpha/Role=production" {TWO}
"/alpha/*" {THREE}
"token:ISSUER,one" {ONE}
"token:ISSUER,two" {TWO}
"token:ISSUER,admin" {THREE}
"token:ISSUER,banned" {ONE}
"group:ISSUER,/beta" {THREE}
"group:ISSUER,/gamma" {TWO}
user:portal {TWO}
user:banned {TWO}
"""
BANS = """
"/O=Grid/CN=Banned"
"/O=Grid/CN=Banned Admin"
"/alpha/outcasts"
"token:ISSUER,banned"
"group:ISSUER,/outcasts"
user:banned
"""
SETTINGS = {
    "backend": "local", "listen": "127.0.0.1:0", "state_dir": "state", "jobs_dir": "jobs", "service_user": SERVICE,
    "poll_interval": "1s", "record_grace": "2s", "local.cpus": 16, "local.kill_grace": "1s", "log.level": "debug",
    "tls.certificate": "hostcert.pem", "tls.key": "hostkey.pem", "tls.ca_dir": "certificates",
    "auth.gridmap": "grid-mapfile", "auth.bans": "bans", "auth.passwords": "passwords", "auth.voms_dir": "vomsdir",
    "auth.issuers": ["ISSUER"], "auth.audiences": ["urn:example:unused", AUDIENCE],
    "auth.admins": ["/O=Grid/CN=Admin", "/O=Grid/CN=Banned Admin", "token:ISSUER,admin"],
    "auth.monitors": ["/O=Grid/CN=Monitor"],
    "auth.reservers": ["/O=Grid/CN=User One", "/O=Grid/CN=Sharer"],
    "auth.suspenders": ["/O=Grid/CN=User One"],
}


class Site:
    """In its files ISSUER stands for the issuer's address. A setting of None is left out."""

    def __init__(self, programs, pki, issuer, settings=None, gridmap=GRIDMAP, users=(), environment=None):
        self.programs, self.pki, self.issuer = programs, pki, issuer
        self.environment = {"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", **(environment or {})}
        self.process = self.url = None
        self.folder = Path(tempfile.mkdtemp(prefix="gg-"))
        self.folder.chmod(0o755)
        self.state, self.jobs = self.folder / "state", self.folder / "jobs"

        shutil.copytree(pki.ca_dir, self.folder / "certificates", symlinks=True)
        (self.folder / "vomsdir/alpha").mkdir(parents=True)
        self.write(f"vomsdir/alpha/{VOMS_HOST}.lsc", f"{pki.voms.name}\n{pki.ca.name}\n")
        self.present(pki.host)
        self.write("grid-mapfile", gridmap)
        self.write("bans", BANS)
        self.write("passwords", "", 0o600)
        self.configure(settings or {})
        for name in users:
            self.set_password(name)
        self.one, self.two, self.sharer, self.admin, self.monitor = map(
            self.user, ["User One", "User Two", "Sharer", "Admin", "Monitor"])

    def __enter__(self):
        return self

    def __exit__(self, *_):
        """Leaves no job behind."""
        try:
            if self.process:
                self._end_jobs_and_stop()
        finally:
            remove_folder(self.folder)

    def _end_jobs_and_stop(self):
        admin = self.admin if str(self.url).startswith("https:") else self.bearer("admin")
        try:
            if any(self.jobs.glob("*/*")):
                jobs = [address_of(job["ActivityID"]) for job in admin.list("jobs")
                        if job.get("SubState", "Ended") != "Ended"]
                admin.call(about("bes:TerminateActivities", *jobs))
                admin.call(about("ctl:WaitForActivities", *jobs, more="<ctl:Timeout>20</ctl:Timeout>"))
        finally:
            self.stop()

    def write(self, name, text, mode=0o644):
        return write(self.folder / name, text.replace("ISSUER", self.issuer.url), mode)

    def configure(self, changes):
        settings = {**SETTINGS, **changes}.items()
        self.write("gridgate.toml", "".join(f"{key} = {json.dumps(value)}\n" for key, value in settings
                                            if value is not None))

    def present(self, credential):
        write(self.folder / "hostcert.pem", credential.chain)
        write(self.folder / "hostkey.pem", pem(credential.key), 0o600)

    @property
    def _command(self):
        return [self.programs / "gridgated", "--config", self.folder / "gridgate.toml"]

    def gridgated(self, *flags, input=""):
        """Runs it to its end."""
        return subprocess.run([*self._command, *flags], input=input, env=self.environment, cwd="/", text=True,
                              capture_output=True, timeout=PATIENCE)

    def set_password(self, name, password=PASSWORD):
        result = self.gridgated("--set-password", name, input=password + "\n")
        assert result.returncode == 0, result.stderr

    def start(self):
        """Root has a supplementary group here, which nothing must inherit."""
        with open(self.folder / "log", "a") as log:
            self.process = subprocess.Popen(self._command, env=self.environment, cwd="/", stdin=subprocess.DEVNULL,
                                            stdout=subprocess.PIPE, stderr=log, text=True, extra_groups=[os.getgid()])
        with self.process.stdout as announcements:
            line = announcements.readline()
        assert line.startswith("listening on "), self.log
        self.url = line.split()[-1]
        return self

    log, stop, crash = Service.log, Service.stop, Service.crash

    def reload(self):
        """The log's line about it."""
        def reports():
            return re.findall(r"^.*(?:reloaded|cannot reload).*\n", self.log, re.MULTILINE)

        earlier = len(reports())
        self.process.send_signal(signal.SIGHUP)
        return eventually(lambda: reports()[earlier:])[0]

    @property
    def audit(self):
        return [json.loads(line) for line in (self.state / "audit.log").read_text().split("\n")[:-1]]

    def environment_of(self, credential):
        """For the client. The credential is a certificate, a proxy or a token."""
        proof = {"BEARER_TOKEN": credential} if isinstance(credential, str) else {"X509_USER_PROXY": credential.path}
        return {"PATH": f"{self.programs}:/usr/bin:/bin", "TZ": "UTC", "GRIDGATE_URL": self.url, "HOME": "/nonexistent",
                "X509_CERT_DIR": self.pki.ca_dir, **proof}

    def client(self, credential, *arguments, fails=False):
        """Gives its output, or its complaint if it must fail."""
        result = subprocess.run([self.programs / "gridgate", *arguments], env=self.environment_of(credential),
                                capture_output=True, text=True, timeout=2 * PATIENCE)
        assert (result.returncode != 0) == fails, result.stdout + result.stderr
        return result.stderr if fails else result.stdout

    def administer(self, *arguments, fails=False):
        return self.client(self.pki.user("Admin"), "admin", *arguments, fails=fails)

    def caller(self, *certificate, **credentials):
        return Caller(self, *certificate, **credentials)

    def user(self, common_name):
        return self.caller(self.pki.user(common_name))

    def bearer(self, *subject, **changes):
        return self.caller(token=self.issuer.token(*subject, **changes))
