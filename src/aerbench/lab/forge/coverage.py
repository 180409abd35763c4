"""Line coverage, by one means for C, C++ and Rust: the compiler calls a hook in each basic block.

The linker drops each function that the command can't reach, so those lines don't count.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from importlib.resources import files
from shlex import quote

import numpy as np
from numpy.typing import NDArray

from aerbench.core.sandbox import WORKSPACE
from aerbench.sandbox.compiler import compile_object
from aerbench.suites.programs.halves import ROOM
from aerbench.suites.programs.recipe import SOURCE
from aerbench.suites.programs.workshop import TOOLS, Flavour, Workshop

Line = tuple[str, int]
Trace = int
"""Bit n is set where block n ran."""
TRACE_FILE = ".aer-trace"
_HOOK = "<__sanitizer_cov_trace_pc>"
_NOTES = f"{WORKSPACE}/.notes"
_SECONDS = 300


def native_text(name: str) -> str:
    return (files(__package__) / "native" / name).read_text("utf-8")


def traced_flavour() -> Flavour:
    options = ("level=2", "trace-pc", "prune-blocks=0")
    return Flavour(
        flags="-g1 -ffunction-sections -fdata-sections -fsanitize-coverage=trace-pc",
        link_flags=f"-x none {WORKSPACE}/{TOOLS}/trace.o -Wl,--gc-sections",
        rust_flags="-C debuginfo=1 -C passes=sancov-module "
        + " ".join(f"-C llvm-args=-sanitizer-coverage-{option}" for option in options),
        files={"trace.o": compile_object(native_text("trace.c"))},
    )


class Blocks:
    """The basic blocks of a coverage build that hold some of the repository's own code."""

    def __init__(self, shop: Workshop, own: Collection[str]) -> None:
        program = f"./{quote(shop.recipe.executable)}"
        shop.do(f"mkdir -p {_NOTES}; objdump -dC --no-show-raw-insn {program} > {_NOTES}/code", _SECONDS)
        start = int(
            shop.do(f"nm {program} | grep ' __executable_start$'").stdout.partition(b" ")[0] or b"0", 16
        )
        instructions = list(_instructions(_note(shop, "code")))
        shop.sandbox.write({".notes/addresses": "".join(f"{at:x}\n" for at, _, _ in instructions).encode()})
        shop.do(f"addr2line -e {program} < {_NOTES}/addresses > {_NOTES}/lines", _SECONDS)
        numbers: dict[int, int] = {}
        self.lines: dict[Line, Trace] = defaultdict(int)
        """Each with the blocks that hold some of it."""
        self.functions: list[str] = []
        """By block."""
        opened: tuple[int, Line | None] = (0, None)
        for (_, block, function), place in zip(instructions, _note(shop, "lines"), strict=False):
            line = _line_of(place)
            # An instruction that has no line of its own bears that of the one before, which may be another block's.
            opened = opened if line == opened[1] else (block, line)
            if line and line[0] in own:
                if block not in numbers:
                    numbers[block] = len(numbers)
                    self.functions.append(function)
                self.lines[line] |= (opened[0] == block) << numbers[block]
        self._marks = (np.array(list(numbers), np.int64) - start) >> 2

    def trace(self, marks: bytes) -> Trace:
        bits = np.unpackbits(np.frombuffer(marks, np.uint8), bitorder="little")
        if not len(self._marks) or len(bits) <= self._marks.max():
            return 0
        return int.from_bytes(np.packbits(bits[self._marks], bitorder="little").tobytes(), "little")

    def share(self, traces: Iterable[Trace]) -> float:
        seen = 0
        for trace in traces:
            seen |= trace
        return sum(bool(blocks & seen) for blocks in self.lines.values()) / len(self.lines)

    def matrix(self, traces: Iterable[Trace]) -> NDArray[np.bool_]:
        """A row for each trace, and a column for each block."""
        count = len(self.functions)
        rows = np.frombuffer(b"".join(trace.to_bytes(count // 8 + 1, "little") for trace in traces), np.uint8)
        return np.unpackbits(rows.reshape(-1, count // 8 + 1), axis=1, count=count, bitorder="little").view(
            bool
        )


def _note(shop: Workshop, name: str) -> list[str]:
    return shop.sandbox.read(".notes", ROOM).files.get(name, b"").decode(errors="replace").splitlines()


def _instructions(listing: list[str]) -> Iterator[tuple[int, int, str]]:
    """Each address, with its block and its function. A block is known by the address that its hook returns to."""
    function, block, follows_hook = "", 0, False
    waiting: list[int] = []
    for text in listing:
        if text.endswith(">:"):
            function, block, follows_hook, waiting = text.partition("<")[2][:-2], 0, False, []
        elif ":\t" in text:
            address = int(text.partition(":")[0], 16)
            block = address if follows_hook else block
            follows_hook = text.endswith(_HOOK)
            waiting.append(address)
            # The hook's own call bears the line of the block that it opens.
            if block and not follows_hook:
                yield from ((each, block, function) for each in waiting)
                waiting = []


def _line_of(place: str) -> Line | None:
    found = re.match(r"(.*):([1-9]\d*)", place)
    return (
        (posixpath.normpath(found[1]).removeprefix(f"{WORKSPACE}/{SOURCE}/"), int(found[2]))
        if found
        else None
    )
