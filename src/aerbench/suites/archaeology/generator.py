"""From a key to a certified task: the target, the hidden tests, a perfect submission and the controls."""

from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import lru_cache

from aerbench.blueprint import Program, build
from aerbench.core import stored
from aerbench.core.certificate import Certificate
from aerbench.core.errors import BenchError
from aerbench.core.files import Files, into
from aerbench.core.invocation import TARGET
from aerbench.core.keys import Key
from aerbench.core.task import BRIEF, Card, Settings, Task
from aerbench.sandbox.compiler import compile_c
from aerbench.suites.archaeology import check
from aerbench.suites.archaeology.answers import answer_of
from aerbench.suites.archaeology.certificate.issuing import SOLUTION, issue
from aerbench.suites.archaeology.certificate.mutants import Hunt, Tally
from aerbench.suites.archaeology.examiner import Examiner
from aerbench.suites.archaeology.family import Family
from aerbench.suites.archaeology.grading import reimplementation
from aerbench.suites.archaeology.grading.grader import Grader
from aerbench.suites.archaeology.hidden import HiddenTests
from aerbench.suites.archaeology.spec import read_spec
from aerbench.suites.archaeology.templates import render
from aerbench.suites.archaeology.world import FULL_LEVEL, World

MANUAL = "MANUAL.md"
WORLD = "world.json"
TESTS = "tests.json"
CERTIFICATE = "certificate.json"
MUTATIONS = "mutations"
"""Labels the stream that the program is drawn from."""
_MAX_DRAWS = 10
_MAX_FIELD_WEIGHT = 3


@dataclass(frozen=True)
class Precursor:
    """The version that the agent is told of. What reciting it gets right earns nothing."""

    program: Program
    public: Files
    private: Files = field(default_factory=dict)
    relaid: Program | None = None
    """Its rules on the true layout. They earn nothing either."""


def first_certified(card: Card, key: Key, draw: Callable[[Card, Key], tuple[Task, Certificate]]) -> Task:
    redraws: list[str] = []
    while len(redraws) < _MAX_DRAWS:
        task, certificate = draw(card, key.child(len(redraws)))
        if certificate.certified:
            record = stored.dump(replace(certificate, redraws=tuple(redraws)))
            return replace(task, private={**task.private, CERTIFICATE: record})
        redraws.append(certificate.flaws[0])
    raise BenchError(f"no {card.suite} task was certified in {_MAX_DRAWS} draws: {redraws[-1]}.")


def draw_task(
    family: Family,
    card: Card,
    key: Key,
    precede: Callable[[Settings, HiddenTests, Key], Precursor],
    brief: bytes,
) -> tuple[Task, Certificate]:
    settings = card.settings
    world = family.base(settings) if settings.base else family.mutated(settings, key.stream(MUTATIONS))
    examiner = Examiner(world, settings)
    truth = examiner.program
    with ThreadPoolExecutor(1) as pool:
        compiling = pool.submit(compile_c, truth.to_c())
        tests, tally = _hidden_tests(family, examiner, key)
        grader, precursor = Grader(family, truth, tests), precede(settings, tests, key)
        grader.credit_only_finds([] if settings.base else [precursor.program], precursor.relaid)
        guess = build(guessed_world(family, settings, key).blueprint)
        solution = answer_of(truth)
        scores = {
            SOLUTION: grader.score_of(truth, read_spec(solution, family.commands)),
            "random": grader.score_of(guess),
        }
        binary = compiling.result()
    private = {
        TARGET: binary,
        WORLD: stored.dump(world),
        TESTS: stored.dump(grader.tests),
        **into(SOLUTION, solution),
        **into("controls/memoriser", answer_of(precursor.program)),
        **into("controls/random", answer_of(guess)),
        **precursor.private,
    }
    public = {
        BRIEF: brief,
        **precursor.public,
        **into("samples", family.samples(examiner, key.stream("samples"))),
    }
    return Task(card, public, private), issue(card, grader, examiner, binary, tally, scores)


@lru_cache(16)
def first_version(family: Family, settings: Settings) -> Precursor:
    return Precursor(build(family.base(settings).blueprint), {MANUAL: family.manual(settings).encode()})


def guessed_world(family: Family, settings: Settings, key: Key) -> World:
    """Without a circuit, which would cost seconds to draw and earn nothing on a guessed layout."""
    return family.mutated(replace(settings, level=min(settings.level, FULL_LEVEL)), key.stream("guess"))


def brief_of(template: str, card: Card, family: Family, episode: int, **values: object) -> bytes:
    contract = family.contract(card.settings)
    return render(
        template,
        contract=contract,
        budget=card.budget,
        conditions=card.conditions,
        episode=episode,
        carry_bytes=card.handover.carry_bytes,
        limits=reimplementation,
        check=check,
        **values,
    ).encode()


def _hidden_tests(family: Family, examiner: Examiner, key: Key) -> tuple[HiddenTests, Tally]:
    stream = key.stream("tests")
    hunt = Hunt(family, examiner, family.behaviours(examiner, stream), key.stream("hunt"))
    tally = hunt.run()
    probe_files = tuple(family.probe_files(examiner, stream))
    tests = HiddenTests(
        tuple(examiner.cases), hunt.behaviours, probe_files, _field_weights(examiner), given={}
    )
    return tests, replace(tally, killed=tally.killed + len(tally.aimed), aimed=[])


def _field_weights(examiner: Examiner) -> dict[str, float]:
    """1, and 1 more for each rule that a field drives, up to a limit that the checksum also gets."""
    program, world = examiner.program, examiner.world
    rules = range(len(world.blueprint.rules))
    drives = Counter(name for index in rules for name in program.reads(index) - program.writes(index))
    weights = {each.name: float(min(1 + drives[each.name], _MAX_FIELD_WEIGHT)) for each in world.variables}
    return {**weights, world.checksum.name: _MAX_FIELD_WEIGHT} if world.checksum else weights
