"""The fixed part of the rebuilt game. Its layout, texts and rules follow below it.

It is started once for each test, so it imports next to nothing.
"""

import sys
from types import SimpleNamespace


def clamp(value: int, low: int, high: int) -> int:
    return max(low, min(value, high))


def fail(status: int, message: str) -> SystemExit:
    sys.stderr.write(message)
    return SystemExit(status)


def read_field(field: SimpleNamespace, data: bytes) -> int:
    raw = int.from_bytes(data[field.offset : field.offset + field.size], field.order, signed=field.signed)
    return int((raw ^ field.key) - field.bias if field.bit is None else raw >> field.bit & 1)


def with_field(field: SimpleNamespace, data: bytes, value: int) -> bytes:
    if field.bit is None:
        raw = ((value + field.bias) ^ field.key) % (1 << 8 * field.size)
    else:
        raw = data[field.offset] & ~(1 << field.bit) | (value & 1) << field.bit
    stored: bytes = raw.to_bytes(field.size, field.order)
    return data[: field.offset] + stored + data[field.offset + field.size :]


def open_save(game: SimpleNamespace, path: str) -> bytes:
    try:
        with open(path, "rb") as file:  # noqa: PTH123
            data = file.read()
    except OSError:
        raise fail(*game.missing) from None
    if len(data) != len(game.start) or any(data[place] != game.start[place] for place in game.header):
        raise fail(*game.malformed)
    if game.checksum:
        found, wanted = read_field(game.checksum, data), game.checksum_of(data)
        if found != wanted:
            message = game.complaint.replace("{found}", f"{found:04x}").replace("{wanted}", f"{wanted:04x}")
            raise fail(game.malformed[0], message)
    return data


def write_save(path: str, data: bytes) -> None:
    with open(path, "wb") as file:  # noqa: PTH123
        file.write(data)


def run(game: SimpleNamespace, command: str, path: str, plans: list[str]) -> None:
    data = open_save(game, path)
    state = SimpleNamespace(**{field.name: read_field(field, data) for field in game.fields})
    if command == game.view:
        sys.stdout.write(game.screen.format_map(vars(state)))
        return
    for plan in plans if command in game.procedures else ():
        game.procedures[command](state, plan)
    for field in game.fields:
        data = with_field(field, data, getattr(state, field.name))
    write_save(path, with_field(game.checksum, data, game.checksum_of(data)) if game.checksum else data)


def main(game: SimpleNamespace, args: list[str]) -> None:
    match args:
        case [game.create, path]:
            write_save(path, game.start)
            sys.stdout.write(game.greeting)
        case [game.play, path, *plans] if 0 < len(plans) <= game.max_plans and set(plans) <= set(game.plans):
            run(game, game.play, path, plans)
        case [command, path] if command == game.view or command in game.others:
            run(game, command, path, [""])
        case _:
            raise fail(*game.usage)
