"""HTTP towards the agent: one request for each connection, with every size and wait bounded."""

import select
import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from http.server import BaseHTTPRequestHandler
from typing import Any

from aerbench.models.endpoint.refusals import Refusal

MAX_CONNECTIONS = 32
"""Further ones wait their turn."""
MAX_REQUEST_BYTES = 32 * 2**20
_SILENCE_SECONDS = 60
_LINGER_SECONDS = 1
_RETRY_SECONDS = 0.05


class Exchange(BaseHTTPRequestHandler):
    """Writing to an agent that has hung up does nothing, so that its call is still read and charged."""

    protocol_version = "HTTP/1.1"
    timeout = _SILENCE_SECONDS

    def __init__(self, connection: socket.socket, serve: Callable[["Exchange"], None]) -> None:
        self._serve = serve
        self._gone = False
        if connection.family != socket.AF_UNIX:
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        super().__init__(connection, ("", 0), None)  # type: ignore[arg-type]

    def do_POST(self) -> None:
        self.close_connection = True
        self._serve(self)

    def do_GET(self) -> None:
        self.do_POST()

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def fields(self) -> dict[str, str]:
        return {name.lower(): str(value) for name, value in self.headers.items()}

    def body(self) -> bytes:
        length = self.headers.get("Content-Length", "")
        if not (length.isascii() and length.isdigit() and len(length) < 20):
            raise Refusal("the request needs a Content-Length.", 411)
        if int(length) > MAX_REQUEST_BYTES:
            raise Refusal(f"the request is longer than {MAX_REQUEST_BYTES:,} bytes.", 413)
        try:
            return self.rfile.read(int(length))
        except OSError:
            raise Refusal("the request didn't arrive whole.") from None

    def reply(self, status: int, body: bytes) -> None:
        """Whatever could be retried already was, and the providers' SDKs obey `x-should-retry`."""
        fields = f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\nx-should-retry: false"
        self._write(self._head(status, fields) + body)

    def begin_stream(self) -> None:
        self._write(self._head(200, "Content-Type: text/event-stream\r\nTransfer-Encoding: chunked"))

    def stream(self, data: bytes) -> None:
        """No data marks the stream as whole. Without that mark the agent's client sees that it broke."""
        self._write(b"%x\r\n%s\r\n" % (len(data), data))

    def _head(self, status: int, fields: str) -> bytes:
        phrase = self.responses.get(status, ("Error",))[0]
        return f"HTTP/1.1 {status} {phrase}\r\nConnection: close\r\n{fields}\r\n\r\n".encode()

    def _write(self, data: bytes) -> None:
        try:
            if not self._gone:
                self.wfile.write(data)
        except OSError:
            self._gone = True


class Server:
    def __init__(self, listener: socket.socket, serve: Callable[[Exchange], None]) -> None:
        self._listener = listener
        self._serve = serve
        self._connections: set[socket.socket] = set()
        self._changed = threading.Condition()
        self._closed = False
        self._alarm, self._bell = socket.socketpair()
        listener.setblocking(False)
        self._thread = threading.Thread(target=self._accept, name="endpoint", daemon=True)
        self._thread.start()

    def close(self) -> None:
        """Leaves the listener open. A thread that waits for the provider ends when that wait does."""
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        self._bell.send(b"\0")
        self._thread.join()
        with self._changed:
            for connection in self._connections:
                with suppress(OSError):
                    connection.shutdown(socket.SHUT_RDWR)
        self._alarm.close()
        self._bell.close()

    def _accept(self) -> None:
        waiting = select.poll()
        for source in self._listener, self._alarm:
            waiting.register(source, select.POLLIN)
        while waiting.poll():
            with self._changed:
                self._changed.wait_for(lambda: self._closed or len(self._connections) < MAX_CONNECTIONS)
                if self._closed:
                    return
                try:
                    connection = self._listener.accept()[0]
                except OSError:
                    self._changed.wait(_RETRY_SECONDS)
                    continue
                self._connections.add(connection)
            threading.Thread(target=self._attend, args=(connection,), daemon=True).start()

    def _attend(self, connection: socket.socket) -> None:
        try:
            with suppress(OSError, ValueError):
                Exchange(connection, self._serve)
                _linger(connection)
        finally:
            with self._changed:
                self._connections.remove(connection)
                connection.close()
                self._changed.notify_all()


def _linger(connection: socket.socket) -> None:
    """Closing with a request unread would reset the connection, and lose the reply."""
    connection.shutdown(socket.SHUT_WR)
    connection.settimeout(_LINGER_SECONDS)
    unread = 2 * MAX_REQUEST_BYTES
    while unread > 0 and (data := connection.recv(2**16)):
        unread -= len(data)
