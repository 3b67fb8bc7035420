"""An HTTP server that gives prepared replies, for what a real service does rarely or never."""
import contextlib
import http.server
import threading
from dataclasses import dataclass, field


@dataclass
class Reply:
    body: str
    status: int = 200
    headers: dict = field(default_factory=dict)


@dataclass
class Request:
    body: str
    authorization: str


SILENCE = None  # in place of a Reply: the connection stays open, and nothing comes


def envelope(body):
    return ('<s:Envelope xmlns:s="http://schemas.xmlsoap.org/soap/envelope/" xmlns:c="urn:gridgate:control:1">'
            f"<s:Body>{body}</s:Body></s:Envelope>")


def job_list(records):
    return Reply(envelope('<GetJobInfoResponse xmlns="urn:gridgate:info:1"><Timestamp>2031-03-04T10:00:00Z</Timestamp>'
                          f"<Stale>false</Stale>{records}</GetJobInfoResponse>"))


def unavailable(words, headers):
    return Reply(envelope(f"<s:Fault><faultcode>s:Server</faultcode><faultstring>{words}</faultstring><detail>"
                          f"<c:ServiceUnavailableFault><c:Message>{words}</c:Message><c:Problem>{words}</c:Problem>"
                          "</c:ServiceUnavailableFault></detail></s:Fault>"), 503, headers)


@contextlib.contextmanager
def scripted_server(*replies):
    """Gives its URL, and a list that grows by each Request. The last reply is repeated."""
    requests = []
    finished = threading.Event()

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            received = self.rfile.read(int(self.headers["Content-Length"])).decode()
            requests.append(Request(received, self.headers["Authorization"]))
            reply = replies[min(len(requests), len(replies)) - 1]
            if reply is SILENCE:
                finished.wait()
                return
            body = reply.body.encode()
            self.send_response_only(reply.status)
            for name, value in {"Content-Length": len(body), **reply.headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        serving = threading.Thread(target=server.serve_forever, args=[0.05])
        serving.start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/", requests
        finally:
            finished.set()
            server.shutdown()
            serving.join()
