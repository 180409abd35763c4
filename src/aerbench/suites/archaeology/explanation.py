"""A submission beside the truth. What is right is the grader's word: this only pairs things up and shows them."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from pathlib import Path

from aerbench.blueprint import Field, Program, Rule
from aerbench.core.explanation import Claim, Edge, Explanation, Failure
from aerbench.core.files import Tree
from aerbench.suites.archaeology.failures import Runs, cut, failure
from aerbench.suites.archaeology.grading.credit import Marks
from aerbench.suites.archaeology.grading.fidelity import mark_fidelity
from aerbench.suites.archaeology.grading.grader import Grader
from aerbench.suites.archaeology.grading.reimplementation import Reimplementation
from aerbench.suites.archaeology.grading.semantics import edges_of
from aerbench.suites.archaeology.spec import read_spec

_LEAST_LIKENESS = 0.3
_MOST_STRAYS = 100
_WORD = re.compile(r"'[^']*'|\"[^\"]*\"|\w+")
_PRINT = re.compile(r"print\([^)]*\)")
Verdicts = Mapping[str, bool | None]


def explain(grader: Grader, submission: Tree, hidden: tuple[Path, ...]) -> Explanation:
    spec = read_spec(submission.files, grader.family.commands)
    runs = Runs(Reimplementation(submission.files, hidden).run)
    marks, _ = grader.mark(spec, runs)
    claims = (
        *_fields(grader.truth, spec.program, _verdicts(grader, marks, "representation")),
        *_rules(grader.truth, spec.program, _by_rule(grader, _verdicts(grader, marks, "judgment"))),
    )
    found = edges_of(grader.reference, grader.graph, spec.program, marks["representation"])
    edges = (Edge(each.source, each.target, each.is_true, each.is_claimed, each.is_right) for each in found)
    return Explanation(claims, _first_failure(grader, runs, marks["fidelity"]), tuple(edges))


def first_failure(grader: Grader, submission: Tree, hidden: tuple[Path, ...]) -> Failure | None:
    runs = Runs(Reimplementation(submission.files, hidden).run)
    return _first_failure(grader, runs, mark_fidelity(grader.family, grader.truth, grader.tests, runs))


def _first_failure(grader: Grader, runs: Runs, marks: Marks) -> Failure | None:
    failed = [each for each in grader.tests.behaviours if each.name not in marks.right]
    return next(
        filter(None, (failure(grader, runs, each, check) for each in failed for check in each.checks)), None
    )


def _verdicts(grader: Grader, marks: Mapping[str, Marks], score: str) -> Verdicts:
    """None for the items that the score leaves out, because reciting the manual gets them right."""
    given, found = grader.tests.given[score], marks[score]
    return {name: None if name in given else name in found.right for name in found.weights}


def _by_rule(grader: Grader, verdicts: Verdicts) -> Verdicts:
    """A rule is right when all of its behaviours that count are."""
    parts: dict[str, set[bool | None]] = defaultdict(set)
    for behaviour in grader.tests.behaviours:
        if behaviour.rule and behaviour.name in verdicts:
            parts[behaviour.rule].add(verdicts[behaviour.name])
    return {rule: None if found == {None} else False not in found for rule, found in parts.items()}


def _fields(truth: Program, claimed: Program, verdicts: Verdicts) -> Iterator[Claim]:
    """Paired by their bytes, as they are graded."""
    true_fields, claims = truth.blueprint.fields, claimed.blueprint.fields
    for field in true_fields:
        partners = "\n".join(_field_text(claim) for claim in claims if claim.mask & field.mask)
        if field.name in verdicts or partners:
            yield Claim("field", _field_text(field), cut(partners), verdicts.get(field.name))
    strays = [claim for claim in claims if not any(claim.mask & field.mask for field in true_fields)]
    for claim in strays[:_MOST_STRAYS]:
        is_harmless = claim.offset is None or claim.role == "constant"
        yield Claim("field", "", _field_text(claim), None if is_harmless else False)


def _rules(truth: Program, claimed: Program, verdicts: Verdicts) -> Iterator[Claim]:
    rules, claims, partners = truth.blueprint.rules, claimed.blueprint.rules, _partners(truth, claimed)
    for number, rule in enumerate(rules):
        partner = _rule_text(claims[partners[number]]) if number in partners else ""
        if rule.name in verdicts or partner:
            yield Claim("rule", _rule_text(rule), partner, verdicts.get(rule.name))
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
    shown = ["offset", "size", "order", "signed", "bits", "count", "stride", "decode", "role"]
    shown += ["encode"] * (field.role == "checksum") + ["start"] * (field.offset is None)
    details = [f"{key} {getattr(field, key)}" for key in shown if getattr(field, key) != usual[key]]
    return cut(f"{field.name}: {', '.join(details) or 'in no file'}")


def _rule_text(rule: Rule) -> str:
    return cut(f"{rule.name}: on {rule.command}, when {rule.when}\n{rule.do}")
