"""Throw-away CAs, and certificates, CRLs and proxies from them."""
import functools
import ipaddress
import itertools
import re
import subprocess
from datetime import timedelta

from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat
from cryptography.x509.oid import NameOID

from harness.records import now

CURRENT, PAST, FUTURE = (-1, 30), (-30, -1), (1, 30)  # days from now
PARTS = {"O": NameOID.ORGANIZATION_NAME, "CN": NameOID.COMMON_NAME, "UID": NameOID.USER_ID,
         "emailAddress": NameOID.EMAIL_ADDRESS}
PROXY_CERT_INFO = x509.ObjectIdentifier("1.3.6.1.5.5.7.1.14")
INHERITS_ALL = bytes.fromhex("300c300a06082b06010505071501")  # its value, with the policy 1.3.6.1.5.5.7.21.1
LIMITED = bytes.fromhex("300f300d060b2b060104019b5001010109")  # and with 1.3.6.1.4.1.3536.1.1.1.9
VOMS_ATTRIBUTES = x509.ObjectIdentifier("1.3.6.1.4.1.8005.100.100.5")
VOMS_HOST = "voms.example.org"


@functools.cache
def rsa_key(purpose):
    """Keys are slow to make, so all that have one purpose are the same."""
    return rsa.generate_private_key(65537, 2048)


def pem(thing):
    if isinstance(thing, rsa.RSAPrivateKey):
        return thing.private_bytes(Encoding.PEM, PrivateFormat.TraditionalOpenSSL, NoEncryption()).decode()
    return thing.public_bytes(Encoding.PEM).decode()


def write(path, text, mode=0o644):
    path.touch()
    path.chmod(mode)
    path.write_bytes(text.encode())
    return path


def x509_name(text):
    r"""From /O=Grid/CN=Name, where \/ is a slash within a value."""
    parts = (part.replace("\\/", "/").split("=", 1) for part in re.split(r"(?<!\\)/", text)[1:])
    return x509.Name([x509.NameAttribute(PARTS[kind], value) for kind, value in parts])


def day(offset):
    return now() + timedelta(days=offset)


class Credential:
    """A file with a certificate, its key and its chain, in the order that a proxy's file has them."""

    def __init__(self, path, name, key=None):
        self.path, self.name, self.key = path, name, key

    @property
    def chain(self):
        return "".join(re.findall(r"-----BEGIN CERTIFICATE-----.*?-----END CERTIFICATE-----\n", self.path.read_text(),
                                  re.DOTALL))

    @property
    def certificate(self):
        return x509.load_pem_x509_certificate(self.chain.encode())

    def crl(self, *revoked, days=CURRENT):
        entries = [x509.RevokedCertificateBuilder(each.certificate.serial_number, day(-1)).build() for each in revoked]
        builder = x509.CertificateRevocationListBuilder(x509_name(self.name), *map(day, days), [], entries)
        return pem(builder.sign(self.key, hashes.SHA256()))


class Pki:
    def __init__(self, folder):
        self._paths = (folder / f"{number}.pem" for number in itertools.count())
        self.ca = self.issue("/O=Grid/CN=Root CA", None, "root", is_ca=True)
        self.intermediate = self.issue("/O=Grid/CN=Intermediate CA", self.ca, "intermediate", is_ca=True)
        self.revoked_ca = self.issue("/O=Grid/CN=Revoked CA", self.ca, "intermediate", is_ca=True)
        self.foreign_ca = self.issue(self.ca.name, None, "forger", is_ca=True)
        self.revoked = self.issue("/O=Grid/CN=User One", self.ca)
        self.revoked_by_intermediate = self.issue("/O=Grid/CN=User One", self.intermediate)
        self.host = self.server(self.intermediate)
        self.voms = self.issue(f"/O=Grid/CN={VOMS_HOST}", self.ca, "host")

        self.ca_dir = folder / "certificates"
        self.ca_dir.mkdir()
        for name, ca, revoked in [("root", self.ca, [self.revoked, self.revoked_ca]),
                                  ("intermediate", self.intermediate, [self.revoked_by_intermediate])]:
            write(self.ca_dir / f"{name}.pem", pem(ca.certificate))
            write(self.ca_dir / f"{name}.crl", ca.crl(*revoked))
        rehash(self.ca_dir)

    def issue(self, name, signer, key="user", is_ca=False, days=CURRENT, extensions=()):
        """Without a signer it is self-signed. `extensions` are pairs of an extension and whether it is critical."""
        key = rsa_key(key)
        usage = x509.KeyUsage(True, False, not is_ca, False, False, is_ca, is_ca, False, False)
        builder = x509.CertificateBuilder(x509_name(signer.name if signer else name), x509_name(name), key.public_key(),
                                          x509.random_serial_number(), *map(day, days))
        for extension, critical in [(x509.BasicConstraints(is_ca, None), True), (usage, True),
                                    (x509.SubjectKeyIdentifier.from_public_key(key.public_key()), False), *extensions]:
            builder = builder.add_extension(extension, critical)
        certificate = builder.sign(signer.key if signer else key, hashes.SHA256())
        chain = signer.chain if signer and signer.name != self.ca.name else ""
        return Credential(write(next(self._paths), pem(certificate) + pem(key) + chain, 0o600), name, key)

    @functools.cache
    def user(self, common_name):
        return self.issue(f"/O=Grid/CN={common_name}", self.ca)

    def server(self, signer, address="127.0.0.1"):
        names = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address(address))])
        return self.issue("/O=Grid/CN=Test Host", signer, "host", extensions=[(names, False)])

    def crafted_proxy(self, signer, name=None, days=CURRENT, policy=INHERITS_ALL, extensions=()):
        """For what the real tools will not make."""
        return self.issue(name or signer.name + "/CN=1", signer, "proxy", days=days,
                          extensions=[(x509.UnrecognizedExtension(PROXY_CERT_INFO, policy), True), *extensions])

    @functools.cache
    def proxy(self, signer, *flags, tool="grid-proxy-init"):
        path = next(self._paths)
        result = subprocess.run([tool, "-cert", signer.path, "-key", signer.path, "-certdir", self.ca_dir, "-out", path,
                                 "-bits", "2048", *flags], env={"PATH": "/usr/bin:/bin", "HOME": str(path.parent)},
                                stdin=subprocess.DEVNULL, capture_output=True, text=True)
        assert result.returncode == 0, result.stdout + result.stderr
        return Credential(path, signer.name)

    def voms_proxy(self, signer, *attributes, server=None, flags=()):
        server = (server or self.voms).path
        return self.proxy(signer, "-rfc", "-newformat", "-voms", attributes[0].split("/")[1],
                          "-uri", f"{VOMS_HOST}:15000", "-hostcert", server, "-hostkey", server, *flags,
                          *(word for each in attributes for word in ("-fqan", each)), tool="voms-proxy-fake")


def rehash(folder):
    subprocess.run(["openssl", "rehash", folder], check=True)
