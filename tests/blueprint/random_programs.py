"""Random well-typed code, and what Python itself makes of it once its integers wrap."""

import ast
import random
import textwrap
from collections.abc import Callable

EDGES = [0, 1, 2, 3, 7, 31, 63, 64, 255, 256, 2**31, 2**32 - 1, 2**62, 2**63 - 1]
FUNCTIONS = """
def bump(by):
    global g
    g = g * 3 + by
    return g
"""
INTEGERS = [
    *(f"(I {sign} I)" for sign in ("+", "-", "*", "&", "|", "^", "<", "==", ">=", "and", "or")),
    *("(I // (I | 1))", "(I % (I or 5))", "(I // I)", "(I % 7)", "(I // -1)", "(I & 255)", "(I ** 3)"),
    *("(I << (I & 63))", "(I << 60)", "(I >> (I & 127))", "(I >> S)", "(-I)", "(~(I + 0))", "(not I)"),
    *("(I <= I != I)", "(I if I else I)", "min(I, I)", "max(I, I, I)", "abs(I)", "bump(I)", "(I in (I, I))"),
    *("len(B)", "sum(B)", "(B + b'z')[I % 2 - 1]", "d[S]", "(B == B)", "(B in B)", "B.find(B, S)"),
    "sum([v * I for v in B if v & 1])",
]
ARRAYS = ["(B + B)", "B[S:S]", "B[I:]", "B[S:S:-2]", "B[::3]", "(B * (I & 1))", "(B or B)", "(B if I else B)"]
STATEMENTS = ["x = I", "y += I", "g ^= I", "x, y = I, I", "d = bytearray(B + b'pad')", "e += B[:4]", "e = d"]
STATEMENTS += ["d[I % len(d)] = I & 255", "d.append(I & 255)", "e[S:S] = B[:4] + b'fill'", "print(I, sum(B))"]
BLOCKS = ["if I:", "for x in range(S, S):", "for x in range(S, S, -2):", "for x, y in enumerate(B[:3]):"]
START = "x = 5; y = -3; d = bytearray(b'abcdefgh'); e = bytearray(b'xy')"


def body(seed: int) -> str:
    rng = random.Random(seed)
    return "\n".join([START, _block(rng, 2), _block(rng, 2), "print(x, y, g, sum(d), len(d), sum(e))"])


def _block(rng: random.Random, depth: int) -> str:
    lines = [_filled(rng, rng.choice(STATEMENTS), 3) for _ in range(2)]
    if depth and rng.random() < 0.6:
        lines += [_filled(rng, rng.choice(BLOCKS), 2), textwrap.indent(_block(rng, depth - 1), "    ")]
    return "\n".join(lines)


def _filled(rng: random.Random, template: str, depth: int) -> str:
    return "".join(_hole(rng, letter, depth) if letter in "IBS" else letter for letter in template)


def _hole(rng: random.Random, kind: str, depth: int) -> str:
    if kind == "S":
        return str(rng.randint(-3, 9))
    if depth and rng.random() < 0.75:
        return _filled(rng, rng.choice(INTEGERS if kind == "I" else ARRAYS), depth - 1)
    if kind == "B":
        return rng.choice(["d", "e", "b''", "b'cd\\xff'"])
    return rng.choice(["x", "y", "g", f"({rng.choice(EDGES) * rng.choice((1, -1))})"])


class _Wrapping(ast.NodeTransformer):
    def visit(self, node: ast.AST) -> ast.AST:
        node = self.generic_visit(node)
        if isinstance(node, ast.BinOp | ast.UnaryOp | ast.Call):
            return ast.Call(ast.Name("wrap", ast.Load()), [node], [])
        if isinstance(node, ast.AugAssign):
            name = ast.unparse(node.target)
            return ast.parse(f"{ast.unparse(node)}; {name} = wrap({name})")
        return node


def _wrap(value: object) -> object:
    return (value + 2**63) % 2**64 - 2**63 if isinstance(value, int) else value


def as_python_runs_it(code: str) -> tuple[bytes, bool]:
    """The output, and whether it ended in an error."""
    lines: list[str] = []
    say: Callable[..., None] = lambda *values: lines.append(" ".join(f"{v:d}" for v in values) + "\n")  # noqa: E731
    try:
        exec(
            ast.unparse(_Wrapping().visit(ast.parse(FUNCTIONS + code))), {"wrap": _wrap, "print": say, "g": 0}
        )
    except (IndexError, ValueError, ZeroDivisionError):
        return "".join(lines).encode(), True
    return "".join(lines).encode(), False
