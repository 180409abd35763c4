"""Greedy encoders, with the parameters of the decoders."""

from collections.abc import Iterator
from itertools import groupby


def _literals(data: bytes, controls: range, key: int) -> bytes:
    pieces = (data[at : at + len(controls)] for at in range(0, len(data), len(controls)))
    return b"".join(bytes([controls[len(piece) - 1] ^ key]) + piece for piece in pieces)


def encode_runs(data: bytes, key: int, split: int, literals_first: int, shortest: int) -> bytes:
    low, high = range(split), range(split, 256)
    literals, repeats = (low, high) if literals_first else (high, low)
    out = waiting = b""
    for byte, run in groupby(data):
        left = len(list(run))
        while left >= shortest:
            extra = min(left - shortest, len(repeats) - 1)
            out += _literals(waiting, literals, key) + bytes([repeats[extra] ^ key, byte])
            waiting, left = b"", left - shortest - extra
        waiting += bytes([byte]) * left
    return out + _literals(waiting, literals, key)


def encode_window(
    data: bytes,
    flag_key: int,
    high_first: int,
    literal_key: int,
    match_key: int,
    big: int,
    length_bits: int,
    length_on_top: int,
    shortest: int,
) -> bytes:
    out, flags_at, distance_bits = bytearray(), 0, 16 - length_bits
    lengths = range(shortest, shortest + (1 << length_bits))
    for turn, (at, distance, length) in enumerate(_matches(data, lengths, 1 << distance_bits)):
        if turn % 8 == 0:
            flags_at = len(out)
            out.append(flag_key)
        if not distance:
            out.append(data[at] ^ literal_key)
            continue
        out[flags_at] ^= 128 >> turn % 8 if high_first else 1 << turn % 8
        back, extra = distance - 1, length - shortest
        token = extra << distance_bits | back if length_on_top else back << length_bits | extra
        out += (token ^ match_key).to_bytes(2, "big" if big else "little")
    return bytes(out)


def _matches(data: bytes, lengths: range, farthest: int) -> Iterator[tuple[int, int, int]]:
    """Each token's place, distance and length. A literal has no distance."""
    at = 0
    while at < len(data):
        distance, length = 0, 1
        for tried in range(lengths.start, min(lengths.stop, len(data) - at + 1)):
            source = data.rfind(data[at : at + tried], max(0, at - farthest), at + tried - 1)
            if source < 0:
                break
            distance, length = at - source, tried
        yield at, distance, length
        at += length


def encode_deltas(
    data: bytes, key: int, radix: int, bias: int, high_first: int, stride: int, seed: int
) -> bytes:
    history, literals = bytes([seed] * stride) + data, range(radix * radix, 256)
    digits = [(byte - before + bias) % 256 for byte, before in zip(data, history, strict=False)]
    out, waiting, at = b"", b"", 0
    while at < len(data):
        if at + 1 < len(data) and max(digits[at : at + 2]) < radix:
            high, low = digits[at : at + 2][:: 1 if high_first else -1]
            out += _literals(waiting, literals, key) + bytes([high * radix + low ^ key])
            waiting, at = b"", at + 2
        else:
            waiting, at = waiting + data[at : at + 1], at + 1
    return out + _literals(waiting, literals, key)
