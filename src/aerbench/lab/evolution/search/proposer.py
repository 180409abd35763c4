"""Adds edits to the best feasible harness: those that have failed least often, and of these the best evidenced."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

from aerbench.agents.harness_files import agent_of
from aerbench.agents.harness_folders import Parts
from aerbench.core.errors import InputError
from aerbench.core.keys import Key
from aerbench.lab.evolution.roles import KINDS, History, Proposal, Proposals
from aerbench.lab.evolution.search import edits
from aerbench.lab.evolution.search.edits import Edit
from aerbench.lab.evolution.search.habits import habits_in
from aerbench.lab.evolution.terms import RELEASED

_LEAST_EVIDENCE = 2.0
"""Standard errors, under every protocol."""
_SENTENCES = 2


@dataclass(frozen=True)
class SearchProposer:
    key: Key

    def propose(self, history: History) -> Proposals:
        original = history.entries[0]
        usable = (each for each in reversed(history.entries) if each.was_adopted and not each.dropped)
        base = max(usable, key=lambda each: each.scores[RELEASED.name]).parts
        evidence = [habits_in(history.traces(original.name, protocol)) for protocol in original.scores]
        least = {habit: min(each.get(habit, 0) for each in evidence) for habit in evidence[0]}
        habits = sorted(
            (habit for habit in least if least[habit] >= _LEAST_EVIDENCE), key=lambda habit: -least[habit]
        )
        habits = [
            habit
            for habit in habits
            if not any(each.is_in(base) for each in (edits.guidance_on(habit), *edits.structure_on(habit)))
        ]

        def ranked(options: Sequence[Edit]) -> list[Edit]:
            """The sort is stable, so equals stay in the order given."""
            failed = [each.parts for each in history.entries if not each.was_adopted]
            return sorted(
                (edit for edit in options if not edit.is_in(base)),
                key=lambda edit: sum(map(edit.is_in, failed)),
            )

        stream = self.key.stream(history.round)
        found = [edit for habit in habits for edit in edits.structure_on(habit)]
        structure = ranked([*found, *stream.shuffled(edits.general_structure(history.tools))])[:1]
        others = [
            edits.guidance_on(habit) for habit in habits if all(habit != edit.habit for edit in structure)
        ]
        guidance = ranked([*others, *stream.shuffled(edits.general_guidance())])[:_SENTENCES]
        chosen = zip(
            KINDS, (structure, guidance, structure + guidance if structure and guidance else []), strict=True
        )
        return Proposals(tuple(_proposal(kind, some, base) for kind, some in chosen if some))


def _proposal(kind: str, some: Sequence[Edit], base: Parts) -> Proposal:
    text = reduce(lambda parts, edit: edit.made_in(parts), some, base).text
    try:
        agent_of(text, None)
    except InputError as error:
        return Proposal(kind, None, str(error))
    return Proposal(kind, text)
