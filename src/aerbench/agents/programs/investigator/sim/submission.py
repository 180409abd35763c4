"""Hands in the specification, the rebuilt program and a report."""

from collections.abc import Sequence
from pathlib import Path

from .findings import Findings, Procedure
from .rebuild import program
from .specification import specification


def hand_in(findings: Findings, actions: int, folder: Path) -> None:
    procedures = findings.procedures()
    folder.mkdir(exist_ok=True)
    (folder / "semantic_spec.yaml").write_text(specification(findings, procedures))
    if findings.game:
        (folder / "reimplementation").mkdir(exist_ok=True)
        (folder / "reimplementation/main.py").write_text(program(findings.game, findings, procedures))
    report = _report(findings, procedures, actions)
    (folder / "report.md").write_text(report)
    print(report, end="")


def _report(findings: Findings, procedures: Sequence[Procedure], actions: int) -> str:
    shown = sum(bool(field.label) for field in findings.fields)
    lines = [
        f"Used {actions} actions. Found {shown} visible and {len(findings.fields) - shown} hidden fields."
    ]
    for procedure, theory in zip(procedures, findings.theories, strict=True):
        counts = f"{len(procedure.rules)} rules from {len(theory.lab.trials)} trials"
        doubts = ", ".join(sorted(name or "the messages" for name in procedure.doubtful))
        verdict = f"They get {doubts} wrong in some." if doubts else "They explain every one."
        lines.append(f"`{procedure.command}`: {counts}. {verdict}")
    if findings.stopped:
        lines.append(f"Stopped early: {findings.stopped}.")
    return "# Report\n\n" + "".join(f"- {line}\n" for line in lines)
