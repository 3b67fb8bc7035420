"""A real PostgreSQL, and a way to it that can fail."""
import contextlib
import itertools
import selectors
import socket
import threading

from clusters.real import RealCluster


class Postgres(RealCluster):
    name = "postgres"
    _numbers = itertools.count()

    @property
    def password(self):
        return self.environment["PGPASSWORD"]

    @property
    def port(self):
        return int(self.environment["PGPORT"])

    def new_database(self):
        name = f"gate{next(self._numbers)}"
        self.sql("postgres", f"CREATE DATABASE {name}")
        return name

    def url(self, database, port=None):
        return f"postgresql://gridgate@127.0.0.1:{port or self.port}/{database}"

    def sql(self, database, statement):
        return self.run("psql", "-XAtc", statement, database).strip()

    def halt(self, mode="fast"):
        """It keeps its data for restart()."""
        self.script_environment = {"STOP_MODE": mode}
        self._script("stop")

    def stop(self):
        """The data is thrown away, and flushing the thousands of tables that the unit tests leave can take minutes."""
        self.script_environment = {"STOP_MODE": "immediate"}
        super().stop()


class Link:
    """Relays one gateway's connections to the database. While it is cut, bytes vanish and no connection closes."""

    def __init__(self, port):
        self._target = port
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        self.is_cut = False
        self._trap = None
        self._others = {}
        self._dead = set()
        self._is_closing = False
        self._selector = selectors.DefaultSelector()
        self._selector.register(self._listener, selectors.EVENT_READ)
        self._thread = threading.Thread(target=self._relay)
        self._thread.start()

    def cut_at(self, text, delivers):
        """Cuts when the gateway sends that text, which with `delivers` still reaches the database."""
        self._trap = text, delivers

    def mend(self):
        """A connection that has lost bytes stays dead."""
        self._trap, self.is_cut = None, False

    def close(self):
        self._is_closing = True
        self._thread.join()
        for each in [self._listener, *self._others]:
            each.close()

    def _relay(self):
        while not self._is_closing:
            for key, _ in self._selector.select(0.1):
                if key.fileobj is self._listener:
                    self._accept()
                elif key.fileobj in self._others:
                    self._pass_on(key.fileobj)

    def _accept(self):
        near = self._listener.accept()[0]
        try:
            far = socket.create_connection(("127.0.0.1", self._target))
        except OSError:
            return near.close()
        self._others.update({near: far, far: near})
        for each in (near, far):
            each.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self._selector.register(each, selectors.EVENT_READ)

    def _pass_on(self, source):
        target = self._others[source]
        data = b""
        with contextlib.suppress(OSError):
            data = source.recv(1 << 20)
        is_lost = self.is_cut or source in self._dead
        if self._trap and self._trap[0] in data and not is_lost:
            self.is_cut, is_lost = True, not self._trap[1]
        if is_lost:
            self._dead.update((source, target))
        elif data:
            with contextlib.suppress(OSError):
                target.sendall(data)
        if not data:
            for each in [source] if is_lost else [source, target]:
                self._selector.unregister(each)
                del self._others[each]
                each.close()
