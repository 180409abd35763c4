"""Values and faults worked out by hand, which every back end must give."""

import pytest
from blueprint.back_ends import BackEnds, batch

from aerbench.blueprint import Blueprint, Field

BASE = Blueprint(
    fields=(Field("n"), Field("cells", count=3, start=7), Field("far", offset=9)),
    functions="""
MIN = -2**63
MAX = (1 << 63) - 1
PRIMES = [2, 3, 5]
KEY = bytes([1, 2])
def tick():
    n += 1
    return n
def twice(x): return x + x
def tail(data): data += b"!"
def maybe(x):
    if x: return 5
def scaled(x, by=10, plus=0): return x * by + plus
def shadow(n): n += 1; return n
""",
)
VALUES = {
    "print(MAX + 1 == MIN, MIN - 1 == MAX, MAX * 2, -MIN == MIN, abs(MIN) == MIN)": "1 1 -2 1 1",
    "print(-7 // 2, -7 % 2, 7 // -2, 7 % -2, MIN // -1 == MIN, MIN % -1)": "-4 1 -4 -1 1 0",
    "print(-7 >> 1, -1 >> 99, 1 << 63 == MIN, 1 << 64, 3 << MAX, (MAX + 1) >> 62)": "-4 -1 1 0 0 -2",
    "print(0xFFFFFFFFFFFFFFFF, ~5, 3 ** 4, 2 ** 64, (-2) ** 3, True + True)": "-1 -6 81 0 -8 2",
    "print(0 or 5, 2 and 3, 0 and 1 // 0, not 7, '' or 'b', 1 if 'a' and 2 else 0)": "5 3 0 0 b 1",
    "print(1 < 2 < 3, 3 < 2 < 1 // 0, 0 < tick() < 2, n)": "1 0 1 1",
    "print(n + tick() * 10 + n, [tick(), n, tick()][1], min(tick(), tick()))": "11 2 4",
    "cells[tick()] = tick(); print(cells[1], cells[2])": "7 1",
    "cells[tick()] += tick(); n += tick(); print(cells[1], n)": "9 5",
    "print(2 in (1, 2), 4 not in PRIMES, 'b' in ('a', 'b'), 'el' in 'hello', 300 in 'a')": "1 1 1 1 0",
    "print([3, 5, 8][1], PRIMES[-1], ('no', 'yes')[1], KEY[1], 5 in range(1, 9, 2))": "5 5 yes 2 1",
    "print(min(4, 2, 3), max(PRIMES), clamp(9, 0, 5), sum(b'ab'), bool(-3), int('-12'))": "2 5 5 195 1 -12",
    "print(hex(255, 4), hex(4096, 2), hex(-5, 3), str(MIN), f'{42:5}|{-7:03d}|{\"s\"}')": (
        "00ff 1000 -05 -9223372036854775808    42|-07|s"
    ),
    "s = 'abcdef'; print(s[1:3], s[-2:], s[:99], s[4:2], s[::2], s[::-1])": "bc ef abcdef  ace fedcba",
    "a = bytes(2); a[0] = 0x141; a[-1] = -190; a.append(323); print(a, len('é'), a == 'ABC')": "ABC 2 1",
    "a = 'x'; b = a; a += 'y'; tail(a); print(a, b)": "xy x",
    "a = bytearray(b'x'); b = a; a += 'y'; tail(a); c = a[:]; c[0] = 65; print(a, b)": "xy! xy!",
    "for _ in range(2): a = 'x'; a.append(121); t = PRIMES; t[0] += 1\nprint(a, t[0])": "xy 3",
    "a = bytearray(b'abcd'); a[1:2] = a; a += a[:1]; a.pop(0); print(a, 2 * 'x', '-' * -1)": "abcdcda xx ",
    "a = bytes(4); put_int(a, 1, 3, -2, 'big'); print(get_int(a, 0, 4), get_int(a, 2, 2, 'big', True))": (
        "4278189824 -2"
    ),
    "print(int.from_bytes(KEY, 'big'), (0x4142).to_bytes(2, 'little'), chr(65), ord('a'))": "258 BA A 97",
    "for i in range(9, 0, -2):\n  if i == 7: continue\n  if i < 4: break\n  n += i\nprint(n, i)": "14 3",
    "for i in range(MAX - 1, MAX, MAX): n += 1\nfor j in range(0): k = 1\nprint(n, j, k)": "1 0 0",
    "for n, b in enumerate('ab', 1): pass\nprint(n, b)": "2 98",
    "a = [1]\nfor x in a:\n  if x < 4: a.append(x + 1)\nprint(sum(a))": "10",
    "x = 9; print(sum(x * i for i, x in enumerate(PRIMES) if x > 2), x, any([0, 0]), all(KEY))": "13 9 0 1",
    "a, b = 1, 2; a, b = b, a; c, d = KEY; cells = [a, b, d]; print(cells == [2, 1, 2])": "1",
    "print(twice(2), twice('ab'), maybe(0), scaled(2, plus=1), shadow(4), n)": "4 abab 0 21 5 0",
    "print('a', end=''); print(1, 2, sep='??/'); print(argc(), arg(-1))": "a1??/2\n2 last",
    "write('d/f', 'x'); print(exists('d'), exists('./d/f'), exists('d/../in'), read('d/f') + read('in'))": (
        "0 1 0 xabc"
    ),
}
FAULTS = {
    "n = 1 // n": "division by zero",
    "n %= 0": "division by zero",
    "n = 1 << n - 1": "negative shift",
    "n = 1 >> -1": "negative shift",
    "n = 2 ** -1": "negative exponent",
    "n = 'ab'[2]": "index out of range",
    "cells[MIN] = 1": "index out of range",
    "print(('a', 'b')[-3])": "index out of range",
    "arg(2)": "index out of range",
    "min('')": "index out of range",
    "get_int('ab', MAX, 2)": "index out of range",
    "get_int(bytes(9), 0, 9)": "integer size not from 1 to 8",
    "n = 'a'[1] + 1 // 0": "index out of range",
    "for i in range(0, 1, n): pass": "step of zero",
    "bytes(-1)": "negative size",
    "int('1e3')": "not a number",
    "a, b = PRIMES": "wrong number of items",
    "cells = [1]": "wrong number of items",
    "load(bytes(9))": "data too short",
    "store('')": "data too short",
    "while True: pass": "too many steps",
    "bytes(MAX)": "too much memory",
    "a = [0] * MAX": "too much memory",
    "list(range(MIN, MAX))": "too much memory",
    "a = 'x'\nwhile True: a += a": "too much memory",
    "a = bytearray(1)\nwhile True: a += a": "too much memory",
    "a = bytes(2**20); a.append(0)": "too much memory",
    "hex(1, MAX)": "too much memory",
    "while True: print(bytes(9999))": "too much output",
    "read('missing')": "can't read file",
    "read('in\\0')": "can't read file",
    "write('../out', '')": "can't write file",
    "write('in/under', '')": "can't write file",
    "write('a/b', ''); write('a', '')": "can't write file",
}
METERED = [
    "u = d + d; u = d * 3; u = d[5:700:3]; d.copy(); bytes(d); list(d); bytes(t); v = t + [n]; bytes(999)",
    "sum(d); min(t); max(d); any(d); all(t); d.isdigit(); n = d == d[:]; n = 7 in d; d.startswith(d)",
    "n = d in ('a', 'b'); n = 'xy' in d; int('000123'); hex(5, 99); u = f'{d}{n}'; n = 3 ** 1000",
    "d.append(1); d.pop(3); t.pop(-90); d.extend(t); t.extend(d[:9]); v = [x for x in range(99) if x]",
    "get_int(d, 0, 4); put_int(d, 0, 2, 5); n.to_bytes(2); int.from_bytes(d[:3]); load(d); store(d)",
    "arg(1); exists(d); write('f', d); read('f'); print(d); twice(d); tail(d); tail(bytearray(d))",
]
# Each line costs 7 times over, and the dots then count the steps that are left.
METER = """d = bytes(1000); t = [1] * 100
for _ in range(7):
    {}
    d[1:2] = t; cells = [1, 2, 3]
burn = bytes(10900); burn.find(burn)
while True: print(end='.')"""
BODIES = [
    *VALUES,
    *(f"print('so far'); write('kept', 'k')\n{body}" for body in FAULTS),
    *map(METER.format, METERED),
    "fail(259, 'no', 5)",
]


@pytest.fixture(scope="module")
def cases(tmp_path_factory: pytest.TempPathFactory) -> BackEnds:
    return BackEnds(batch(BODIES, BASE), tmp_path_factory.mktemp("cases"))


@pytest.mark.parametrize(("index", "body"), list(enumerate(VALUES)))
def test_a_program_prints_what_was_worked_out(cases: BackEnds, index: int, body: str) -> None:
    seen = cases.run([str(index), "last"], {"in": b"abc"})
    assert (seen.stdout.decode(), seen.stderr, seen.status) == (VALUES[body] + "\n", b"", 0)


@pytest.mark.parametrize(("index", "body"), list(enumerate(FAULTS, len(VALUES))))
def test_a_fault_keeps_the_output_and_files_so_far(cases: BackEnds, index: int, body: str) -> None:
    seen = cases.run([str(index), "last"], {"in": b"abc"})
    assert (seen.status, seen.stderr.decode()) == (70, f"fault: {FAULTS[body]}\n")
    assert seen.stdout.startswith(b"so far\n")
    assert seen.files["kept"] == b"k"
    assert "in" not in seen.files


@pytest.mark.parametrize("index", range(len(METERED)))
def test_the_back_ends_count_the_same_steps(cases: BackEnds, index: int) -> None:
    seen = cases.run([str(len(VALUES) + len(FAULTS) + index), "last"], script=False)
    assert seen.stdout.endswith(b"...")
    assert seen.stderr == b"fault: too many steps\n"


def test_fail_prints_to_stderr_and_exits_with_the_low_byte(cases: BackEnds) -> None:
    seen = cases.run([str(len(BODIES) - 1)])
    assert (seen.stdout, seen.stderr, seen.status) == (b"", b"no 5\n", 3)
