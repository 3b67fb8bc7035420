"""One HTTP request."""
import dataclasses
import ssl
import urllib.request
from collections.abc import Mapping

from bench.credentials import Credentials


@dataclasses.dataclass
class Request:
    url: str
    headers: Mapping[str, str]
    body: str = ""  # a GET if there is none
    credentials: Credentials | None = None

    def send(self) -> bytes:
        handlers: list[urllib.request.BaseHandler] = [urllib.request.ProxyHandler({})]
        if self.credentials:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
            context.load_verify_locations(self.credentials.ca_dir / "ca.pem")
            context.load_cert_chain(self.credentials.proxy)
            handlers.append(urllib.request.HTTPSHandler(context=context))
        request = urllib.request.Request(self.url, self.body.encode() or None, dict(self.headers))
        with urllib.request.build_opener(*handlers).open(request) as reply:
            return bytes(reply.read())
