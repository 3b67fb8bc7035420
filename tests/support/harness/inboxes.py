"""A mail server and a webhook receiver on loopback. Each keeps what it is given, and can be told to refuse."""
import base64
import email
import email.policy
import hashlib
import hmac
import json
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from aiosmtpd.controller import Controller


class MailServer:
    def __init__(self, **options):
        self.mails = []
        self.refusals = 0
        self.is_refusing = False
        self._socket = socket.create_server(("127.0.0.1", 0))
        self.port = self._socket.getsockname()[1]
        self._controller = Controller(self, hostname="127.0.0.1", port=self.port, ready_timeout=60, **options)
        self._controller._create_server = lambda: self._controller.loop.create_server(
            self._controller._factory_invoker, sock=self._socket)
        self.settings = f'notify.smtp = "smtp://127.0.0.1:{self.port}"\nnotify.from = "gridgate@example.org"\n'

    def __enter__(self):
        self._controller.start()
        return self

    def __exit__(self, *_):
        self._controller.stop()

    async def handle_DATA(self, server, session, envelope):
        if self.is_refusing:
            self.refusals += 1
            return "451 try again later"
        mail = email.message_from_bytes(envelope.content, policy=email.policy.default)
        assert envelope.rcpt_tos == [mail["To"]]
        self.mails.append(mail)
        return "250 OK"


class Post:
    def __init__(self, path, headers, body):
        self.path, self.headers, self.body = path, headers, body
        self.json = json.loads(body)

    def is_signed_with(self, secret):
        """As Standard Webhooks has it."""
        key = base64.b64decode(secret.removeprefix("whsec_")) if secret.startswith("whsec_") else secret.encode()
        content = f"{self.headers['webhook-id']}.{self.headers['webhook-timestamp']}.".encode() + self.body
        return self.headers["webhook-signature"] == "v1," + base64.b64encode(
            hmac.digest(key, content, hashlib.sha256)).decode()


class WebhookReceiver:
    def __init__(self):
        self.posts = []
        self.refused = []
        self.refusal = None  # a status, headers and a body
        receiver = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                post = Post(self.path, self.headers, self.rfile.read(int(self.headers["Content-Length"])))
                refusal = receiver.refusal
                (receiver.refused if refusal else receiver.posts).append(post)
                status, headers, body = refusal or (200, {}, b"ok")
                self.send_response(status)
                for name, value in {**headers, "Content-Length": len(body)}.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, kwargs={"poll_interval": 0.05}).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def with_cause(self, cause):
        return [post.json for post in self.posts if post.json.get("Cause") == cause]
