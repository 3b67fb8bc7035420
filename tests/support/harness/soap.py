"""SOAP and plain HTTP, written by hand. Every SOAP reply is checked against the schemas, and every reply under
/v1 against the OpenAPI description."""
import functools
import http.client
import json
import socket
from contextlib import closing, nullcontext
from urllib.parse import urlsplit

from lxml import etree

from harness import openapi
from harness.documents import ARDL, JSDL, POSIX
from harness.places import REFERENCE, ROOT
from harness.waiting import PATIENCE

NAMESPACES = {
    "soap": "http://schemas.xmlsoap.org/soap/envelope/",
    "wsa": "http://www.w3.org/2005/08/addressing",
    "wsse": "http://docs.oasis-open.org/wss/2004/01/oasis-200401-wss-wssecurity-secext-1.0.xsd",
    "bes": "http://schemas.ggf.org/bes/2006/08/bes-factory",
    "mgmt": "http://schemas.ggf.org/bes/2006/08/bes-management",
    "bp": "http://schemas.ogf.org/hpcp/2007/01/bp",
    "ctl": "urn:gridgate:control:1",
    "info": "urn:gridgate:info:1",
    "ardl": ARDL,
    "jsdl": JSDL,
    "posix": POSIX,
}
DRAFT = "/bes-2007"


@functools.cache
def schema(path):
    return etree.XMLSchema(etree.parse(str(path)))


def find(element, path):
    return element.xpath(path, namespaces=NAMESPACES)


def one(element, path):
    found = find(element, path)
    assert len(found) == 1, f"{len(found)} of {path} in {etree.tostring(element)[:2000]}"
    return found[0]


def name_of(element):
    return etree.QName(element).localname


def check_message(envelope):
    """Against our own schemas and, where they are at hand, the official ones."""
    body = one(envelope, "soap:Body/*")
    schema(ROOT / "wsdl/messages.xsd").assertValid(one(body, "detail/*") if name_of(body) == "Fault" else body)
    if REFERENCE.is_dir():
        schema(REFERENCE / "standards/all-bes.xsd").assertValid(envelope)


def envelope(body, header=""):
    """Adds no lines, so a fault's line is that of the embedded document."""
    declarations = " ".join(f'xmlns:{prefix}="{uri}"' for prefix, uri in NAMESPACES.items())
    header = header and f"<soap:Header>{header}</soap:Header>"
    return f"<soap:Envelope {declarations}>{header}<soap:Body>{body}</soap:Body></soap:Envelope>"


def create_activity(document, key=None):
    key = "" if key is None else f"<ctl:IdempotentActivityID>{key}</ctl:IdempotentActivityID>"
    return f"<bes:CreateActivity><bes:ActivityDocument>{document}{key}</bes:ActivityDocument></bes:CreateActivity>"


def create_reservation(document, key=None):
    key = "" if key is None else f"<ardl:IdempotentActivityID>{key}</ardl:IdempotentActivityID>"
    return f"<ardl:CreateReservation>{document}{key}</ardl:CreateReservation>"


def about(operation, *addresses, more=""):
    """The request of an operation on a list of activities, such as bes:GetActivityStatuses."""
    identifier = operation.split(":")[0] + ":ActivityIdentifier"
    references = "".join(f"<{identifier}><wsa:Address>{each}</wsa:Address></{identifier}>" for each in addresses)
    return f"<{operation}>{references}{more}</{operation}>"


def id_of(address):
    return address.rsplit("/", 1)[-1]


def line_of(fragment, document):
    return document[:document.index(fragment)].count("\n") + 1


class Reply:
    def __init__(self, response):
        self.status, self.reason = response.status, response.reason
        self.headers = response.headers
        self.content = response.read()

    def __repr__(self):
        return f"<{self.status} {self.content[:2000]}>"

    @functools.cached_property
    def xml(self):
        return etree.fromstring(self.content)

    @property
    def json(self):
        return json.loads(self.content)

    @property
    def result(self):
        """The response element of a call that must have succeeded."""
        assert self.status == 200, self
        return one(self.xml, "soap:Body/*")

    @property
    def address(self):
        return one(self.result, "bes:ActivityIdentifier/wsa:Address").text

    def fault(self, kind, status=500):
        """The faultstring of a call that must have failed with this detail, such as bes:NotAuthorizedFault."""
        assert self.status == status, self
        one(self.xml, f"soap:Body/soap:Fault/detail/{kind}")
        return one(self.xml, "soap:Body/soap:Fault/faultstring").text

    @property
    def problems(self):
        """The element and line of each thing that a fault says is wrong."""
        return [(each.get("element"), int(each.get("line", 0))) for each in find(self.xml, "//ctl:Problem")]


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def connect(service):
    """For an https:// address, `service.tls` has further arguments of the connection, such as its context."""
    url = urlsplit(service.url)
    if url.scheme == "https":
        return http.client.HTTPSConnection(url.netloc, timeout=PATIENCE, **service.tls)
    return http.client.HTTPConnection(url.netloc, timeout=PATIENCE)


def open_socket(service):
    url = urlsplit(service.url)
    return socket.create_connection((url.hostname, url.port), timeout=PATIENCE)


def read_reply(sock):
    with http.client.HTTPResponse(sock) as response:
        response.begin()
        return Reply(response)


def credentials_of(caller):
    """For a personal service, or for a caller of a site."""
    return caller.headers if hasattr(caller, "headers") else bearer(caller.token)


def request(service, method, path, body=None, headers=None, credentials=None, connection=None):
    """The path goes as it is. `credentials` are headers, by default the caller's own.

    A connection that is given stays open. Otherwise the request has one of its own.
    """
    credentials = credentials_of(service) if credentials is None else credentials
    with nullcontext(connection) if connection else closing(connect(service)) as connection:
        connection.request(method, path, body, {**credentials, **(headers or {})})
        reply = Reply(connection.getresponse())
    openapi.check_reply(method, path, reply)
    return reply


def get(service, path, **options):
    return request(service, "GET", path, **options)


def post(service, message, path="/", headers=None, **options):
    """`message` is text, bytes, or a list of bytes to send as chunks."""
    message = message.encode() if isinstance(message, str) else message
    reply = request(service, "POST", path, message, {"Content-Type": "text/xml; charset=utf-8", **(headers or {})},
                    **options)
    assert reply.headers["Content-Type"].startswith("text/xml"), reply
    if not path.startswith(DRAFT):
        check_message(reply.xml)
    return reply


def call(service, body, header="", **options):
    return post(service, envelope(body, header), **options)


def create(service, document, key=None, **options):
    """The new activity's address."""
    return call(service, create_activity(document, key), **options).address


def activities(service):
    """The ids of all activities."""
    return {job["ActivityID"] for job in get(service, "/v1/jobs").json["JobInfo"]}
