"""A throw-away grid CA, with a host's certificate, a user's, and a proxy of that."""
import subprocess
from pathlib import Path

from bench.places import scratch_folder

USER = "/O=Grid/CN=Bench User"


class Credentials:
    def __init__(self) -> None:
        self.folder = scratch_folder("root") / "pki"
        self.ca_dir = self.folder / "certificates"
        self.ca_dir.mkdir(parents=True)
        self.issue("ca", "/O=Grid/CN=Bench CA", "keyUsage=critical,keyCertSign,cRLSign")
        (self.ca_dir / "ca.pem").write_bytes((self.folder / "ca.pem").read_bytes())
        self.run("openssl", "rehash", self.ca_dir)
        (self.ca_dir / next(self.ca_dir.glob("*.0")).with_suffix(".signing_policy").name).write_text(
            "access_id_CA X509 '/O=Grid/CN=Bench CA'\npos_rights globus CA:sign\n"
            "cond_subjects globus '\"/O=Grid/*\"'\n")

        end_entity = ("basicConstraints=critical,CA:false", "keyUsage=critical,digitalSignature,keyEncipherment")
        self.issue("host", "/O=Grid/CN=localhost", *end_entity, "subjectAltName=DNS:localhost,IP:127.0.0.1")
        self.issue("user", USER, *end_entity)
        self.host_certificate, self.host_key = self.folder / "host.pem", self.folder / "host.key"
        self.proxy = self.folder / "proxy.pem"
        self.run("grid-proxy-init", "-cert", "user.pem", "-key", "user.key", "-certdir", self.ca_dir, "-bits", "2048",
                 "-out", self.proxy)

    def run(self, *arguments: str | Path) -> None:
        subprocess.run(arguments, cwd=self.folder, check=True, capture_output=True)

    def issue(self, name: str, subject: str, *extensions: str) -> None:
        signer = [] if name == "ca" else ["-CA", "ca.pem", "-CAkey", "ca.key"]
        self.run("openssl", "req", "-x509", "-newkey", "rsa:2048", "-noenc", "-days", "2", "-subj", subject, *signer,
                 *(word for each in extensions for word in ("-addext", each)),
                 "-keyout", f"{name}.key", "-out", f"{name}.pem")
