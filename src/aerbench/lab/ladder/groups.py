"""Sorts a study's arms into those that differ in nothing but their shipped harness."""

from collections import defaultdict
from collections.abc import Sequence

from aerbench.agents.runtimes import HARNESSES
from aerbench.lab.ladder.effects import Arms
from aerbench.lab.records import ArmRecord
from aerbench.lab.study import Study


def ladders_of(study: Study, records: Sequence[ArmRecord]) -> list[Arms]:
    """In each, an arm goes by its harness's name. A second copy of one is left out."""
    groups: dict[tuple[str, ...], dict[str, ArmRecord]] = defaultdict(dict)
    for record in records:
        if (agent := record.conditions["agent"]) in HARNESSES and record.trials:
            rest = tuple(words for name, words in record.conditions.items() if name != "agent")
            groups[rest].setdefault(agent, record)
    return [
        Arms(study, {name: group[name] for name in HARNESSES if name in group})
        for group in groups.values()
        if len(group) > 1
    ]
