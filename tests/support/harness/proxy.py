"""A way to the service on which answers get lost."""
import contextlib
import http.server
import threading

from harness.soap import request


@contextlib.contextmanager
def lossy_proxy(service, loses):
    """Gives its URL. It delivers each POST, and hangs up instead of answering if `loses(body)` then says so."""
    class Relay(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            reply = request(service, "POST", self.path, body, dict(self.headers), credentials={})
            if loses(body):
                return
            self.send_response_only(reply.status)
            for name in ("Content-Type", "Content-Encoding"):
                if name in reply.headers:
                    self.send_header(name, reply.headers[name])
            self.send_header("Content-Length", len(reply.content))
            self.end_headers()
            self.wfile.write(reply.content)

    with http.server.HTTPServer(("127.0.0.1", 0), Relay) as server:
        serving = threading.Thread(target=server.serve_forever, args=[0.05])
        serving.start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()
            serving.join()
