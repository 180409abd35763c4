"""Sets the manual beside the findings, and picks the experiments that contradict it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate

from ..record import Hypothesis, changing, manuals, rows
from ..target import Target
from .findings import Findings, Procedure
from .lab import Trial
from .rules import Clamp, Rule, Say
from .theory import Theory

_TOKEN = re.compile(r"'[^']*'|\"[^\"]*\"|\b[a-z_]\w*")
_FIRST_OFFSET = 8
_LEAST_LIKENESS = 0.25


@dataclass(frozen=True)
class _Text:
    when: str
    do: str

    @classmethod
    def of(cls, rule: Rule, flags: frozenset[str]) -> "_Text":
        return cls(rule.condition.text("", flags), "; ".join(effect.text("") for effect in rule.effects))

    def renamed(self, names: Mapping[str, str]) -> "_Text":
        return _Text(*(_TOKEN.sub(lambda w: names.get(w[0], w[0]), part) for part in (self.when, self.do)))

    def outcome(self, trial: Trial) -> dict[str, object]:
        """Of this rule alone. What it prints is under the empty name."""
        state: dict[str, object] = {**trial.point.values, "plan": trial.point.plan, "": None}
        if eval(self.when, {}, state):
            exec(self.do, {"print": lambda line: state.update({"": line})}, state)
        return state


def compared(
    manual: str, target: Target, findings: Findings, procedures: Sequence[Procedure]
) -> list[Hypothesis]:
    variables = rows(manual, "variable")
    stated = {name: _Text(when, do) for name, when, do in rows(manual, "rule")}
    names = _names(variables, list(stated.values()), findings, procedures)
    hypotheses = list(compared_layout(variables, names, target, findings))
    for name, text in stated.items():
        known = _tokens(f"{text.when} {text.do}") & {row[0] for row in variables} <= names.keys()
        hypotheses.append(manuals(name, _against(text.renamed(names), findings, procedures) if known else ()))
    return hypotheses


def _tokens(code: str) -> set[str]:
    return {token.strip("'\"") for token in _TOKEN.findall(code)} - {"and", "not", "print"}


def _names(
    variables: Sequence[Sequence[str]],
    stated: Sequence[_Text],
    findings: Findings,
    procedures: Sequence[Procedure],
) -> dict[str, str]:
    """Ours for the manual's: by label, and for a hidden variable by the company that it keeps in the rules."""
    labelled = {field.label: field.name for field in findings.fields if field.label}
    names = {name: labelled[label] for name, label, *_ in variables if label in labelled}
    theirs = _company([text.renamed(names) for text in stated])
    ours = _company([_Text.of(rule, findings.flags) for each in procedures for rule in each.rules])
    hidden = [field.name for field in findings.fields if not field.label and field.role != "decoy"]
    pairs = [
        (len(theirs[name] & ours[own]) / (len(theirs[name] | ours[own]) or 1), name, own)
        for name, label, *_ in variables
        for own in ([] if label else hidden)
    ]
    for likeness, name, own in sorted(pairs, reverse=True):
        if likeness >= _LEAST_LIKENESS and name not in names and own not in names.values():
            names[name] = own
    return names


def _company(texts: Sequence[_Text]) -> Mapping[str, set[tuple[bool, str]]]:
    """For each word, the conditions' words where it is written, and the effects' words where it is read."""
    company: dict[str, set[tuple[bool, str]]] = defaultdict(set)
    for text in texts:
        read, written = _tokens(text.when), _tokens(text.do)
        for word in read:
            company[word] |= {(False, other) for other in (read | written) - {word}}
        for word in written:
            company[word] |= {(True, other) for other in read - {word}}
    return company


def compared_layout(
    variables: Sequence[Sequence[str]], names: Mapping[str, str], target: Target, findings: Findings
) -> Iterator[Hypothesis]:
    fields = {field.name: field for field in findings.fields}
    sizes = [1 + (int(row[3].split()[-1]) > 255) for row in variables]
    for (name, *_), start in zip(variables, accumulate([0, *sizes]), strict=False):
        field = fields.get(names.get(name, ""))
        moved = field and (field.offset - start != _FIRST_OFFSET or field.key or field.bias)
        yield manuals(name, changing(target, field.read) if field and moved else ())


def _against(stated: _Text, findings: Findings, procedures: Sequence[Procedure]) -> Iterator[int]:
    """The trials in which it and our rules of the same condition's words part ways, where no limit hides that."""
    if limits := re.findall(r"clamp\((\w+), -?\d+, (\d+)\)", stated.do):
        clamps = [(law.effect, law.evidence[-1]) for law in findings.closing if isinstance(law.effect, Clamp)]
        tops = {name: int(top) for name, top in limits}
        yield from {
            n: None for clamp, n in clamps if tops.get(clamp.name, clamp.values[-1]) != clamp.values[-1]
        }
        return
    for procedure, theory in zip(procedures, findings.theories, strict=True):
        ours = _counterpart(stated, procedure, findings.flags)
        if ours and _tokens(stated.do) & set(theory.lab.start):
            yield from (trial.number for trial in theory.lab.trials if _shows(theory, trial, stated, ours))


def _counterpart(stated: _Text, procedure: Procedure, flags: frozenset[str]) -> _Text | None:
    for rule in procedure.rules:
        effects = [
            effect
            for effect in rule.effects
            if not isinstance(effect, Clamp)
            and (isinstance(effect, Say) or effect.name in _tokens(stated.do))
        ]
        text = _Text.of(Rule(rule.condition, tuple(effects)), flags)
        if effects and _tokens(text.when) == _tokens(stated.when) and _tokens(text.do) & _tokens(stated.do):
            return text
    return None


def _shows(theory: Theory, trial: Trial, stated: _Text, ours: _Text) -> bool:
    theirs, mine = stated.outcome(trial), ours.outcome(trial)
    ranges = theory.lab.ranges
    return theirs[""] != mine[""] or any(
        theirs[name] != mine[name]
        and (ranges[name][0] < after < ranges[name][-1] if name in theory.numbers else after == mine[name])
        for name, after in trial.after.items()
    )
