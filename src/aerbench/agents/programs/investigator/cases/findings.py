"""The cases as rules, and the submission."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from ..record import Record, read_manual, rows
from ..sim.comparison import compared_layout
from ..sim.findings import Findings, Procedure
from ..sim.rebuild import program
from ..sim.rules import Bound, Condition, Rule, Set
from ..sim.submission import draft
from ..target import Target
from .tree import Forest, Leaf

_DONE = "done"
"""Raised by the case that applies, so that what it changes lets no other apply in the same step."""
_CITED = 3


@dataclass
class CaseFindings(Findings):
    forest: Forest | None = None
    scratch: tuple[str, ...] = (_DONE,)

    def procedures(self, *, speaking: bool = False) -> list[Procedure]:
        if not (self.game and self.forest):
            return []
        closing = (Rule(Condition(), (law.effect,), law.evidence) for law in self.closing)
        rules = (Rule(Condition(), (Set(_DONE, 0),)), *self._rules(self.forest, speaking=speaking), *closing)
        doubted = (leaf.case.effects for leaf in self.forest.leaves if leaf.is_doubtful and leaf.case)
        names = frozenset(effect.name for effects in doubted for effect in effects)
        return [Procedure(self.game.interface.play, rules, "-- {plan} --", "", (), names)]

    def _rules(self, forest: Forest, *, speaking: bool) -> Iterator[Rule]:
        """A case that is the same for every word is stated once."""
        alike: dict[Rule, list[Leaf]] = defaultdict(list)
        for leaf in forest.leaves:
            if leaf.case and (effects := leaf.case.effects + leaf.case.messages * speaking):
                condition = replace(leaf.condition(self.ranges), plan="").narrowed(Bound(_DONE, 0, False))
                alike[Rule(condition, (*effects, Set(_DONE, 1)))].append(leaf)
        words = len({leaf.word for leaf in forest.leaves})
        for rule, leaves in alike.items():
            for leaf in leaves[:1] if len(leaves) == words else leaves:
                condition = replace(rule.condition, plan="" if len(leaves) == words else leaf.word)
                cited = {*leaf.edges[-2 * _CITED :], *(trial.number for trial in leaf.trials[:_CITED])}
                yield Rule(condition, rule.effects, tuple(sorted(cited)))


def hand_in(findings: CaseFindings, target: Target, folder: Path) -> None:
    draft(findings, folder)
    variables, labelled = rows(read_manual(), "variable"), {each.label: each.name for each in findings.fields}
    names = {name: labelled[label] for name, label, *_ in variables if label and label in labelled}
    record = Record(list(compared_layout(variables, names, target, findings)))
    leaves = findings.forest.leaves if findings.forest else []
    if findings.game:
        (folder / "reimplementation").mkdir(exist_ok=True)
        source = program(findings.game, findings, findings.procedures(speaking=True))
        (folder / "reimplementation/main.py").write_text(source)
        if findings.stopped or any(leaf.is_doubtful for leaf in leaves):
            record.commands.append(findings.game.interface.play)
    record.write(folder)
    report = f"# Report\n\n- Used {target.actions} actions.\n"
    report += f"- Found {len(findings.fields)} fields and {len(leaves)} cases.\n"
    report += f"- Stopped early: {findings.stopped}.\n" * bool(findings.stopped)
    (folder / "report.md").write_text(report)
    print(report, end="")
