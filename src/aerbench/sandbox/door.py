"""Serving a sandbox's commands from one thread, to clients that may stall, lie or crowd in."""

import select
import socket
import threading
import time
from collections import deque
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, field

from aerbench.core.environment import Observation
from aerbench.core.sandbox import Handler, Request
from aerbench.sandbox.calls import Malformed, decode_request, encode_reply, request_size

_MAX_CALLS = 128
"""Further clients wait in the kernel's queue."""
_SMALL_BYTES = 16 * 2**10
"""Read of any request without asking whether there is room."""
_ROOM_BYTES = 32 * 2**20
_ROOM_CALLS = 3
"""So many calls have room whatever their size, or `./evidence | xargs ./target` would wait for itself."""
_STALL_SECONDS = 2.0
"""A silent client is dropped after this long, but only if others are waiting."""
_HANDLER_SECONDS = 10.0


@dataclass(eq=False)
class _Call:
    client: socket.socket
    active_at: float
    received: bytearray = field(default_factory=bytearray)
    unsent: list[memoryview] = field(default_factory=list)
    awaited: int = 0


class Door:
    def __init__(
        self, listener: socket.socket, commands: Collection[str], fail: Callable[[BaseException], None]
    ) -> None:
        """`fail` is given whatever the handler raises, before the client learns of it."""
        self.handler: Handler = lambda request: Observation.refusal(f"{request.command}: not in service")
        self._listener = listener
        self._commands = commands
        self._fail = fail
        self._calls: dict[int, _Call] = {}
        self._room: dict[_Call, int] = {}
        self._queue: deque[_Call] = deque()
        self._handling = threading.RLock()
        self._closing = False
        self._events = select.poll()
        self._thread = threading.Thread(target=self._serve, name="aer-door", daemon=True)
        listener.setblocking(False)
        self._events.register(listener, select.POLLIN)
        self._thread.start()

    def settle(self) -> None:
        """Waits for the handler's current call. No later one is made for a client that has ended."""
        if self._handling.acquire(timeout=_HANDLER_SECONDS):
            self._handling.release()

    def close(self) -> None:
        self._closing = True
        with suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)
        if threading.current_thread() is not self._thread:
            self._thread.join(_HANDLER_SECONDS)

    def _serve(self) -> None:
        try:
            while not self._closing:
                self._turn()
        except BaseException as error:
            self._fail(error)
        finally:
            for call in list(self._calls.values()):
                self._drop(call)
            self._listener.close()

    def _turn(self) -> None:
        crowded = bool(self._queue) or len(self._calls) >= _MAX_CALLS
        events = self._events.poll(_STALL_SECONDS * 250 if crowded else None)
        polled_at = time.monotonic()
        for descriptor, _ in events:
            if call := self._calls.get(descriptor):
                self._advance(call)
            else:
                self._accept()
        if crowded:
            self._drop_stalled(polled_at - _STALL_SECONDS)
        while self._queue and self._has_room():
            call = self._queue.popleft()
            self._room[call] = request_size(call.received)
            self._advance(call)

    def _accept(self) -> None:
        try:
            client, _ = self._listener.accept()
        except BlockingIOError:
            return
        except OSError:
            if self._closing:
                return
            raise
        client.setblocking(False)
        call = self._calls[client.fileno()] = _Call(client, 0.0)
        if len(self._calls) == _MAX_CALLS:
            self._events.modify(self._listener, 0)
        self._advance(call)

    def _advance(self, call: _Call) -> None:
        try:
            if call.unsent or (self._receive(call) and self._answer(call)):
                self._send(call)
        except BlockingIOError:
            self._await(call, select.POLLOUT if call.unsent else select.POLLIN)
        except (OSError, Malformed):
            self._drop(call)
        call.active_at = time.monotonic()

    def _receive(self, call: _Call) -> bool:
        """True once the request is whole; False if the call must first queue for room."""
        while True:
            size = request_size(call.received)
            whole = len(call.received) == size
            if call not in self._room and (whole or len(call.received) >= _SMALL_BYTES):
                if self._queue or not self._has_room():
                    self._await(call, 0)
                    self._queue.append(call)
                    return False
                self._room[call] = size
            if whole:
                return True
            data = call.client.recv(2**18 if call in self._room else _SMALL_BYTES)
            if not data:
                raise Malformed
            call.received += data

    def _answer(self, call: _Call) -> bool:
        request = decode_request(bytes(call.received))
        call.received.clear()
        with self._handling:
            with suppress(BlockingIOError):
                call.client.recv(1)
                raise Malformed  # The client has ended, or says more than its request.
            try:
                pieces = encode_reply(request, self._observe(request))
            except BaseException as error:
                self._fail(error)
                self._drop(call)
                return False
        call.unsent = [memoryview(piece) for piece in pieces]
        self._room[call] = sum(map(len, pieces))
        return True

    def _observe(self, request: Request) -> Observation:
        if request.command in self._commands:
            return self.handler(request)
        names = ", ".join(self._commands)
        return Observation.refusal(
            f"{request.command}: no such command. A copy must be named one of: {names}"
        )

    def _send(self, call: _Call) -> None:
        while call.unsent:
            sent = call.client.sendmsg(call.unsent, (), socket.MSG_NOSIGNAL)
            while call.unsent and sent >= len(call.unsent[0]):
                sent -= len(call.unsent.pop(0))
            if sent:
                call.unsent[0] = call.unsent[0][sent:]
        self._drop(call)

    def _has_room(self) -> bool:
        return len(self._room) < _ROOM_CALLS or sum(self._room.values()) < _ROOM_BYTES

    def _await(self, call: _Call, events: int) -> None:
        if events:
            self._events.register(call.client, events)
        elif call.awaited:
            self._events.unregister(call.client)
        call.awaited = events

    def _drop_stalled(self, since: float) -> None:
        for call in [call for call in self._calls.values() if call.awaited and call.active_at < since]:
            self._drop(call)

    def _drop(self, call: _Call) -> None:
        if len(self._calls) == _MAX_CALLS:
            self._events.modify(self._listener, select.POLLIN)
        self._await(call, 0)
        self._room.pop(call, None)
        del self._calls[call.client.fileno()]
        call.client.close()
