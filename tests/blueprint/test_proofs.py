"""The prover against brute force, on programs small enough to run on every input."""

from itertools import product

import pytest

from aerbench.blueprint import Blueprint, Field, Rule, build
from aerbench.blueprint.interplay import Interplay
from aerbench.blueprint.near_misses import near_misses
from aerbench.blueprint.proofs import Prover, Scope
from aerbench.blueprint.proofs.arithmetic import calculated
from aerbench.blueprint.proofs.terms import TRUE, Terms, word

MAIN = """
def half(n):
    if n < 0:
        return 0
    return n >> 1

def noted():
    pair[0] = x > 2
    return 1

def main():
    data = read("f")
    load(data)
    for i in range(argc()):
        act = arg(i)
        apply("go")
    print(x, y, pair[0], pair[1])
"""
FIELDS = (
    Field("x", 0, bits=(0, 2), signed=True),
    Field("y", 0, bits=(3, 4), decode="raw + 1"),
    Field("pair", 1, bits=(0, 0), count=2),
    Field("memory"),
    Field("scratch"),
)
FILES = [bytes(each) for each in product(range(32), (0, 1), (0, 1))]
PROGRAMS = {
    "shifts": (1, [("y > 2 or x < -3", "x = (x >> 1) + (y << 1 & 4)")]),
    "limits": (1, [("act == 'a'", "y += 1"), ("act == 'b'", "y = abs(y) * 1"), ("", "y = clamp(y, 0, 4)")]),
    "faults": (1, [("y != 2 and 6 >> y - 2 > 1", "pair[x & 1] += pair[-1] ^ [1, 0, 0, 1, 1][y]")]),
    "calls": (1, [("0 < y <= 3", "for i in range(2): x = max(half(x), min(i, y)) if y in (1, 2) else x")]),
    "words": (1, [("x > 2", "print('p', min(x, 3))"), ("x > 1", "print('q')"), ("x > 2", "print('q')")]),
    "effects": (1, [("y == 2", "x = min(3, 4)"), ("noted() and y == 1", "pair[1] = 1"), ("", "x = 0")]),
    "scratch": (3, [("", "scratch = y & 1"), ("scratch == 1", "x = min(x, 2); scratch = 5")]),
    "memory": (3, [("act == 'a'", "memory += 2"), ("memory > 4", "x = 0; memory = 1")]),
    "unstorable": (3, [("act == 'a'", "y += 1"), ("", "y = clamp(y, 0, 6)")]),
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_near_miss_is_called_equivalent_exactly_when_no_run_tells_it_apart(name):
    steps, rules = PROGRAMS[name]
    rules = tuple(Rule(f"r{number}", "go", *rule) for number, rule in enumerate(rules))
    program = build(Blueprint(FIELDS, rules, MAIN, ("act",)))
    interplay = Interplay(program)
    prover = Prover(program, interplay, Scope({"go": {"act": ("a", "b")}}, steps, {}))
    runs = [
        (acts, {"f": file}) for n in range(steps) for acts in product("ab", repeat=n + 1) for file in FILES
    ]
    runs = [run for run in runs if not program.run(*run).status]
    truths = [program.run(*run) for run in runs]
    verdicts = set()
    for variant in (each for each in near_misses(program, interplay) if not each.outside_rules):
        alike = all(
            program.run_variant(variant, *run, 10_000) == truth
            for run, truth in zip(runs, truths, strict=True)
        )
        verdict = prover.decide(variant)
        assert verdict.equivalent == alike, f"{variant}: {verdict.doubt}"
        verdicts.add(alike)
        if not alike:
            witness, machine = next(iter(verdict.witnesses)), program.machine()
            machine.load(FILES[0])
            for field, value in witness.values.items():
                machine[field] = value
            run = [step.inputs["act"] for step in witness.steps], {"f": machine.store(FILES[0])}
            assert program.run_variant(variant, *run, 10_000) != program.run(*run), str(variant)
    assert verdicts == {True, False}


@pytest.mark.parametrize("sign", ["//", "%"])
def test_the_solver_divides_as_python_does(sign):
    terms = Terms()
    for left, right in product((-7, -6, 0, 7), (-3, 3, 4)):
        result, _ = calculated(terms, sign, [word(left), word(right)])
        assert terms.solve(TRUE, [result]) == [left // right if sign == "//" else left % right]


def test_a_loop_of_unknown_length_is_a_doubt_and_never_a_proof():
    program = build(Blueprint(FIELDS, (Rule("r", "go", "", "while y > 9: y -= 1"),), MAIN, ("act",)))
    interplay = Interplay(program)
    prover = Prover(program, interplay, Scope({"go": {"act": ("a",)}}, 1, {}))
    verdicts = [prover.decide(each) for each in near_misses(program, interplay) if each.rules]
    assert {(each.equivalent, each.doubt) for each in verdicts} == {
        (False, "the solver isn't taught `while`")
    }


def test_nothing_is_proved_where_main_changes_a_field_itself():
    main = MAIN.replace("act = arg(i)", "act = arg(i); memory = x")
    program = build(Blueprint(FIELDS, (Rule("r", "go", "memory > 0", "y = 2"),), main, ("act",)))
    interplay = Interplay(program)
    prover = Prover(program, interplay, Scope({"go": {"act": ("a",)}}, 1, {}))
    assert not any(prover.decide(each).equivalent for each in near_misses(program, interplay))


def test_near_misses_cover_constants_comparisons_operands_order_widths_and_byte_orders():
    fields = (Field("a", 0, 2, decode="raw ^ 7", encode="value ^ 7"), Field("b", 4))
    rules = (Rule("one", "go", "a > 5 and not b", "a = a - b"), Rule("two", "go", "", "b = a"))
    program = build(Blueprint(fields, rules, 'def main():\n  apply("go")'))
    found = set(map(str, near_misses(program, Interplay(program))))
    assert found >= {
        "rule 'one': `a > 6` for `a > 5`",
        "rule 'one': `a > 4` for `a > 5`",
        "rule 'one': `a >= 5` for `a > 5`",
        "rule 'one': `a < 5` for `a > 5`",
        "rule 'one': `b > 5` for `a > 5`",
        "rule 'one': `b - a` for `a - b`",
        "rule 'one': `a > 5` for `a > 5 and (not b)`",
        "rule 'one': runs after rule 'two'",
        "field 'a': the other byte order",
        "field 'a': 1 bytes wide",
        "field 'a': 3 bytes wide",
        "field 'a': `raw ^ 8` for `raw ^ 7`",
    }
