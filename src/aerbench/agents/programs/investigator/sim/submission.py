"""Hands in the specification, the record of evidence and unknowns, the rebuilt program and a report."""

from collections.abc import Sequence
from pathlib import Path

from ..record import Record, read_manual
from ..target import Target
from .comparison import compared
from .findings import Findings, Procedure
from .rebuild import program
from .specification import specification


def draft(findings: Findings, folder: Path) -> Sequence[Procedure]:
    procedures = findings.procedures()
    folder.mkdir(exist_ok=True)
    (folder / "semantic_spec.yaml").write_text(specification(findings, procedures))
    return procedures


def hand_in(findings: Findings, target: Target, folder: Path) -> None:
    procedures = draft(findings, folder)
    _record(findings, procedures, target).write(folder)
    if findings.game:
        (folder / "reimplementation").mkdir(exist_ok=True)
        (folder / "reimplementation/main.py").write_text(program(findings.game, findings, procedures))
    report = _report(findings, procedures, target.actions)
    (folder / "report.md").write_text(report)
    print(report, end="")


def _record(findings: Findings, procedures: Sequence[Procedure], target: Target) -> Record:
    record = Record(compared(read_manual(), target, findings, procedures))
    record.questions += [
        f"What else changes {name or 'the messages'} in `{each.command}`?"
        for each in procedures
        for name in sorted(each.doubtful)
    ]
    if game := findings.game:
        # The last command that was studied is where an inquiry that stopped early was cut off.
        finished = procedures[: -1 if findings.stopped else None]
        settled = {each.command for each in finished if not each.doubtful}
        record.commands += [
            name for name in (game.interface.play, *game.interface.others) if name not in settled
        ]
        record.offsets += game.unclaimed(findings.fields) if record.commands else []
    return record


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
