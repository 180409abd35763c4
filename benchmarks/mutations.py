"""Ways to spoil a valid input: its bytes, its structure as JSON, or its syntax as code."""

import ast
import copy
import json
import re
from contextlib import suppress

_LONG_NUMBERS = ["9" * 5000, "0x" + "f" * 5000]
NUMBERS = [0, 1, -1, 2, 8, 9, 63, 64, 255, 256, 2**16, 2**18, 2**31, 2**63 - 1, -(2**63), 2**64, 10**400]
VALUES = [*NUMBERS, None, True, 0.5, 1e308, float("inf"), float("nan"), [], {}, [[]], [{}], [None], {"": ""}]
VALUES += ["", " ", "\0", "\ud800", "\udc80", "..", "/", "a/b", "a=b", "\N{SUPERSCRIPT TWO}"]
VALUES += [*_LONG_NUMBERS, "x" * 70_000]
PIECES = [
    *(bytes([each]) for each in b"\0\t\n\r\f \"#&'()*,-.0:;<>?@[\\]`{|}!%\x7f\x80\xff"),
    *(each.encode() for each in "\ufeff\xa0\x85\u2028\N{GRINNING FACE}\N{ARABIC-INDIC DIGIT ONE}"),
    *b"\\ud800 \\U0000d800 \\UFFFFFFFF \\0 &a *a <<: !!binary !%ff --- ``` // NaN 1e999 0x \xff\xfe".split(),
    b"9" * 5000,
    b" !%ED%A0%80 ",
    b"%TAG !a! b\n",
    b"\xff\xff\xff\x7f",
    b"\xff\xff\xff\xff",
]
CODE = ast.parse("""
x = [i * 2 for i in range(n) if i]; x[1:3] = x[::-1]; a, b = b, a; x += [1]; x.append(x.pop())
for i, v in enumerate(b"ab"): print(f"{i:04x} {v:5}", sep="", end=hex(v, 2))
while x: break
if not x or 1 < a <= b: continue
put_int(x, 0, 8, -a ** b >> 1, order="big"); get_int(bytearray(9), 1, 2, signed=True)
return int.from_bytes(a.to_bytes(2, "big"), "big") if a in (1, 2) else ["on", "off"][a]
clamp(sum(x), min(x), max(1, 2)); any(reversed(list(x))); chr(ord("a")); str(int("12")).find("1", 0)
fail(1, read(arg(0))); write("a", store(x)); load(x); apply("go"); x.extend(x.copy()); [0] * n
""")
_LONGEST = 200_000


def spoilt_bytes(data, random, any_bytes=b""):
    """A long repeat of a short stretch is what shows deep recursion, and time that grows with the square."""
    start = random.randint(0, len(data))
    end = start + random.choice([0, 0, 1, 1, 2, 4, 16, 200])
    other = random.randint(0, len(data))
    piece = random.choice([random.choice(PIECES), data[start:end], data[other : other + 30], any_bytes, b""])
    if random.random() < 0.15:
        piece *= min(random.choice([2, 30, 1000, _LONGEST]), _LONGEST // max(1, len(piece)))
    return data[:start] + piece + (data[end:] if random.random() < 0.97 else b"")


def spoilt_code(text, random):
    """Puts a node of the same kind in another's place, so that the result gets past Python's parser."""
    with suppress(SyntaxError, ValueError, RecursionError, MemoryError, IndexError):
        tree = ast.parse(text)
        kind = random.choice([ast.expr, ast.expr, ast.expr, ast.stmt, ast.operator])
        holder, key = random.choice([place for place in _children(tree) if isinstance(_at(*place), kind)])
        donors = [node for node in ast.walk(random.choice([tree, CODE])) if isinstance(node, kind)]
        if kind is ast.expr and random.random() < 0.3:
            # As a name, a literal is written out as it is given.
            donors = [ast.Constant(random.choice(VALUES)), ast.Name(random.choice(_LONG_NUMBERS))]
        holder[key] = copy.deepcopy(random.choice(donors))
        return ast.unparse(tree)
    return text


def _children(tree):
    for node in ast.walk(tree):
        for name, value in ast.iter_fields(node):
            yield from (
                ((value, n) for n in range(len(value))) if isinstance(value, list) else [(vars(node), name)]
            )


def _at(holder, key):
    return holder[key]


def spoilt_value(value, random, any_value=None):
    """Each path of keys is as likely as another, so that a long list doesn't draw every change."""
    root, paths = [value], {}
    _gather(root, (), paths)
    holder, key = random.choice(random.choice(list(paths.values())))
    old, way = holder[key], random.random()
    if isinstance(old, str) and way < 0.6:
        is_code = key in ("when", "do", "decode", "encode", "functions") and way < 0.45
        data = old.encode(errors="replace")
        holder[key] = (
            spoilt_code(old, random) if is_code else spoilt_bytes(data, random).decode(errors="replace")
        )
    elif type(old) is int and way < 0.6:
        holder[key] = random.choice([old + 1, old - 1, -old, *NUMBERS])
    elif isinstance(old, list) and way < 0.3:
        holder[key] = old * min(random.choice([2, 30, 5000]), 1 + _LONGEST // len(json.dumps(old)))
    elif holder is not root and way > 0.85:
        del holder[key]
    else:
        other = _at(*random.choice(random.choice(list(paths.values()))))
        holder[key] = copy.deepcopy(
            random.choice([random.choice(VALUES), random.choice(VALUES), other, any_value])
        )
    # A copy, since the items of a repeated list are shared, and the next change would alter them all.
    return json.loads(json.dumps(root[0]))


def _gather(holder, path, paths):
    for key in holder if isinstance(holder, dict) else range(len(holder)):
        inner = (*path, re.sub(r"\d+", "", str(key)))
        paths.setdefault(inner, []).append((holder, key))
        if isinstance(holder[key], dict | list):
            _gather(holder[key], inner, paths)
