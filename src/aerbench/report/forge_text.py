"""A forged task's card and history in the terminal."""

from collections.abc import Sequence
from pathlib import Path

from aerbench.lab.forge.card import ForgeCard
from aerbench.lab.forge.draft import Round
from aerbench.lab.forge.folder import PAGE, ForgeFolder
from aerbench.report.forge_rows import cheats, facts, headline
from aerbench.report.terminal import figure, say, show_table


def show_card(card: ForgeCard, folder: Path) -> None:
    if card.accepted:
        show_table(("task", card.name), facts(card))
        show_table(("cheat", "earns"), ((name, figure(score)) for name, score in cheats(card)), figures=True)
    if card.caught:
        show_table(
            ("caught and repaired", "count"),
            ((name, f"{n:,}") for name, n in card.caught.items()),
            figures=True,
        )
    say(headline(card), "bold")
    for reason in card.reasons:
        say(f"  {reason}", "yellow")
    if card.verdict == "waiting":
        desk = ForgeFolder(folder).desk
        say(f"Mend the source and forge it again, or edit {desk} and run: aer review {folder} --approve")
        say("Approving waives a finding, and never a gate.")
    say(f"The card is {folder / PAGE}")


def show_review(history: Sequence[Round], artefacts: Sequence[Path]) -> None:
    for report in history:
        score = "" if report.score is None else f": its criteria score {report.score:.2f} of 1"
        say(f"{report.stage}, by {'a ' * (report.by != 'rules')}{report.by}{score}", "bold")
        for finding in report.findings:
            say(f"  {'gate' if finding.is_gate else 'finding'}: {finding.criterion}. {finding.evidence}")
        if report.repair:
            say(f"  {report.repair}", "green")
    say()
    for path in artefacts:
        say(str(path), "dim")
    say()
