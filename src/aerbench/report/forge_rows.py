"""A forged task's card in words, for the terminal and the page alike."""

from aerbench.lab.forge.card import ForgeCard
from aerbench.suites.programs.adversaries import ADVERSARIES

_OTHERS = {"model": "a model that is told to cheat", "memoriser": "the upstream source, unchanged"}


def headline(card: ForgeCard) -> str:
    verdicts = {
        "accepted": "accepted",
        "waiting": "waits for review",
        "rejected": "rejected",
        "working": "unfinished",
    }
    where = "" if card.accepted else f", at the stage {card.stage}"
    return f"{card.name}{' (mutated)' * bool(card.changes)}: {verdicts[card.verdict]}{where}"


def facts(card: ForgeCard) -> list[tuple[str, str]]:
    of_original = " (of the original)" * bool(card.changes)
    rows = {
        "licence": card.licence,
        "built with": card.system,
        "changes": ", ".join(f"{count} {kind}" for kind, count in card.changes.items()),
        "tests": card.behaviours and f"{card.tests:,}, in {card.behaviours:,} behaviours",
        "tests that upstream or a cheat passes": card.unchanged_tests
        and f"{card.unchanged_tests:,}, which earn nothing",
        "tests came from": ", ".join(f"{origin} {count:,}" for origin, count in card.origins.items()),
        "line coverage": card.coverage
        and f"{card.coverage:.1%} of {card.lines:,} reachable lines{of_original}",
        "mutants killed": card.mutants and f"{card.killed} of {card.mutants}{of_original}",
        "its own source scores": card.solution is not None and f"{card.solution:.3f}",
        "the solver's mean": card.solver is not None and f"{card.solver:.3f}",
        "withheld": ", ".join(card.withheld),
        "approved by a person": ", ".join(dict.fromkeys(card.approved)),
    }
    return [(name, value) for name, value in rows.items() if value]


def cheats(card: ForgeCard) -> list[tuple[str, float]]:
    return [({**ADVERSARIES, **_OTHERS}.get(name, name), score) for name, score in card.adversaries.items()]
