"""Servers on loopback for each scheme. Each serves one folder, and fails or stands still when a test says so."""
import asyncio
import collections
import http.server
import os
import re
import ssl
import threading
import warnings
from base64 import b64encode
from email.utils import formatdate
from typing import NamedTuple
from urllib.parse import quote, unquote, urlsplit

from pyftpdlib.authorizers import DummyAuthorizer
from pyftpdlib.filesystems import AbstractedFS
from pyftpdlib.handlers import FTPHandler
from pyftpdlib.ioloop import IOLoop
from pyftpdlib.servers import FTPServer

from harness.places import ACCOUNT
from harness.waiting import PATIENCE

with warnings.catch_warnings():
    warnings.simplefilter("ignore")  # about old ciphers that it offers
    import asyncssh

USER, PASSWORD, TOKEN = "carrier", "s3cret:p@ss/w%rd", "t0ken-of-the-carrier"
BASIC = "Basic " + b64encode(f"{USER}:{PASSWORD}".encode()).decode()
BLOCK = 64 * 1024


class Brake:
    """Stops a server once, when it has moved so many bytes, until it is released."""

    def __init__(self, after):
        self._left = after
        self._reached, self._released = threading.Event(), threading.Event()

    def count(self, size):
        self._left -= size
        if self._left < 0 and not self._reached.is_set():
            self._reached.set()
            self._released.wait()

    def wait(self):
        assert self._reached.wait(PATIENCE), "the transfer did not get that far"

    def release(self):
        self._released.set()


class Server:
    """By itself, it stands for `file` URLs."""
    scheme, address, needs_password = "file", "", False

    def __init__(self, root):
        self.root = root
        self.starts = []  # the offset at which each transfer began
        self.busy = set()  # the transfers that have not ended
        self._brake = Brake(float("inf"))

    def url(self, name="", userinfo=""):
        path = f"/{name}" if self.address else f"{self.root}/{name}"
        return f"{self.scheme}://{userinfo and userinfo + '@'}{self.address}{quote(path)}"

    def put(self, name, content):
        """Gives its URL."""
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        os.chown(path, ACCOUNT.pw_uid, ACCOUNT.pw_gid)
        return self.url(name)

    def read(self, name):
        return (self.root / name).read_bytes()

    def brake(self, after=0):
        self._brake = Brake(after)
        return self._brake

    def moves(self, transfer, offset, size):
        if transfer not in self.busy:
            self.busy.add(transfer)
            self.starts.append(offset)
        self._brake.count(size)

    def close(self):
        self._brake.release()


class Request(NamedTuple):
    method: str
    path: str
    headers: dict


class Cut(NamedTuple):
    """Hangs up after so many bytes of the body."""
    after: int


class Busy(NamedTuple):
    """Asks the client to come back after so long."""
    seconds: int
    status: int = 429


class Web(Server):
    """HTTP, or HTTPS with the certificate and key in that file."""

    def __init__(self, root, certificate=None, host="127.0.0.1"):
        super().__init__(root)
        self.requests = []
        self.faults = collections.defaultdict(list)  # for a name: a status, Cut or Busy for each coming GET or PUT
        self.digests = collections.defaultdict(list)  # for a name: the Digest header of each coming GET or HEAD
        self.needs_folders = False  # like WebDAV, it makes no folder for a PUT
        self.redirects = {}  # from a name to a URL
        self.authorization = None  # the header that it demands
        self.obeys_ranges = self.tells_length = True
        self._server = http.server.ThreadingHTTPServer((host, 0), _WebHandler)
        self._server.web = self
        self.scheme, self.address = "https" if certificate else "http", f"{host}:{self._server.server_port}"
        if certificate:
            self.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            self.tls.load_cert_chain(certificate)
            self._server.socket = self.tls.wrap_socket(self._server.socket, True, do_handshake_on_connect=False)
        threading.Thread(target=self._server.serve_forever, args=[0.02]).start()

    def asked(self, method="GET"):
        """The names, in order."""
        return [unquote(urlsplit(each.path).path)[1:] for each in self.requests if each.method == method]

    def close(self):
        super().close()
        self._server.shutdown()
        self._server.server_close()


class _WebHandler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def log_message(self, *_):
        pass

    def handle(self):
        try:
            super().handle()
        except (ConnectionError, ssl.SSLError):
            pass
        finally:
            self.server.web.busy.discard(self)

    def do_GET(self):
        web, name = self.server.web, unquote(urlsplit(self.path).path)[1:]
        web.requests.append(Request(self.command, self.path, dict(self.headers)))
        path = (web.root / name).resolve()
        fault = web.faults[name].pop(0) if web.faults[name] and self.command != "HEAD" else None
        if web.authorization not in (None, self.headers["Authorization"]):
            self._refuse(401, {"WWW-Authenticate": web.authorization.split()[0] + ' realm="test"'})
        elif name in web.redirects:
            self._refuse(307, {"Location": web.redirects[name]})
        elif isinstance(fault, Busy):
            self._refuse(fault.status, {"Retry-After": fault.seconds})
        elif isinstance(fault, int):
            self._refuse(fault)
        elif not path.is_relative_to(web.root):
            self._refuse(403)
        elif self.command in ("GET", "HEAD"):
            self._send(web, name, fault) if path.is_file() else self._refuse(404)
        elif web.needs_folders and not path.parent.exists():
            self._refuse(409)
        elif self.command == "MKCOL":
            path.mkdir()
            self._begin(201, {"Content-Length": 0})
        elif self.headers["If-None-Match"] == "*" and path.exists():
            self._refuse(412)
        else:
            self._receive(web, path, fault)

    do_HEAD = do_MKCOL = do_PUT = do_GET

    def _begin(self, status, headers):
        self.send_response(status)
        for name, value in {**headers, "Connection": "close"}.items():
            self.send_header(name, value)
        self.end_headers()

    def _refuse(self, status, headers={}):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self._begin(status, {**headers, "Content-Length": 9})
        if self.command != "HEAD":
            self.wfile.write(b"not this\n")

    def _send(self, web, name, cut):
        path = web.root / name
        status = path.stat()
        size, first = status.st_size, 0
        headers = {"Last-Modified": formatdate(status.st_mtime, usegmt=True), "ETag": f'"{size}-{status.st_mtime_ns}"'}
        if web.digests[name]:
            headers["Digest"] = web.digests[name].pop(0)
        wanted = re.fullmatch(r"bytes=(\d+)-(\d*)", self.headers.get("Range", ""))
        if wanted and web.obeys_ranges and self.headers["If-Range"] in (None, *headers.values()):
            first = int(wanted[1])
            if first >= size:
                return self._refuse(416, {"Content-Range": f"bytes */{size}"})
            headers["Content-Range"] = f"bytes {first}-{size - 1}/{size}"
        if web.obeys_ranges:
            headers["Accept-Ranges"] = "bytes"
        if web.tells_length:
            headers["Content-Length"] = size - first
        self._begin(206 if "Content-Range" in headers else 200, headers)
        left = 0 if self.command == "HEAD" else cut.after if cut else size
        with open(path, "rb") as file:
            file.seek(first)
            while block := file.read(min(BLOCK, left)):
                web.moves(self, first, len(block))
                self.wfile.write(block)
                left -= len(block)

    def _receive(self, web, path, cut):
        size, content = int(self.headers["Content-Length"]), bytearray()
        while block := self.rfile.read(min(BLOCK, (cut.after if cut else size) - len(content))):
            web.moves(self, 0, len(block))
            content += block
        self.close_connection = True
        if len(content) == size:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
            self._begin(201, {"Content-Length": 0})


class _WatchedFile:
    def __init__(self, server, file):
        self._server, self._file = server, file

    def __getattr__(self, name):
        return getattr(self._file, name)

    def read(self, size):
        offset, block = self._file.tell(), self._file.read(size)
        self._server.moves(self, offset, len(block))
        return block

    def write(self, block):
        self._server.moves(self, self._file.tell(), len(block))
        return self._file.write(block)

    def close(self):
        self._file.close()
        self._server.busy.discard(self)


class Ftp(Server):
    scheme, needs_password = "ftp", True

    def __init__(self, root):
        super().__init__(root)
        self.faults = []  # a reply for each coming RETR
        server = self

        class Files(AbstractedFS):
            def open(self, name, mode):
                return _WatchedFile(server, open(name, mode))

            def chdir(self, path):
                """The original changes the directory of the whole process."""
                os.listdir(path)
                self.cwd = self.fs2ftp(path)

        class Handler(FTPHandler):
            authorizer, abstracted_fs, use_sendfile, auth_failed_timeout = DummyAuthorizer(), Files, False, 0.001

            def ftp_RETR(self, file):
                return self.respond(server.faults.pop(0)) if server.faults else super().ftp_RETR(file)

        Handler.authorizer.add_user(USER, PASSWORD, str(root), perm="elradfmwMT")
        self._server = FTPServer(("127.0.0.1", 0), Handler, ioloop=IOLoop())
        self.address = "%s:%d" % self._server.address
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._serve)
        self._thread.start()

    def _serve(self):
        while not self._closing.is_set():
            self._server.ioloop.loop(0.02, blocking=False)
        self._server.close_all()

    def close(self):
        super().close()
        self._closing.set()
        self._thread.join()


class Ssh(Server):
    """SFTP and SCP. Its key is new, and `known_as` is the line for known_hosts."""
    needs_password = True

    def __init__(self, root, scheme="sftp"):
        super().__init__(root)
        self.scheme = scheme
        self.passwords = []  # all that it was offered
        self._connections = []
        server, key = self, asyncssh.generate_private_key("ssh-ed25519")

        class Door(asyncssh.SSHServer):
            def connection_made(self, connection):
                server._connections.append(connection)

            def password_auth_supported(self):
                return True

            def validate_password(self, name, password):
                server.passwords.append(password)
                return (name, password) == (USER, PASSWORD)

        class Files(asyncssh.SFTPServer):
            def open(self, *arguments):
                return _WatchedFile(server, super().open(*arguments))

        async def listen():
            return await asyncssh.listen("127.0.0.1", 0, server_factory=Door, server_host_keys=[key], gss_host=None,
                                         sftp_factory=lambda channel: Files(channel, bytes(root)), allow_scp=True)

        self._loop = asyncio.new_event_loop()
        self._listener = self._loop.run_until_complete(listen())
        port = self._listener.sockets[0].getsockname()[1]
        self.address, self.known_as = f"127.0.0.1:{port}", f"[127.0.0.1]:{port} {key.export_public_key().decode()}"
        self._thread = threading.Thread(target=self._loop.run_forever)
        self._thread.start()

    def close(self):
        async def hang_up():
            self._listener.close()
            for connection in self._connections:
                connection.abort()
                await connection.wait_closed()

        super().close()
        asyncio.run_coroutine_threadsafe(hang_up(), self._loop).result(PATIENCE)
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()
