"""The archiver's commands, as experiments."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ..target import SAVE, Outcome, Run, Stopped, Target, run_on
from .packer.format import Member


def run_archiver(command: str, archive: bytes, words: tuple[str, ...]) -> Outcome:
    """`pack` takes `method:name:hex` for each file. After `unpack` the outcome's file is the member."""
    if command == "pack":
        files = [word.split(":") for word in words]
        for _, name, content in files:
            Path(name).write_bytes(bytes.fromhex(content))
        seen = run_on(b"", [command, str(SAVE), *(word for file in files for word in file[:2])])
        for _, name, _ in files:
            Path(name).unlink()
        return seen
    verb, *part = command.split()
    seen = run_on(archive, [verb, str(SAVE), *part, *words])
    if verb == "unpack" and not seen.status:
        seen = replace(seen, file=Path(words[0]).read_bytes())
        Path(words[0]).unlink()
    return seen


def pack(target: Target, members: Sequence[Member]) -> Run:
    run = target.run(
        "pack", b"", *(f"{each.method}:{each.name.decode()}:{each.content.hex()}" for each in members)
    )
    if run.status:
        raise Stopped(f"the target refused to pack: {run.stderr.strip()}")
    return run
