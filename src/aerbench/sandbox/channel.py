"""The driver's end of the two sockets to a supervisor. native/wire.c is the other end."""

import math
import select
import socket
import struct
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress

from aerbench.core.sandbox import Limit, Result, WallLimit

CPU, STOP, TIME_UP, WIPE = b"c", b"s", b"t", b"w"

_GREETING = struct.Struct("=iii")
_LONGEST_POLL_SECONDS = 3600
_ORDER = struct.Struct("=QQQQQdd")
_REPORT = struct.Struct("=iidQQ")
_ANSWER = struct.Struct("=d")
_STOPPED: tuple[Limit | None, ...] = (None, "time", "cpu", "memory", "disk")


class Channel:
    """Carries one command at a time, and questions from any thread. A lost supervisor is an OSError."""

    def __init__(self, commands: socket.socket, questions: socket.socket, output_bytes: int) -> None:
        self._commands = commands
        self._questions = questions
        self._reports = commands.makefile("rb")
        self._output_bytes = output_bytes
        self._asking = threading.Lock()
        self._unanswered = 0
        commands.settimeout(None)
        questions.settimeout(None)

    def greeting(self) -> list[int]:
        """Descriptors of the sandbox's disk, its door and its port."""
        # socket.recv_fds drops its flags in some versions, and the descriptors would be inheritable.
        _, rights, _, _ = self._questions.recvmsg(
            1, socket.CMSG_SPACE(_GREETING.size), socket.MSG_CMSG_CLOEXEC
        )
        if not rights or len(rights[0][2]) != _GREETING.size:
            raise ConnectionError
        return list(_GREETING.unpack(rights[0][2]))

    def command(
        self,
        argv: Sequence[bytes],
        setting: Sequence[bytes],
        stdin: bytes,
        seconds: WallLimit,
        cpu_seconds: float | None,
        alone: bool,
    ) -> Result:
        """`setting` is a folder, then variables. With `alone`, every process has ended when the result comes."""
        words = b"\0".join((*argv, *setting)) + b"\0"
        cpu = -1.0 if cpu_seconds is None else max(0.0, cpu_seconds)
        wall = math.inf if callable(seconds) else max(0.0, seconds)
        try:
            order = _ORDER.pack(alone, len(argv), len(setting) - 1, len(words), len(stdin), wall, cpu)
            self._commands.sendall(order + words + stdin, socket.MSG_NOSIGNAL)
            if callable(seconds):
                self._keep_time(seconds)
            status, stopped, elapsed, stdout, stderr = _REPORT.unpack(self._read(_REPORT.size))
            return Result(status, self._stream(stdout), self._stream(stderr), elapsed, _STOPPED[stopped])
        except BaseException:
            self.hang_up()  # An interrupted command must not run on, nor its report pass for the next.
            raise

    def ask(self, question: bytes) -> float:
        with self._asking:
            self._post(question)
            return self._last_answer()

    def tell(self, question: bytes) -> None:
        """Doesn't wait; `settle` does."""
        with self._asking:
            self._post(question)

    def settle(self) -> None:
        with self._asking:
            self._last_answer()

    def hang_up(self) -> None:
        """Ends the sandbox, even if a forked copy of this process holds the sockets too."""
        for end in self._commands, self._questions:
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        self.hang_up()
        self._reports.close()
        self._commands.close()
        self._questions.close()

    def _keep_time(self, seconds_left: Callable[[], float]) -> None:
        """Returns once the command's report is on its way."""
        report = select.poll()
        report.register(self._commands, select.POLLIN)
        while (left := seconds_left()) > 0:
            if report.poll(1000 * min(left, _LONGEST_POLL_SECONDS)):
                return
        self.ask(TIME_UP)

    def _post(self, question: bytes) -> None:
        self._questions.send(question, socket.MSG_NOSIGNAL)
        self._unanswered += 1

    def _last_answer(self) -> float:
        answer = 0.0
        while self._unanswered:
            data = self._questions.recv(_ANSWER.size)
            if len(data) != _ANSWER.size:
                raise ConnectionError
            self._unanswered -= 1
            (answer,) = _ANSWER.unpack(data)
        return answer

    def _read(self, size: int) -> bytes:
        data = b"" if self._reports.closed else self._reports.read(size)
        if len(data) != size:
            raise ConnectionError
        return data

    def _stream(self, total: int) -> bytes:
        kept = self._read(min(total, self._output_bytes))
        if len(kept) == total:
            return kept
        head = self._output_bytes // 2
        return b"%b\n[... %d bytes left out ...]\n%b" % (kept[:head], total - len(kept), kept[head:])
