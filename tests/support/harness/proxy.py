"""A way to the service on which answers get lost."""
import contextlib
import http.server
import threading

from harness.soap import request


@contextlib.contextmanager
def lossy_proxy(service, loses, stops=lambda body: False):
    """Gives its URL. It hangs up on a POST before delivering it if `stops(body)`, and after that if `loses(body)`."""
    class Relay(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            if stops(body):
                return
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
