"""A submission beside the truth. What is right is the grader's word: this only pairs things up and shows them."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path

from aerbench.blueprint import Field, Program, Rule
from aerbench.core.environment import Observation
from aerbench.core.explanation import Claim, Explanation, Failure
from aerbench.core.files import Tree
from aerbench.core.invocation import TARGET, Invocation
from aerbench.suites.archaeology.grading.credit import Marks
from aerbench.suites.archaeology.grading.fidelity import Runner, mark_fidelity
from aerbench.suites.archaeology.grading.grader import Grader
from aerbench.suites.archaeology.grading.reimplementation import Reimplementation
from aerbench.suites.archaeology.hidden import Behaviour, Case, Check, behaviour_name
from aerbench.suites.archaeology.spec import read_spec

_LEAST_LIKENESS = 0.3
_MOST_STRAYS = 100
_MOST_LINES = 200
_MOST_CHARACTERS = 600
_WORD = re.compile(r"'[^']*'|\"[^\"]*\"|\w+")
_PRINT = re.compile(r"print\([^)]*\)")
Verdicts = Mapping[str, bool | None]


def explain(grader: Grader, submission: Tree, hidden: tuple[Path, ...]) -> Explanation:
    spec = read_spec(submission.files, grader.family.commands)
    runs = _Runs(Reimplementation(submission.files, hidden).run)
    marks, _ = grader.mark(spec, runs)
    claims = (
        *_fields(grader.truth, spec.program, _verdicts(grader, marks, "representation")),
        *_rules(grader.truth, spec.program, _verdicts(grader, marks, "judgment")),
    )
    failed = [each for each in grader.tests.behaviours if each.name not in marks["fidelity"].right]
    failures = (_failure(grader, runs, each, check) for each in failed for check in each.checks)
    return Explanation(claims, next(filter(None, failures), None))


def _verdicts(grader: Grader, marks: Mapping[str, Marks], score: str) -> Verdicts:
    """None for the items that the score leaves out, because reciting the manual gets them right."""
    given, found = grader.tests.given[score], marks[score]
    return {name: None if name in given else name in found.right for name in found.weights}


def _fields(truth: Program, claimed: Program, verdicts: Verdicts) -> Iterator[Claim]:
    """Paired by their bytes, as they are graded."""
    true_fields, claims = truth.blueprint.fields, claimed.blueprint.fields
    for field in true_fields:
        partners = "\n".join(_field_text(claim) for claim in claims if claim.mask & field.mask)
        if field.name in verdicts or partners:
            yield Claim("field", _field_text(field), _cut(partners), verdicts.get(field.name))
    strays = [claim for claim in claims if not any(claim.mask & field.mask for field in true_fields)]
    for claim in strays[:_MOST_STRAYS]:
        is_harmless = claim.offset is None or claim.role == "constant"
        yield Claim("field", "", _field_text(claim), None if is_harmless else False)


def _rules(truth: Program, claimed: Program, verdicts: Verdicts) -> Iterator[Claim]:
    rules, claims, partners = truth.blueprint.rules, claimed.blueprint.rules, _partners(truth, claimed)
    for number, rule in enumerate(rules):
        partner = _rule_text(claims[partners[number]]) if number in partners else ""
        if behaviour_name(rule) in verdicts or partner:
            yield Claim("rule", _rule_text(rule), partner, verdicts.get(behaviour_name(rule)))
    strays = [claim for number, claim in enumerate(claims) if number not in partners.values()]
    yield from (Claim("rule", "", _rule_text(claim), None) for claim in strays[:_MOST_STRAYS])


def _partners(truth: Program, claimed: Program) -> dict[int, int]:
    """Rules are graded by behaviour and have no partner, so each is shown with the claim that reads most like it."""
    fields = truth.blueprint.fields
    names = {
        claim.name: field.name
        for claim in claimed.blueprint.fields
        for field in fields
        if claim.mask & field.mask
    } | {field.name: field.name for field in fields}
    theirs = [_words(claim, names) for claim in claimed.blueprint.rules]
    pairs = [
        (-likeness, number, place)
        for number, ours in enumerate(_words(rule, {}) for rule in truth.blueprint.rules)
        for place, words in enumerate(theirs)
        if (likeness := len(ours & words) / max(1, len(ours | words))) >= _LEAST_LIKENESS
    ]
    partners: dict[int, int] = {}
    for _, number, place in sorted(pairs):
        if number not in partners and place not in partners.values():
            partners[number] = place
    return partners


def _words(rule: Rule, names: Mapping[str, str]) -> set[tuple[str, str]]:
    """Without numbers, so that a rule with the wrong ones still meets its partner."""
    return {
        (part, names.get(word, word.strip("'\"")))
        for part, code in (("when", rule.when), ("do", _PRINT.sub("", rule.do)))
        for word in _WORD.findall(code)
        if not word[0].isdigit() and word not in ("and", "not")
    }


def _field_text(field: Field) -> str:
    usual = asdict(Field(""))
    shown = ["offset", "size", "order", "signed", "bits", "count", "decode", "role"]
    shown += ["encode"] * (field.role == "checksum") + ["start"] * (field.offset is None)
    details = [f"{key} {getattr(field, key)}" for key in shown if getattr(field, key) != usual[key]]
    return _cut(f"{field.name}: {', '.join(details) or 'in no file'}")


def _rule_text(rule: Rule) -> str:
    return _cut(f"{rule.name}: on {rule.command}, when {rule.when}\n{rule.do}")


class _Runs:
    """Runs each test once, so that the result which is shown is the one that was marked."""

    def __init__(self, run: Runner) -> None:
        self.asked: list[tuple[Invocation, Observation | None]] = []
        self._run = run
        self._seen: dict[str, Observation | None] = {}

    def __call__(self, invocations: Sequence[Invocation]) -> list[Observation | None]:
        new = [each for each in invocations if repr(each) not in self._seen]
        self._seen.update(zip(map(repr, new), self._run(new), strict=True))
        self.asked += [(each, self._seen[repr(each)]) for each in invocations]
        return [self._seen[repr(each)] for each in invocations]


def _failure(grader: Grader, runs: _Runs, behaviour: Behaviour, check: Check) -> Failure | None:
    truth, case = grader.truth, grader.tests.cases[check.case]
    alone = replace(behaviour, checks=(replace(check, case=0),))
    runs.asked.clear()
    if mark_fidelity(
        grader.family, truth, replace(grader.tests, cases=(case,), behaviours=(alone,)), runs
    ).right:
        return None
    # A program that refuses the true checksum is run again with its own, unless the checksum is what is tested.
    invocation, seen = runs.asked[0 if check.signed else -1]
    expected = _result(truth, check, case.status, case.stdout, case.after)
    return Failure(
        behaviour.name,
        _text([" ".join((f"./{TARGET}", *case.args)), *_before(truth, case)]),
        _text(expected),
        _text(_actual(truth, check, replace(case, before=invocation.files.get(case.path)), seen)),
    )


def _before(truth: Program, case: Case) -> Iterator[str]:
    if case.before is not None:
        yield f"{case.path}, in hex: {case.before.hex()}"
        yield from _values(truth, case.before, -1)


def _actual(truth: Program, check: Check, case: Case, seen: Observation | None) -> Iterator[str]:
    if seen is None:
        yield "no result: the program is missing, wasn't built, called the target or was stopped"
        return
    yield from _result(truth, check, seen.status, seen.stdout.decode(errors="replace"), case.file_after(seen))
    if seen.status != case.status:
        yield from (f"stderr: {line}" for line in seen.stderr.decode(errors="replace").splitlines()[-10:])


def _result(truth: Program, check: Check, status: int, stdout: str, file: bytes | None) -> Iterator[str]:
    """The part of a run's result that the check looks at."""
    yield f"exit status {status}"
    if file is not None and (check.mask or check.signed):
        yield f"a file of {len(file)} bytes"
        yield from _values(truth, file, check.mask)
        if check.signed:
            machine = truth.machine(forgiving=True)
            machine.load(file)
            yield f"its checksum is {'right' if machine.store(file) == file else 'wrong'}"
    yield from (f"stdout: {line}" for line in stdout.splitlines() if line.startswith(check.topics))


def _values(truth: Program, file: bytes, mask: int) -> Iterator[str]:
    """The bits of `mask`, as the true program reads them."""
    machine = truth.machine(forgiving=True)
    machine.load(file)
    for field in truth.blueprint.fields:
        if field.mask & mask:
            start = field.offset or 0
            stored = file[start : start + field.size * (field.count or 1)]
            yield f"{field.name} = {machine[field.name]}  (at {start}: {stored.hex(' ')})"
            mask &= ~field.mask
    spare = (int.from_bytes(file, "little") & mask).to_bytes(len(file), "little")
    if any(spare):
        yield f"outside any field: {spare.hex()}"


def _text(lines: Iterable[str]) -> str:
    found = list(lines)
    rest = [f"and {len(found) - _MOST_LINES:,} more lines"] * (len(found) > _MOST_LINES)
    return "\n".join(map(_cut, found[:_MOST_LINES] + rest))


def _cut(text: str) -> str:
    whole = text.encode(errors="backslashreplace").decode()
    return whole if len(whole) <= _MOST_CHARACTERS else whole[:_MOST_CHARACTERS] + "…"
