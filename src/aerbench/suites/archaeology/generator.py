"""From a key to a task: the target, the hidden tests, a perfect submission and the controls."""

import ast
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cache

from aerbench.blueprint import Blueprint, Program, build
from aerbench.core import stored
from aerbench.core.environment import Observation
from aerbench.core.errors import BenchError
from aerbench.core.files import Files, into
from aerbench.core.invocation import TARGET
from aerbench.core.keys import Key, Stream
from aerbench.core.task import BRIEF, Card, Settings, Task, task_id
from aerbench.sandbox.compiler import compile_c
from aerbench.suites.archaeology import check
from aerbench.suites.archaeology.examiner import Examiner
from aerbench.suites.archaeology.family import Family
from aerbench.suites.archaeology.grading import reimplementation
from aerbench.suites.archaeology.grading.grader import Grader
from aerbench.suites.archaeology.hidden import HiddenTests
from aerbench.suites.archaeology.spec import SPEC, read_spec, write_spec
from aerbench.suites.archaeology.templates import render
from aerbench.suites.archaeology.vetting import flaws
from aerbench.suites.archaeology.world import Mutation

BLUEPRINT = "blueprint.json"
TESTS = "tests.json"
MUTATIONS = "mutations.json"
_MAX_DRAWS = 10
_PROBE_FILES = 40
_MAX_FIELD_WEIGHT = 3


@dataclass(frozen=True)
class Manifest:
    mutations: tuple[Mutation, ...]
    redraws: int


class _Unfit(Exception):
    pass


def make_task(family: Family, key: Key, settings: Settings) -> Task:
    """Draws until a task passes its vetting."""
    card = Card(task_id(family.name, settings, key), family.name, settings, family.budget(settings))
    reason = ""
    for redraws in range(_MAX_DRAWS):
        try:
            return _draw(family, card, key.child(redraws), redraws)
        except _Unfit as flaw:
            reason = str(flaw)
    raise BenchError(f"no fit {card.suite} task was found in {_MAX_DRAWS} draws: {reason}.")


def _draw(family: Family, card: Card, key: Key, redraws: int) -> Task:
    settings = card.settings
    world = family.base(settings) if settings.base else family.mutated(settings, key.stream("mutations"))
    examiner = Examiner(world, settings)
    with ThreadPoolExecutor(1) as pool:
        compiling = pool.submit(compile_c, examiner.program.to_c())
        tests = _hidden_tests(family, examiner, key.stream("tests"), card.settings)
        guess = build(family.mutated(settings, key.stream("guess")).blueprint)
        binary = compiling.result()
    if flaw := next(flaws(Grader(family, examiner.program, tests), binary, guess), None):
        raise _Unfit(flaw)
    private = {
        TARGET: binary,
        BLUEPRINT: stored.dump(world.blueprint),
        TESTS: stored.dump(tests),
        MUTATIONS: stored.dump(Manifest(world.mutations, redraws)),
        **into("solution", answer_of(examiner.program)),
        **into("controls/memoriser", answer_of(_base_program(family, settings))),
        **into("controls/random", answer_of(guess)),
    }
    brief = render(
        "TASK.md.j2",
        contract=family.contract(settings),
        budget=card.budget,
        limits=reimplementation,
        check=check,
    )
    public = {
        BRIEF: brief.encode(),
        "MANUAL.md": family.manual(settings).encode(),
        **into("samples", family.samples(examiner, key.stream("samples"))),
    }
    return Task(card, public, private)


def answer_of(program: Program) -> Files:
    """The submission of an agent that believes the target to be this program."""
    blueprint = program.blueprint
    return {
        SPEC: write_spec(replace(blueprint, functions=_codecs(blueprint))),
        f"{reimplementation.FOLDER}/main.py": program.to_python().encode(),
    }


def _codecs(blueprint: Blueprint) -> str:
    """The definitions that fields and rules need, without the command line and the screens."""
    texts = [text for field in blueprint.fields for text in (field.decode, field.encode) if text]
    needed = _names("\n".join(texts + [text for rule in blueprint.rules for text in (rule.when, rule.do)]))
    kept: list[str] = []
    for definition in reversed(ast.parse(blueprint.functions).body):
        match definition:
            case ast.FunctionDef(name) | ast.Assign([ast.Name(name)]) if name in needed:
                kept.insert(0, ast.unparse(definition) + "\n")
                needed |= _names(kept[0])
    return "\n".join(kept)


def _names(code: str) -> set[str]:
    return {node.id for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Name)}


@cache
def _base_program(family: Family, settings: Settings) -> Program:
    return build(family.base(settings).blueprint)


def _hidden_tests(family: Family, examiner: Examiner, stream: Stream, settings: Settings) -> HiddenTests:
    behaviours = tuple(family.behaviours(examiner, stream))
    probe_files = tuple(family.probe_files(examiner, stream))
    tests = HiddenTests(tuple(examiner.cases), behaviours, probe_files, _field_weights(examiner), given={})
    grader = Grader(family, examiner.program, tests)
    nothing = read_spec({}, family.commands)
    answers = [grader.mark(nothing, lambda calls: [Observation()] * len(calls))[0]]
    if not settings.base:
        answers.append(grader.mark_belief(_base_program(family, settings)))
    given = {
        name: tuple(sorted({item for marks in answers for item in marks[name].right})) for name in answers[0]
    }
    return replace(tests, given=given)


def _field_weights(examiner: Examiner) -> dict[str, float]:
    """1, and 1 more for each rule that a field drives, up to a limit that the checksum also gets."""
    program, world = examiner.program, examiner.world
    drivers = [program.reads(index) - program.writes(index) for index in range(len(world.blueprint.rules))]
    weights = {
        field.name: float(min(1 + sum(field.name in names for names in drivers), _MAX_FIELD_WEIGHT))
        for field in world.variables
    }
    return {**weights, world.checksum.name: _MAX_FIELD_WEIGHT} if world.checksum else weights
