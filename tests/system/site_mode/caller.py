"""Someone who calls a site. It has those methods of `Service` that the contract suite's tools need."""
import ssl
from base64 import b64encode
from contextlib import closing, contextmanager

from harness import soap
from harness.documents import job
from harness.records import printed_by
from harness.service import Service
from harness.waiting import PATIENCE

PASSWORD = "correct horse: battery"
REFUSAL = "bes:NotAuthorizedFault"


def basic(name, password=PASSWORD):
    return {"Authorization": "Basic " + b64encode(f"{name}:{password}".encode()).decode()}


def username_token(name, password=PASSWORD):
    return (f"<wsse:UsernameToken><wsse:Username>{name}</wsse:Username>"
            f"<wsse:Password>{password}</wsse:Password></wsse:UsernameToken>")


def trusting(ca_dir):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.load_verify_locations(capath=ca_dir)
    return context


class Caller:
    def __init__(self, site, certificate=None, token=None, headers=None, security="", source="127.0.0.1"):
        """`security` goes in the envelope's WS-Security header."""
        self.site = site
        self._connection = None
        self.headers = soap.bearer(token) if token else headers or {}
        self.security = security and f"<wsse:Security>{security}</wsse:Security>"
        self.tls = {"context": trusting(site.pki.ca_dir), "source_address": (source, 0)}
        if certificate:
            self.tls["context"].load_cert_chain(certificate.path)

    @property
    def url(self):
        return self.site.url

    @contextmanager
    def on_one_connection(self):
        """For long runs of requests, since a TLS handshake costs far more than a request."""
        with closing(soap.connect(self)) as self._connection:
            try:
                yield
            finally:
                self._connection = None

    def get(self, path):
        return soap.get(self, path, credentials=self.headers, connection=self._connection)

    def call(self, body, path="/"):
        return soap.call(self, body, self.security, path=path, credentials=self.headers,
                         connection=self._connection)

    def knock(self):
        """The HTTP status of a request that any known caller may make."""
        return self.get("/v1/queues").status

    def account(self):
        return printed_by(self, job("id", "-un")).strip()

    def submit(self, document, key=None):
        return soap.id_of(self.call(soap.create_activity(document, key)).address)

    def reserve(self, document):
        return soap.one(self.call(soap.create_reservation(document)).result, "*/info:ReservationName").text

    def act(self, operation, activity):
        """Does what must succeed, such as ctl:HoldActivities."""
        reply = self.call(soap.about(operation, address_of(activity)))
        assert not soap.find(reply.result, "//faultstring"), reply

    def list(self, kind, query=""):
        reply = self.get(f"/v1/{kind}?{query}")
        assert reply.status == 200, reply
        return reply.json[kind[:-1].capitalize() + "Info"]

    def status(self, activity):
        found, = self.list("jobs", f"name={activity}")
        return found

    reaches = Service.reaches

    def finish(self, activity, patience=PATIENCE):
        return self.reaches(activity, "Ended", patience)

    def output(self, activity):
        reply = self.get(f"/v1/jobs/{activity}/stdout")
        assert reply.status == 200, reply
        return reply.content.decode()


def address_of(activity):
    return f"https://gate.example.org/activities/{activity}"
