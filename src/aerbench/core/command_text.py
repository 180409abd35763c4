"""What shareable files say of an outside agent's command, into which a password may have been typed."""

import hashlib
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

_PLAIN_ASSIGNMENT = r"""\w+=(?:[\w./:@%+,=-]+|'[^']*'|"[^"\\$`]*")+ +"""
_PROGRAM = re.compile(rf"\s*(?>{_PLAIN_ASSIGNMENT})*+(?:[\w.~/+-]*/)?([\w.+-]{{1,40}})(?:[\s;]|$)")
"""It gives up on a line that only a shell could split, and so never takes part of a value for the program."""
_ABSOLUTE_PATH = re.compile(r"""(?<![^\s=])/[^\s'";&|<>()]+|(?<=['"])/[^'"]+""")


@cache
def command_label(command: str) -> str:
    """The program and a hash of the line, which is a slow one so that guessing a password from it is dear.

    The salt is fixed, since episode ids and comparisons across runs need equal commands to have equal labels.
    """
    line = command.encode(errors="surrogatepass")
    digest = hashlib.scrypt(line, salt=b"aerbench command", n=2**14, r=8, p=1, dklen=6).hex()
    found = _PROGRAM.match(command)
    return f"{found[1] if found else 'shell line'} #{digest}"


def named_files_digest(command: str, mounts: Sequence[Path]) -> str:
    """Of the mounted files that the line names by their absolute path. What those import isn't seen."""
    digest = hashlib.sha256()
    for name in sorted(set(_ABSOLUTE_PATH.findall(command))):
        with suppress(OSError, ValueError):
            if Path(name).is_file() and any(map(Path(name).is_relative_to, mounts)):
                with Path(name).open("rb") as file:
                    digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


def without_command(stderr: bytes, command: str) -> bytes:
    """Bash quotes the whole line in which it finds a syntax error."""
    quotes = tuple(f": `{line}'".encode() for line in command.split("\n"))
    return b"\n".join(line for line in stderr.split(b"\n") if not line.endswith(quotes))
