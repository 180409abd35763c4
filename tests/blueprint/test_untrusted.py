"""Broken and hostile specifications: each is refused with a message, or faults within bounds."""

import re
import time
import warnings
from dataclasses import replace
from random import Random

import pytest
from blueprint.sketches import ARCHIVE, VM
from hypothesis import given, settings
from hypothesis import strategies as st

from aerbench.blueprint import Blueprint, BlueprintError, Fault, Field, Rule, build, build_leniently

FIELDS = (Field("a", 0), Field("cells", count=2))


def spec(do: str, functions: str = "", when: str = "") -> Blueprint:
    return Blueprint(FIELDS, (Rule("r", "go", when, do),), functions)


def chain(length: int, body: str) -> str:
    return "def f0(): return 1\n" + "".join(
        f"def f{n + 1}(): return {body.format(n)}\n" for n in range(length)
    )


def nest(heads: list[str], last: str) -> str:
    return "\n".join(" " * depth + line for depth, line in enumerate([*heads, last]))


REFUSED = {
    "import": ("import os", "nothing can be imported"),
    "dunder": ("a = __import__('os')", "not a function of this language"),
    "runtime name": ("spend(-9)", "not a function of this language"),
    "runtime variable": ("steps += 1", "'steps' is not a field"),
    "attribute": ("a = cells.__class__", "attributes don't exist"),
    "method": ("cells.clear()", "The methods are"),
    "lambda": ("a = (lambda: 1)()", "only a function's name"),
    "format": ("print(f'{a!r}')", "the formats are"),
    "star": ("print(*cells)", "Starred"),
    "try": ("try: a = 1\nexcept: pass", "Try"),
    "float": ("a = 1.5", "x * 3 // 2"),
    "division": ("a = a / 2", "write //"),
    "comparison": ("a == 1", "does nothing"),
    "type": ("a = 'x'", "holds an integer"),
    "resize": ("cells.append(1)", "`count` is fixed"),
    "constant": ("'ab'[0] = 1", "constant can't be changed"),
    "global": ("global lost\nlost = 1", "declare a field"),
    "break": ("break", "outside a loop"),
    "apply": ("apply('go')", "only main()"),
    "non-ASCII": ("é = 1", "can't be a name"),
    "NUL": ("a = 1\n\0", "line 2: it holds a NUL"),
    "surrogate": ("a = '\ud800'", "Unicode"),
    "wide literal": ("a = 0x" + "f" * 9000, "more than 64 bits"),
    "long literal": ("a = " + "9" * 9000, "line 1"),
    "long text": ("a = 1\n" * 9000, "the limit is 20,000"),
    "brackets": ("a = " + "(" * 5000 + "1" + ")" * 5000, "nested"),
    "signs": ("a = " + "-" * 15000 + "1", "nested too deeply"),
    "terms": ("a = a" + "+a" * 9000, "nested too deeply"),
    "calls": ("a = " + "abs(" * 60 + "1" + ")" * 60, "nested too deeply"),
    "wide calls": ("a = " + "min(" * 40 + "1" + (",a" * 31 + ")") * 40, "nested too deeply"),
    "elif": ("if a: pass\n" + "elif a: pass\n" * 900, "nested too deeply"),
    "loops": (nest(["while a:"] * 21, "pass"), "loops are nested"),
}
ENDLESS = {
    "loop": spec("while True: pass"),
    "long body": spec("while True:\n" + " a = a * a + 3\n" * 1000),
    "call tree": spec("f20()", chain(20, "f{0}() + f{0}() + f{0}()")),
    "allocation": spec("while True: x = bytes(1000000)"),
    "comprehension": spec("a = sum(sum(i for i in range(99999)) for j in range(99999))"),
    "search": spec("x = bytes(999999); x.find(x[:500000] + 'y')"),
    "flood": spec("while True: print(a)"),
    "files": spec("while True: a += 1; write(str(a), 'x')"),
    "powers": spec("while True: a = (a + 3) ** 0x7fffffffffffffff << 0x7fffffffffffffff"),
}


@pytest.mark.parametrize(("do", "message"), REFUSED.values(), ids=REFUSED)
def test_what_is_outside_the_language_is_refused(do: str, message: str) -> None:
    with pytest.raises(BlueprintError, match=r"^rule 'r'") as caught:
        build(spec(do))
    assert message in str(caught.value)


@pytest.mark.parametrize("blueprint", ENDLESS.values(), ids=ENDLESS)
def test_endless_work_faults_quickly(blueprint: Blueprint) -> None:
    state = build(blueprint).machine(500_000)
    began = time.process_time()
    with pytest.raises(Fault, match="too many steps"):
        state.apply("go")
    assert time.process_time() - began < 1


@pytest.mark.parametrize(
    ("functions", "message"),
    [
        ("def f(): return g()\ndef g(): return f()", "no recursion"),
        (chain(1500, "f{0}()") + "def f(): return f1500()", "nested too deeply"),
        (chain(30, "f{0}()") + "def f(): return f15() + f30()", "calls go more than"),
        ("def f(x=g()): pass", "not a function"),
        ("def f():\n  if a: return 1\n  return 'x'", "line 3: this returns a byte array"),
    ],
    ids=["cycle", "long chain", "chain in parts", "default", "results"],
)
def test_a_function_outside_the_limits_is_refused(functions: str, message: str) -> None:
    program, problems = build_leniently(spec("f()", functions))
    assert program.blueprint.rules == ()
    assert message in "\n".join(problems)


@pytest.mark.parametrize(
    "do",
    [
        "if a == 1: pass\n" + "elif a == 1: pass\n" * 280 + "else: a = 7",
        "a = 7" + " + a" * 280,
        "a = " + "abs(" * 47 + "7" + ")" * 47,
        "a = " + "(a - " * 46 + "7" + ")" * 46,
        nest(["for i in range(1):"] * 12 + ["if 1:"] * 30, "a = 7"),
        "\ufeff  if 1:\r\n    a = 7\r\n",
        "x = '\\d'; a = 7if 1else 0",
    ],
    ids=["elif", "sum", "calls", "brackets", "blocks", "CRLF", "warnings"],
)
def test_code_at_the_edge_of_the_limits_runs_without_a_warning(do: str) -> None:
    with warnings.catch_warnings(record=True, action="always") as caught:
        state = build(spec(do)).machine()
        state.apply("go")
    assert (state["a"], caught) == (7, [])


def test_a_long_constant_is_written_once_however_often_it_is_used() -> None:
    functions = f"BIG = '{'x' * 100_000}'\ndef main(): pass"
    assert len(build(spec("a = len([BIG, BIG][0]) + len(BIG)\n" * 100, functions)).to_python()) < 200_000


def test_a_message_names_the_entry_the_line_the_cause_and_the_remedy() -> None:
    with pytest.raises(BlueprintError) as caught:
        build(spec("a = 1\na = stres"))
    assert str(caught.value) == (
        "rule 'r', do, line 2: 'stres' is not a field, an input, a constant or a local assigned above."
        " Check its spelling."
    )


def test_a_lenient_build_drops_only_what_is_broken_and_what_needs_it() -> None:
    fields = (
        Field("good", 0, decode="raw ^ KEY"),
        Field("good", 1),
        Field("wide", 2, 9),
        Field("keyed", 3, decode="raw ^ coded"),
        Field("coded", 4, decode="torn(raw)", encode="value"),
    )
    functions = (
        "import struct\nKEY = 3\ndef torn(x:\n  return x\ndef fine(x): return x + KEY\n"
        "def leans(): return keyed\ndef unused(x): return x[0] + nothing\n"
    )
    actions = ["wide = 1", "good = fine(1)", "good = leans()", "good = (", "keyed = 1"]
    rules = tuple(Rule(f"r{n}", "go", "", do) for n, do in enumerate(actions))
    program, problems = build_leniently(Blueprint(fields, rules, functions))

    kept = Blueprint(fields[:1], rules[1:2], "KEY = 3\ndef fine(x): return x + KEY\n")
    assert program.blueprint == build(kept).blueprint
    assert program.machine().apply("go") == [0]
    assert sorted(problem.split(":")[0] for problem in problems) == [
        "field 'coded', decode, line 1",
        "field 'good'",
        "field 'keyed'",
        "field 'wide'",
        "function 'leans'",
        "function 'torn', line 3",
        "function 'unused', line 7",
        "functions, line 1",
        "rule 'r0', do, line 1",
        "rule 'r2'",
        "rule 'r3', do, line 1",
        "rule 'r4'",
    ]


def test_a_long_chain_of_broken_fields_falls_in_linear_time() -> None:
    fields = tuple(Field(f"x{n}", n, decode=f"raw ^ x{n + 1}") for n in range(2000))
    began = time.process_time()
    program, problems = build_leniently(Blueprint(fields))
    assert time.process_time() - began < 3
    assert (program.blueprint.fields, len(problems)) == ((), 2000)
    assert max(map(len, problems)) < 400


WORDS = ["data", "out", "0", "'s'", "CODECS", "[]", "regs", "pack()", "MAGIC", "None", "(", ",", "\n", "not"]


@settings(max_examples=150)
@given(st.sampled_from([VM, ARCHIVE]), st.randoms(use_true_random=True))
def test_what_survives_of_a_garbled_blueprint_builds_strictly(blueprint: Blueprint, rng: Random) -> None:
    parts = re.split(r"(\w+)", blueprint.functions)
    for _ in range(3):
        parts[rng.randrange(1, len(parts), 2)] = rng.choice(WORDS)
    program, _ = build_leniently(replace(blueprint, functions="".join(parts)))
    build(program.blueprint).machine(forgiving=True).apply("step")
