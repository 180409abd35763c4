"""The hidden suite."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace

from aerbench.lab.forge.bench import Bench
from aerbench.lab.forge.candidates.corpus import Corpus
from aerbench.lab.forge.candidates.material import Material
from aerbench.lab.forge.candidates.options import try_options
from aerbench.lab.forge.candidates.recording import from_lines, from_upstream
from aerbench.lab.forge.candidates.search import search
from aerbench.lab.forge.draft import Draft, Finding
from aerbench.lab.forge.roles.author import written_by_model
from aerbench.lab.forge.vetting import Flagged
from aerbench.lab.forge.vetting.duplicates import EXACT, alike_in_effect, alike_in_form
from aerbench.lab.forge.vetting.fairness import unfair
from aerbench.lab.forge.vetting.linter import pared, weak
from aerbench.lab.forge.vetting.steadiness import unsteady
from aerbench.lab.forge.vetting.strength import strength_of
from aerbench.lab.forge.work import Repair, Stage, Work, without_tests
from aerbench.suites.programs.cases import Test

LEAST_TESTS = 5
LEAST_COVERAGE = 0.5
THIN = "its tests reach too little of it"
_MOST_FROM_UPSTREAM = 2000


def _make(work: Work) -> Draft:
    if work.draft.tests is not None:
        return work.draft
    bench, tell = work.bench, work.terms.tell
    tell("recording the docs' examples and upstream's tests")
    given = from_lines(bench, [[line] for line in bench.choices.tests], "given")
    upstream = from_upstream(bench)
    upstream = upstream[:: 1 + len(upstream) // _MOST_FROM_UPSTREAM]
    seeds = [*pared([*from_lines(bench, list(bench.manual.examples()), "docs"), *upstream], bench), *given]
    tests = _with_more(work, seeds, 0)
    if work.terms.model:
        tell("a model is writing tests")
        tests += written_by_model(work, tests)
    return replace(work.draft, tests=tests)


def _with_more(work: Work, seeds: Sequence[Test], seed: int) -> tuple[Test, ...]:
    bench = work.bench
    material, corpus = Material(bench, seeds), Corpus(bench, seeds)
    work.terms.tell("trying its options, and searching for new coverage")
    try_options(bench, material, corpus)
    search(bench, material, corpus, bench.choices.search_runs // (1 + seed), seed)
    return (*seeds, *pared(corpus.found, bench))


def _judge(work: Work) -> list[Finding]:
    """Each check sees only the tests that passed those before it, so one repair mends all."""
    bench, everything = work.bench, work.draft.tests or ()
    tests = list({test.digest: test for test in reversed(everything)}.values())[::-1]
    findings = _copies(everything, bench)

    def sift(check: Callable[[Sequence[Test], Bench], Flagged]) -> None:
        faults = defaultdict(list)
        for criterion, test in check(tests, bench):
            faults[criterion].append(test)
        findings.extend(finding_on(criterion, some, bench) for criterion, some in faults.items())
        flagged = {test.digest for some in faults.values() for test in some}
        tests[:] = [test for test in tests if test.digest not in flagged]

    for check in (weak, unfair, unsteady, alike_in_form):
        sift(check)
    may_search = not (_has_searched_again(work) or "tests" in work.draft.approved)
    if may_search and (thin := _thinness(work, tests)):
        return findings or thin
    if not {test.digest for test in tests} <= set(work.draft.strength.tried):
        work.terms.tell(f"trying {len(tests):,} tests on mutants of the source")
        work.draft = replace(work.draft, strength=strength_of(tests, bench))
    sift(lambda tests, bench: alike_in_effect(tests, bench, work.draft.strength))
    return findings or _shortfalls(work, tests)


def _copies(tests: Sequence[Test], bench: Bench) -> list[Finding]:
    counts = Counter(test.digest for test in tests)
    if len(counts) == len(tests):
        return []
    commonest = max(tests, key=lambda test: counts[test.digest])
    return [
        Finding(
            EXACT,
            f"{len(tests) - len(counts):,} spare copies, most of: {commonest.line(bench.name)[:200]}",
            True,
            count=len(tests) - len(counts),
        )
    ]


def finding_on(criterion: str, tests: Sequence[Test], bench: Bench) -> Finding:
    example = min(tests, key=lambda test: (test.origin in ("options", "search"), test.size))
    evidence = f"{len(tests):,} test{'s' * (len(tests) > 1)}, such as: {example.line(bench.name)[:200]}"
    return Finding(criterion, evidence, True, tuple(test.digest for test in tests))


def _shortfalls(work: Work, tests: Sequence[Test]) -> list[Finding]:
    if len(tests) < LEAST_TESTS:
        dropped = (each for report in work.draft.history for each in report.findings if each.subjects)
        worst = max(dropped, key=lambda each: len(each.subjects), default=None)
        cause = f" Most were dropped as {worst.criterion}." if worst else ""
        return [
            Finding(
                "it has too few tests",
                f"{len(tests)} are left, of the {LEAST_TESTS} that it needs.{cause}",
                True,
            )
        ]
    return _thinness(work, tests)


def _has_searched_again(work: Work) -> bool:
    return any(
        each.criterion == THIN and report.repair for report in work.draft.history for each in report.findings
    )


def _thinness(work: Work, tests: Sequence[Test]) -> list[Finding]:
    coverage = work.bench.blocks.share(each.trace for each in work.bench.traced(tests))
    if coverage < LEAST_COVERAGE:
        remedy = "Add examples to its docs or to `tests` in forge.yaml, or approve it as it is."
        return [
            Finding(
                THIN, f"They run {coverage:.0%} of its lines, and {LEAST_COVERAGE:.0%} are wanted. {remedy}"
            )
        ]
    return []


def _repair(work: Work, findings: Sequence[Finding]) -> Repair | None:
    """A thin suite gets one more search, of half the length."""
    if findings[0].criterion != THIN:
        return without_tests(work, findings)
    if _has_searched_again(work):
        return None
    before = work.draft.tests or ()
    tests = _with_more(work, before, 1)
    return replace(work.draft, tests=tests), f"searched again, and found {len(tests) - len(before):,} tests"


STAGE = Stage(
    "tests",
    (
        "Each test gives the same result on every run, at any date, for any user and in any folder.",
        "Each test can be passed only by doing the program's work.",
        "No test needs a behaviour that neither the docs nor reasonable probing reveal.",
        "No test repeats another.",
        "Together they try every documented feature, on ordinary, odd and malformed input.",
    ),
    _make,
    _judge,
    _repair,
)
