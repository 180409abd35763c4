import pickle
import time
from pathlib import Path

import pytest
from blueprint.back_ends import BackEnds

from aerbench.blueprint import Blueprint, BlueprintError, Fault, Field, Rule, build
from aerbench.sandbox.compiler import compile_c

FIELDS = (Field("a", 0), Field("b", 1, start=2), Field("cells", count=2))
FUNCTIONS = """
def put(into, value): into[0] = value
def first(items): return items[0]
def main():
    a = 5
    apply("month")
    print(a, b)
"""
MONTH = Blueprint(
    FIELDS,
    (
        Rule("grow", "month", "", "a += 1000003"),
        Rule("elsewhere", "year", "True", "a = 0"),
        Rule('then, "this"\n', "month", "a > 9", "k = [3, 777][1]; if a: b *= k; else: b = 0"),
        Rule("never", "month", "plan == 'rest'", "print('rested')"),
    ),
    FUNCTIONS,
    ("plan",),
)
CRC = """
def crc(data):
    value = 0xFFFFFFFF
    for byte in data:
        value ^= byte
        for _ in range(8):
            value = (value >> 1) ^ 0xEDB88320 if value & 1 else value >> 1
    return value ^ 0xFFFFFFFF
"""


def with_rules(*actions: str) -> Blueprint:
    return Blueprint(FIELDS, tuple(Rule(f"r{n}", "go", "", do) for n, do in enumerate(actions)), FUNCTIONS)


def test_rules_run_in_order_for_their_command() -> None:
    state = build(MONTH).machine()
    assert state.apply("month") == [0, 2]
    assert (state["a"], state["b"]) == (1000003, 1554)
    assert state.apply("month", {"plan": "rest"}, without={0}) == [2, 3]
    assert state.output == b"rested\n"
    assert state.apply("unknown") == []


def test_a_run_without_a_rule_leaves_the_next_run_whole() -> None:
    program = build(MONTH)
    assert program.run([], {}, without=[0]).stdout == b"5 2\n"
    assert program.run([], {}).stdout == program.run([], {}).stdout == b"1000008 1554\n"


def test_machines_share_no_state_with_each_other_or_their_caller() -> None:
    program = build(MONTH)
    one, other = program.machine(), program.machine()
    one["cells"] = [1, 2]
    one["cells"][0] = 9
    assert (one["cells"], other["cells"]) == ([1, 2], [0, 0])
    with pytest.raises(ValueError, match="2 long"):
        one["cells"] = [1]


def test_the_same_c_code_runs_with_another_table_of_constants(tmp_path: Path) -> None:
    ends = BackEnds(MONTH, tmp_path)
    table = [{1000003: 10, 777: 4}.get(each, each) for each in ends.program.constants]
    texts = zip(ends.program.to_c().splitlines(), ends.program.to_c(table).splitlines(), strict=True)
    assert [old[:18] for old, new in texts if old != new] == ["Int rule_constants"]
    ends.native.write_bytes(compile_c(ends.program.to_c(table), flags=["-O1"]))
    assert ends.execute([str(ends.native)], {}).stdout == b"15 8\n"


def test_a_program_can_be_pickled() -> None:
    assert pickle.loads(pickle.dumps(build(MONTH))).run([], {}).stdout == b"1000008 1554\n"


def test_a_specification_has_no_main_to_run() -> None:
    with pytest.raises(BlueprintError, match="no main"):
        build(Blueprint()).run([], {})


@pytest.mark.parametrize(
    ("do", "reads", "writes"),
    [
        ("a = b", "b", "a"),
        ("a += 1; local = 2", "a", "a"),
        ("cells[a] = 1", "a", "cells"),
        ("cells[0] += 1", "cells", "cells"),
        ("put(cells, b)", "cells b", "cells"),
        ("a = first(cells); put(cells[:], 1)", "cells", "a"),
        ("for b in cells: pass", "cells", "b"),
    ],
)
def test_reads_and_writes_follow_calls_and_aliases(do: str, reads: str, writes: str) -> None:
    program = build(with_rules(do))
    assert (program.reads(0), program.writes(0)) == (set(reads.split()), set(writes.split()))


def test_a_fault_in_a_machine_names_its_rule_or_field() -> None:
    state = build(with_rules("b = 1", "b //= a")).machine()
    with pytest.raises(Fault, match=r"^rule 'r1': division by zero$"):
        state.apply("go")
    with pytest.raises(Fault, match=r"^field 'b': data too short$"):
        state.load(b"x")


def test_a_forgiving_machine_abandons_only_the_entry_that_faults() -> None:
    state = build(with_rules("b //= a", "while True: pass", "fail(3)", "b += 1")).machine(forgiving=True)
    assert state.apply("go") == [3]
    left = state.steps_left
    state.reset()
    state.load(b"\1")
    assert state.apply("go") == [0, 3]
    assert left - state.steps_left < 100
    assert state.faults == [
        "rule 'r0': division by zero",
        "rule 'r1': too many steps",
        "rule 'r2': it called fail(3)",
        "field 'b': data too short",
    ]


def test_a_forgiving_machine_has_room_for_a_bitwise_crc_and_a_large_array() -> None:
    fields = (Field("check", 0, 4, role="checksum", encode="crc(data[4:2000])"), Field("m", 4, count=65536))
    state = build(Blueprint(fields, functions=CRC)).machine(forgiving=True)
    state.store(bytes(70000))
    assert state.faults == []


def test_a_thousand_endless_rules_neither_stall_a_machine_nor_starve_a_plain_rule() -> None:
    state = build(with_rules(*["while True: a += 1"] * 1000, "b += 1")).machine(forgiving=True)
    began = time.process_time()
    for _ in range(300):
        state.reset()
        assert state.apply("go") == [1000]
    assert time.process_time() - began < 3
    assert len(state.faults) == 1000


def test_the_steps_of_a_machine_are_for_its_whole_life() -> None:
    state = build(with_rules("for i in range(100): pass")).machine(250, forgiving=True)
    assert [state.apply("go") for _ in range(4)] == [[0], [0], [], []]
    assert (state.steps_left, state.faults) == (0, ["rule 'r0': too many steps in all"])
