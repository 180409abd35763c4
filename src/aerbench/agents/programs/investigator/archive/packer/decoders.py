"""In the part of Python that a specification may use too. A damaged record raises IndexError."""


def decode_runs(record: bytes, key: int, split: int, literals_first: int, shortest: int) -> bytes:
    out = bytearray()
    at = 0
    while at < len(record):
        control = record[at] ^ key
        count = control if control < split else control - split
        if (control < split) == literals_first:
            out.extend([record[at + 1 + i] for i in range(count + 1)])
            at += count + 2
        else:
            out.extend([record[at + 1]] * (count + shortest))
            at += 2
    return bytes(out)


def decode_window(
    record: bytes,
    flag_key: int,
    high_first: int,
    literal_key: int,
    match_key: int,
    big: int,
    length_bits: int,
    length_on_top: int,
    shortest: int,
) -> bytes:
    out = bytearray()
    at = 0
    turn = 0
    flags = 0
    while at < len(record):
        if turn == 0:
            flags = record[at] ^ flag_key
            at += 1
            turn = 8
            continue
        turn -= 1
        if flags >> (turn if high_first else 7 - turn) & 1:
            token = (record[at + 1 - big] << 8 | record[at + big]) ^ match_key
            cut = 16 - length_bits if length_on_top else length_bits
            high, low = token >> cut, token % (1 << cut)
            for _ in range((high if length_on_top else low) + shortest):
                out.append(out[-1 - (low if length_on_top else high)])
            at += 2
        else:
            out.append(record[at] ^ literal_key)
            at += 1
    return bytes(out)


def decode_deltas(
    record: bytes, key: int, radix: int, bias: int, high_first: int, stride: int, seed: int
) -> bytes:
    out = bytearray([seed] * stride)
    at = 0
    while at < len(record):
        control = record[at] ^ key
        count = max(0, control + 1 - radix * radix)
        if count:
            out.extend([record[at + 1 + i] for i in range(count)])
        else:
            high, low = control // radix, control % radix
            out.append((out[-stride] + (high if high_first else low) - bias) % 256)
            out.append((out[-stride] + (low if high_first else high) - bias) % 256)
        at += 1 + count
    return bytes(out[stride:])
