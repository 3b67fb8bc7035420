"""ARC's REST interface, for a caller of a site."""
import datetime
import json

from cryptography import x509
from cryptography.hazmat.primitives import hashes

from harness import soap
from harness.waiting import eventually
from site_mode.pki import INHERITS_ALL, PROXY_CERT_INFO, pem

FINAL = ("FINISHED", "FAILED", "KILLED")


def shell(commands, more=""):
    """In xRSL."""
    return f"&(executable=/bin/sh)(arguments=-c ^~{commands}~^)(stdout=out)(stderr=err){more}"


def waiting(more=""):
    """A job that costs nothing, and stays as it is until "go" is uploaded."""
    return f'&(executable=/bin/true)(inputfiles=(go "")){more}'


def adl(application="", resources="", staging="", program="<Path>/bin/true</Path>"):
    return (f'<ActivityDescription xmlns="http://www.eu-emi.eu/es/2010/12/adl"><Application><Executable>{program}'
            f"</Executable>{application}</Application><Resources>{resources}</Resources>"
            f"<DataStaging>{staging}</DataStaging></ActivityDescription>")


def signed(request, signer, seconds=3600):
    """A proxy for the request's key, and then its chain."""
    now = datetime.datetime.now(datetime.timezone.utc)
    issuer, serial = signer.certificate.subject, x509.random_serial_number() % 10**9
    subject = x509.Name([*issuer, x509.NameAttribute(x509.NameOID.COMMON_NAME, str(serial))])
    builder = x509.CertificateBuilder(issuer, subject, x509.load_pem_x509_csr(request).public_key(), serial,
                                      now - datetime.timedelta(minutes=5), now + datetime.timedelta(seconds=seconds))
    builder = builder.add_extension(x509.UnrecognizedExtension(PROXY_CERT_INFO, INHERITS_ALL), True)
    return pem(builder.sign(signer.key, hashes.SHA256())) + signer.chain


class Arex:
    def __init__(self, caller, version="1.0"):
        self.caller, self.base = caller, f"/arex/rest/{version}/"

    def send(self, method, path, body=None, **headers):
        headers = {"Accept": "application/json", **{name.replace("_", "-"): value for name, value in headers.items()}}
        return soap.request(self.caller, method, path if path.startswith("/") else self.base + path,
                            body.encode() if isinstance(body, str) else body, headers)

    def ok(self, method, path, body=None, status=200, **headers):
        reply = self.send(method, path, body, **headers)
        assert reply.status == status, reply
        return reply

    def new(self, description, query="", **headers):
        """The entry for each job."""
        return self.ok("POST", f"jobs?action=new{query}", description, 201, **headers).json["job"]

    def submit(self, description, query=""):
        entry, = self.new(description, query)
        assert entry["status-code"] == "201", entry
        return entry["id"]

    def refusal(self, description, query=""):
        entry, = self.new(description, query)
        assert entry["status-code"] == "500" and "id" not in entry, entry
        return entry["reason"]

    def act(self, action, *ids):
        return self.ok("POST", f"jobs?action={action}", json.dumps({"job": [{"id": id} for id in ids]}),
                       201).json["job"]

    def codes(self, action, *ids):
        return [entry["status-code"] for entry in self.act(action, *ids)]

    def state(self, id):
        return self.act("status", id)[0]["state"]

    def reaches(self, id, state):
        eventually(lambda: self.state(id) == state)

    def finish(self, id):
        eventually(lambda: self.state(id) in FINAL)
        return self.state(id)

    def info(self, id):
        return self.act("info", id)[0]["info_document"]["ComputingActivity"]

    def listed(self, query=""):
        return [entry["id"] for entry in self.ok("GET", f"jobs{query}").json["job"]]

    def upload(self, id, name, content=""):
        self.ok("PUT", f"jobs/{id}/session/{name}", content)

    def read(self, id, name="out"):
        return self.ok("GET", f"jobs/{id}/session/{name}").content.decode()

    def diagnosis(self, id, name="errors"):
        return self.ok("GET", f"jobs/{id}/diagnose/{name}").content.decode()

    def printed_by(self, description):
        id = self.submit(description)
        assert self.finish(id) == "FINISHED", self.diagnosis(id)
        return self.read(id)

    def delegate(self, signer, id=None, seconds=3600):
        """Makes a delegation or renews one. Gives its id, and the certificates."""
        reply = self.ok("POST", f"delegations/{id}?action=renew" if id else "delegations?action=new", "", 201)
        certificates = signed(reply.content, signer, seconds)
        self.ok("PUT", reply.headers["location"], certificates)
        return reply.headers["location"].rpartition("/")[2], certificates

    def delegations(self, query=""):
        return [entry["id"] for entry in self.ok("GET", f"delegations{query}").json["delegation"]]
