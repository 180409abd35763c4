"""What is particular to the vm family, and its investigator."""

import math
import subprocess
import sys
from dataclasses import replace
from functools import cache

import pytest

from aerbench.agents.programs.investigator.target import Outcome, Target
from aerbench.agents.programs.investigator.vm import hand_in, investigate
from aerbench.agents.programs.static.machine import guess_machine
from aerbench.blueprint import build
from aerbench.core.files import read_tree
from aerbench.core.invocation import Invocation
from aerbench.core.keys import Key
from aerbench.core.task import Settings
from aerbench.suites import SUITES
from aerbench.suites.archaeology.examiner import Examiner
from aerbench.suites.archaeology.spec import read_spec
from aerbench.suites.archaeology.vm.encoding import Encoding, opcode_numbers
from aerbench.suites.archaeology.vm.runs import STATE, running, showing

VM = SUITES["vm"]
FAMILY = VM.family
WHOLE_PROGRAMS = ("sample ", "drawn program ", "pause and resume", "fine points")


@cache
def world(secret, level=2, scale=1):
    return FAMILY.mutated(Settings(level, scale=scale), Key.from_secret(str(secret)).stream())


@cache
def task():
    return VM.make(Key.from_secret("vm"), Settings(2))


@cache
def grader():
    return VM.grader(task())


def outputs(case):
    return [int(line.removeprefix("Out: ")) for line in case.stdout.splitlines()]


@pytest.mark.parametrize("secret", [None, *range(6)])
def test_the_samples_do_what_the_manual_says_under_any_secret(secret):
    examiner = Examiner(FAMILY.base(Settings(2)) if secret is None else world(secret), Settings(2))
    samples = FAMILY.samples(examiner, Key.from_secret("samples").stream())
    runs = {name: examiner.observe(running(code, examiner.file({}), 256)) for name, code in samples.items()}
    assert outputs(runs["fibonacci.bin"]) == [1, 1, 2, 3, 5, 8, 13, 21, 34, 55, 89, 144]
    assert outputs(runs["gcd.bin"]) == [21]
    assert outputs(runs["sort.bin"]) == [17, 256, 900, 40000]
    assert "\n[HELLO." in examiner.observe(showing(runs["greeting.bin"].after(STATE))).stdout


def test_the_levels_add_a_hidden_flag_and_then_the_whole_machine():
    hidden = [
        {f.name for f in world(0, n).variables if not f.shown_as and f.role == "state"} for n in (0, 1, 2)
    ]
    assert hidden == [set(), {"carry"}, {"carry", "stack", "depth", "latch_1"}]
    assert [world(0, level).checksum is not None for level in (0, 1, 2)] == [False, False, True]
    assert len(opcode_numbers(FAMILY.base(Settings(2)).own_rules)) >= 24


def test_the_top_scale_gives_most_numbers_an_opcode_of_their_own():
    numbers = list(opcode_numbers(world(0, scale=10).own_rules).values())
    assert len(set(numbers)) == len(numbers) > 230


def test_every_class_of_mutation_occurs():
    assert {mutation.kind for secret in range(12) for mutation in world(secret).mutations} == {
        *(
            "opcode number",
            "encoding",
            "operand order",
            "flags",
            "inverted carry",
            "relative jumps",
            "constant",
        ),
        *("new opcode", "decoy", "serialisation", "permutation", "relocation"),
    }
    assert len({str(Encoding.of(world(secret).blueprint)) for secret in range(12)}) > 6


def test_the_opcode_numbers_alone_hold_64_bits():
    """Each number is drawn apart from the others, so the logarithms of the values seen add up to a lower bound."""
    tables = [opcode_numbers(world(secret).own_rules).values() for secret in range(12)]
    assert sum(math.log2(len(set(numbers))) for numbers in zip(*tables, strict=True)) >= 64


def test_a_run_that_never_halts_is_cut_at_the_step_limit():
    examiner = Examiner(world(0), Settings(2))
    blueprint = examiner.world.blueprint
    out = next(
        op for index, op in opcode_numbers(blueprint.rules).items() if blueprint.rules[index].name == "op_out"
    )
    endless = Encoding.of(blueprint).instruction(out) * 64
    assert len(outputs(examiner.observe(running(endless, examiner.file({}), 256)))) == 256
    assert examiner.observe(running(endless, examiner.file({}), 257)).status == 2


def lost_by(name, change):
    """The behaviours, other than whole programs, that a belief loses by this change to one rule's effect."""
    truth = grader().truth.blueprint
    rules = tuple(replace(rule, do=change(rule.do)) if rule.name == name else rule for rule in truth.rules)
    marks = grader().mark_belief(build(replace(truth, rules=rules)))
    del marks["semantics"]
    lost = {item for part in marks.values() for item in part.weights.keys() - part.right}
    return {item for item in lost if not item.startswith(WHOLE_PROGRAMS)}


def test_one_wrong_opcode_costs_only_itself():
    assert lost_by("op_store", lambda do: f"{do} ^ 1") == {"rule op_store"}


def test_a_wrong_flag_leaves_the_opcode_its_result():
    name = next(b.rule for b in grader().tests.behaviours if b.name.endswith(": flags"))
    assert lost_by(name, lambda do: f"{do}; zero = not zero") == {f"rule {name}: flags"}


def test_a_wrong_decoy_costs_no_opcode():
    name = grader().truth.blueprint.rules[-1].name
    assert lost_by(name, lambda do: f"{do} + 1") == {f"rule {name}"}


def investigated(folder, budget):
    def program(command, file, words):
        run = Invocation((command, STATE), {STATE: file} if file else {})
        run = running(bytes.fromhex(words[0]), file) if words else run
        seen = grader().truth.run(run.args, run.files)
        status = seen.status if target.actions < budget else 125
        return Outcome(status, seen.stdout.decode(), seen.stderr.decode(), seen.files.get(STATE, file))

    target = Target(program)
    hand_in(investigate(target, task().public["samples/fibonacci.bin"]), target.actions, folder)
    return read_tree(folder).files


def test_the_investigator_recovers_the_whole_machine_within_the_budget(tmp_path):
    spec = read_spec(investigated(tmp_path, task().card.budget.actions), FAMILY.commands)
    marks, _ = grader().mark(spec, lambda runs: [None] * len(runs))
    assert marks["representation"].perfect
    assert marks["judgment"].perfect
    (tmp_path / "sort.bin").write_bytes(task().public["samples/sort.bin"])
    for args in (["new", STATE], ["run", "sort.bin", STATE, "256"]):
        printed = subprocess.check_output([sys.executable, "reimplementation/main.py", *args], cwd=tmp_path)
    assert printed.split()[1::2] == [b"17", b"256", b"900", b"40000"]


def test_an_investigator_that_runs_out_of_actions_hands_in_what_it_has(tmp_path):
    files = investigated(tmp_path, budget=400)
    spec = read_spec(files, FAMILY.commands)
    assert not spec.problems
    assert "Registers" in {field.shown_as for field in spec.program.blueprint.fields}
    assert b"the budget ran out" in files["report.md"]


def test_the_static_guess_takes_the_opcode_numbers_from_the_samples():
    public = task().public
    guess = guess_machine(public["MANUAL.md"].decode(), {"fibonacci": public["samples/fibonacci.bin"]})
    true = {rule.name: rule.when for rule in grader().truth.blueprint.rules}
    assert {rule["name"]: rule["when"] for rule in guess["rules"]}["op_sub"] == true["op_sub"]
