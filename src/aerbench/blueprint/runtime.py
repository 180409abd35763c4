"""What generated Python stands on: integers, arrays, and the count of steps.

The C runtime has the same functions, with the same faults and the same charges in the same order. This text
is also the head of each stand-alone program, so it imports nothing.
"""

RUN_STEPS = 4_000_000
ARRAY_BYTES = 2**20
"""The most that one array may hold. A list's item counts as 8 bytes."""

UNPAID_COMPARISON = 32
"""Arrays shorter than this are compared for no steps."""

OUT_OF_STEPS = "too many steps"
OUT_OF_RANGE = "index out of range"


class Trap(Exception):
    """A fault. Those that Python raises by itself are in `CAUSES`."""


class Bytes(bytearray):
    """An array that didn't come from `bytearray(...)`: `+=` replaces it, as it would Python's `bytes`."""


Data = bytes | bytearray
Array = bytes | bytearray | list[int]
Mutable = bytearray | list[int]

CAUSES = {IndexError: OUT_OF_RANGE, ZeroDivisionError: "division by zero", ValueError: "negative shift"}

steps = RUN_STEPS


def spend(count: int) -> None:
    global steps
    steps -= count
    if steps < 0:
        raise Trap(OUT_OF_STEPS)


def reserve(size: int) -> None:
    """Pays for making or moving `size` bytes."""
    if size > ARRAY_BYTES:
        raise Trap("too much memory")
    spend(3 + size // 32)


def scan(array: Array) -> None:
    spend(2 + len(array) // 4)


def width(array: Array) -> int:
    return 8 if type(array) is list else 1


def wrap(n: int) -> int:
    if -0x8000000000000000 <= n <= 0x7FFFFFFFFFFFFFFF:
        return n
    return (n + 0x8000000000000000 & 0xFFFFFFFFFFFFFFFF) - 0x8000000000000000


def shift_left(n: int, by: int) -> int:
    return wrap(n << by) if by < 64 else 0


def power(base: int, exponent: int) -> int:
    if exponent < 0:
        raise Trap("negative exponent")
    spend(4 + 2 * exponent.bit_length())
    return wrap(pow(base, exponent, 2**64))


def least(a: int, b: int) -> int:
    return a if a < b else b


def most(a: int, b: int) -> int:
    return a if a > b else b


def clamp(n: int, low: int, high: int) -> int:
    n = high if n > high else n
    return low if n < low else n


def span(start: int, stop: int, step: int) -> range:
    if not step:
        raise Trap("step of zero")
    return range(start, stop, step)


def count_up(start: int, stop: int, step: int) -> list[int]:
    numbers = span(start, stop, step)[:ARRAY_BYTES]
    reserve(8 * len(numbers))
    return list(numbers)


def make_list(*items: int) -> list[int]:
    reserve(8 * len(items))
    return list(items)


def zeros(count: int, in_place: int) -> bytearray:
    if count < 0:
        raise Trap("negative size")
    reserve(count)
    return bytearray(count) if in_place else Bytes(count)


def like(model: Array, items: Array) -> Mutable:
    if type(model) is list:
        return list(items)
    return bytearray(items) if type(model) is bytearray else Bytes(items)


def copy(array: Array) -> Mutable:
    reserve(len(array) * width(array))
    return like(array, array)


def to_bytes(array: Array, in_place: int) -> bytearray:
    scan(array)
    reserve(len(array))
    items = [item & 255 for item in array] if type(array) is list else array
    return bytearray(items) if in_place else Bytes(items)


def to_list(array: Array) -> list[int]:
    reserve(8 * len(array))
    return list(array)


def prepaid(array: Array, cost: int) -> list[int]:
    items = to_list(array)
    spend(len(items) * cost)
    return items


def concat(left: Array, right: Array) -> Mutable:
    reserve((len(left) + len(right)) * width(left))
    result = like(left, left)
    result.extend(right)
    return result


def join(*parts: Data) -> bytearray:
    reserve(sum(map(len, parts)))
    return Bytes(b"".join(parts))


def repeat(array: Array, count: int) -> Mutable:
    count = clamp(count, 0, ARRAY_BYTES + 1)
    reserve(len(array) * count * width(array))
    return like(array, array * count)


def times(count: int, array: Array) -> Mutable:
    return repeat(array, count)


def cut(array: Array, start: int, stop: int, step: int) -> Mutable:
    part = array[start:stop:step]
    reserve(len(part) * width(array))
    return like(array, part)


def splice(items: Array, array: Mutable, start: int, stop: int) -> None:
    reserve((len(array) - len(array[start:stop]) + len(items)) * width(array))
    spend(len(array) * width(array) // 32)
    array[start:stop] = items[:]


def extend(array: Mutable, more: Array) -> None:
    if (len(array) + len(more)) * width(array) > ARRAY_BYTES:
        raise Trap("too much memory")
    reserve(len(more) * width(array))
    array.extend(more[:])


def grow(array: Mutable, more: Array) -> Mutable:
    if type(array) is Bytes:
        return concat(array, more)
    extend(array, more)
    return array


def append(array: Mutable, item: int) -> None:
    size = width(array)
    if len(array) * size >= ARRAY_BYTES:
        raise Trap("too much memory")
    spend(2)
    array.append(item & 255 if size == 1 else item)


def pop(array: Mutable, index: int) -> int:
    item = array.pop(index)
    spend(2 + (len(array) - index if index >= 0 else -1 - index) * width(array) // 32)
    return item


def sized(array: Array, length: int) -> Array:
    if len(array) != length:
        raise Trap("wrong number of items")
    return array


def refill(array: list[int], items: list[int]) -> None:
    reserve(8 * len(sized(items, len(array))))
    array[:] = items


def same(left: Array, right: Array) -> bool:
    if len(left) >= UNPAID_COMPARISON and len(left) == len(right):
        scan(left)
    return left == right


def starts(data: Data, head: Data) -> bool:
    reserve(len(head))
    return data.startswith(head)


def has(item: int, array: Array) -> bool:
    scan(array)
    return (type(array) is list or 0 <= item <= 255) and item in array


def has_text(text: Data, texts: tuple[bytes, ...]) -> bool:
    spend(1 + len(texts) * (8 + len(text) // 4) // 32)
    return text in texts


def has_part(part: Data, data: Data) -> bool:
    return find(data, part, 0) >= 0


def find(data: Data, part: Data, start: int) -> int:
    spend(3 + len(data) * len(part) // 32)
    return data.find(part, start)


def some(array: Array) -> bool:
    scan(array)
    return any(array)


def total(array: Array) -> int:
    scan(array)
    return wrap(sum(array))


def lowest(array: Array) -> int:
    scan(array)
    return min(array) if array else array[0]


def highest(array: Array) -> int:
    scan(array)
    return max(array) if array else array[0]


def is_digits(text: Data) -> bool:
    scan(text)
    return text.isdigit()


def number(text: Data) -> int:
    scan(text)
    unsigned = text[1:] if text.startswith(b"-") else text
    if len(unsigned) > 18 or not unsigned.isdigit():
        raise Trap("not a number")
    return int(text)


def digits(n: int, base: int, columns: int, zero: int) -> bytearray:
    reserve(most(columns, 32))
    form = (b"%0*" if zero else b"%*") + (b"x" if base == 16 else b"d")
    return Bytes(form % (most(columns, 0), n))


def too_short() -> int:
    raise Trap("data too short")


def peek(data: Data, offset: int, size: int, big: int, low: int, bits: int, signed: int) -> int:
    if offset + size > len(data):
        too_short()
    n = (
        data[offset]
        if size == 1
        else int.from_bytes(data[offset : offset + size], "big" if big else "little")
    )
    n = n >> low & (1 << bits) - 1
    return n - (1 << bits) if (signed or bits == 64) and n >> bits - 1 else n


def poke(data: bytearray, offset: int, size: int, big: int, low: int, bits: int, value: int) -> None:
    if offset + size > len(data):
        too_short()
    if bits < 8 * size:
        mask = (1 << bits) - 1 << low
        value = peek(data, offset, size, big, 0, 8 * size, 0) & ~mask | value << low & mask
    if size == 1:
        data[offset] = value & 255
    else:
        data[offset : offset + size] = (value & (1 << 8 * size) - 1).to_bytes(
            size, "big" if big else "little"
        )


def check_place(data: Data, offset: int, size: int) -> None:
    spend(4)
    if not 1 <= size <= 8:
        raise Trap("integer size not from 1 to 8")
    if not 0 <= offset <= len(data) - size:
        raise Trap(OUT_OF_RANGE)


def get_int(data: Data, offset: int, size: int, big: int, signed: int) -> int:
    check_place(data, offset, size)
    return peek(data, offset, size, big, 0, 8 * size, signed)


def put_int(data: bytearray, offset: int, size: int, value: int, big: int) -> None:
    check_place(data, offset, size)
    poke(data, offset, size, big, 0, 8 * size, value)


def from_bytes(data: Data, big: int, signed: int) -> int:
    return get_int(data, 0, len(data), big, signed) if data else 0


def int_bytes(value: int, size: int, big: int) -> bytearray:
    data = zeros(clamp(size, 0, 8), 0)
    put_int(data, 0, size, value, big)
    return data
