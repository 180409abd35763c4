"""The fixed part of the rebuilt machine. Its layout, texts and rules follow below it."""

import sys
from collections.abc import Iterable
from types import SimpleNamespace
from typing import Any, Literal, NamedTuple

State = dict[str, Any]
"""By name, a variable's integer or its list of them."""

MAX_STEPS = 256
MAX_PROGRAM_BYTES = 256


def get_int(data: bytes, offset: int, size: int, order: Literal["little", "big"]) -> int:
    return int.from_bytes(data[offset : offset + size], order)


class Variable(NamedTuple):
    name: str
    offset: int
    width: int = 16
    low: int = 0
    """Its lowest bit, where it is narrower than a byte."""
    order: Literal["little", "big"] = "little"
    items: int = 0
    """0 where it isn't an array."""
    stride: int = 2
    key: int = 0
    bias: int = 0
    label: str = ""
    role: str = "state"
    evidence: tuple[int, ...] = ()

    @property
    def size(self) -> int:
        return (self.width + 7) // 8

    @property
    def top(self) -> int:
        return (1 << self.width) - 1

    @property
    def offsets(self) -> range:
        return range(self.offset, self.offset + self.stride * (self.items or 1), self.stride)

    def read(self, data: bytes) -> Any:
        raws = [get_int(data, offset, self.size, self.order) >> self.low for offset in self.offsets]
        values = [((raw ^ self.key) - self.bias) & self.top for raw in raws]
        return values if self.items else values[0]

    def write(self, data: bytearray, value: Any) -> None:
        for offset, item in zip(self.offsets, value if self.items else [value], strict=True):
            kept = int.from_bytes(data[offset : offset + self.size], self.order) & ~(self.top << self.low)
            raw = ((item + self.bias) ^ self.key) & self.top
            data[offset : offset + self.size] = (kept | raw << self.low).to_bytes(self.size, self.order)


def decoded(variables: Iterable[Variable], data: bytes) -> State:
    return {variable.name: variable.read(data) for variable in variables}


def encoded(variables: Iterable[Variable], state: State, over: bytes) -> bytes:
    """The file with each variable that the state names written over it."""
    data = bytearray(over)
    for variable in variables:
        if variable.name in state:
            variable.write(data, state[variable.name])
    return bytes(data)


def fail(status: int, message: str) -> SystemExit:
    sys.stderr.write(message)
    return SystemExit(status)


def contents(path: str) -> bytes:
    try:
        with open(path, "rb") as file:  # noqa: PTH123
            return file.read()
    except OSError:
        raise fail(1, f"cannot open {path}\n") from None


def save(path: str, data: bytes) -> None:
    with open(path, "wb") as file:  # noqa: PTH123
        file.write(data)


def open_state(machine: SimpleNamespace, path: str) -> bytes:
    data = contents(path)
    if len(data) != len(machine.start) or any(data[n] != machine.start[n] for n in machine.header):
        raise fail(1, "not a state of this machine\n")
    if machine.checksum and machine.checksum.read(data) != machine.checksum_of(data):
        raise fail(1, f"damaged state: its checksum should be {machine.checksum_of(data):04x}\n")
    return data


def show(machine: SimpleNamespace, path: str) -> None:
    state = decoded(machine.variables, open_state(machine, path))
    print(machine.title)
    for variable in machine.variables:
        if variable.label:
            print(f"{variable.label}:", *(state[variable.name] if variable.items else [state[variable.name]]))
    if "ram" in state:
        print("[" + "".join(chr(word) if 32 <= word <= 126 else "." for word in state["ram"]) + "]")


def run(machine: SimpleNamespace, program: str, path: str, steps: int) -> None:
    code = contents(program)
    if len(code) > MAX_PROGRAM_BYTES:
        raise fail(1, "the program is too long\n")
    data = open_state(machine, path)
    state = decoded(machine.variables, data) | {"code": code, "get_int": get_int}
    step = compile(machine.step, "step", "exec")
    for _ in range(steps):
        exec(step, state)
    data = encoded(machine.variables, state, data)
    if machine.checksum:
        data = encoded([machine.checksum], {machine.checksum.name: machine.checksum_of(data)}, data)
    save(path, data)


def main(machine: SimpleNamespace, args: list[str]) -> None:
    match args:
        case ["new", path]:
            save(path, machine.start)
        case ["show", path]:
            show(machine, path)
        case ["run", program, path, steps] if steps.isdecimal() and 1 <= int(steps) <= MAX_STEPS:
            run(machine, program, path, int(steps))
        case _:
            raise fail(2, "usage: new STATE | show STATE | run PROGRAM STATE STEPS\n")
