"""Starting a supervisor's process, whatever keeps it in."""

import os
import socket
import subprocess
import threading
from collections.abc import Collection, Sequence
from contextlib import ExitStack, suppress

from aerbench.core.files import Files
from aerbench.core.sandbox import Limits, View
from aerbench.sandbox.channel import Channel
from aerbench.sandbox.layout import OWN
from aerbench.sandbox.programs import door_program
from aerbench.sandbox.toolkits import PROGRAM_FOLDERS

PATH = ":".join([f"{OWN}/bin", *PROGRAM_FOLDERS])
_ENVIRONMENT = {
    "PATH": PATH,
    "HOME": "/tmp",
    "USER": "nobody",
    "LANG": "C.UTF-8",
    "TERM": "dumb",
}
_END_SECONDS = 30


class Process:
    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        self._process = process
        self._waiting = threading.Lock()
        self._complaint = ""

    def wait(self) -> str:
        """Waits for the end, which follows that of every process inside, and says what it was."""
        with self._waiting:
            if not self._complaint:
                said = b""
                with suppress(subprocess.TimeoutExpired):
                    said = self._process.communicate(timeout=_END_SECONDS)[1]
                text = " ".join(said.decode(errors="backslashreplace").split())
                self._complaint = text or f"exit status {self._process.returncode}"
            return self._complaint


def launch(
    argv: Sequence[str], descriptors: Collection[int], limits: Limits, first_words: bytes = b""
) -> tuple[Process, Channel]:
    """`first_words` are sent ahead of any command."""
    with ExitStack() as ours:
        commands, their_commands = socket.socketpair()
        questions, their_questions = socket.socketpair()
        channel = Channel(commands, questions, limits.output_bytes)
        ours.callback(channel.close)
        with their_commands, their_questions:
            for end in their_commands, their_questions:
                end.settimeout(None)
            process = subprocess.Popen(
                argv,
                stdin=their_commands.fileno(),
                stdout=their_questions.fileno(),
                stderr=subprocess.PIPE,
                pass_fds=descriptors,
                env=_ENVIRONMENT,
                cwd="/",
                start_new_session=True,
            )
        with suppress(ConnectionError):  # Its greeting will be missed, and its complaint heard then.
            commands.sendall(first_words, socket.MSG_NOSIGNAL)
        ours.pop_all()
    return Process(process), channel


def supervisor_arguments(view: View, limits: Limits, disk_options: str) -> list[str]:
    numbers = limits.memory_bytes, limits.processes, limits.file_bytes, limits.output_bytes
    return [*map(str, numbers), disk_options, str(view.port or 0)]


def fixed_files(view: View) -> Files:
    return {**view.fixed, **{name: door_program() for name in view.commands}}


def in_memory(contents: bytes, stack: ExitStack) -> int:
    descriptor = os.memfd_create("aer")
    stack.callback(os.close, descriptor)
    with open(descriptor, "wb", closefd=False) as file:
        file.write(contents)
    os.lseek(descriptor, 0, os.SEEK_SET)
    return descriptor
