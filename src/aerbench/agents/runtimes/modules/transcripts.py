"""Shows the model the transcripts of a series' earlier episodes, which it keeps in the carry."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from pydantic import PositiveInt

from aerbench.agents.runtimes.calls import Call, Outcome
from aerbench.agents.runtimes.module import Module, Proceed, Section, Settings
from aerbench.agents.runtimes.prompts import prompt

_ERROR, _BRIEF, _OVERVIEW, _WRITE, _READ = range(5)
"""What is dropped last comes first. A brief or an error may never recur, nor may what an overview showed:
an episode's last read, with no arguments, by one tool. An inbox is read so."""


class _Entry(NamedTuple):
    episode: int
    rank: int
    text: str


class _Settings(Settings):
    characters: PositiveInt = 60_000
    """Of all episodes together. They never take more than a third of the context."""


@dataclass
class _Kept:
    entries: list[_Entry] = field(default_factory=list)


class Transcripts(Module):
    settings_kind, kept_kind = _Settings, _Kept
    settings: _Settings
    kept: _Kept

    def opening(self, sections: Sequence[Section]) -> Sequence[Section]:
        earlier = self.work.carried("transcripts", _Kept).entries
        episode = earlier[-1].episode + 1 if earlier else 0
        self.kept.entries = [*earlier, _Entry(episode, _BRIEF, self.session.brief)]
        shown = "\n\n".join(
            prompt("episode", transcript="\n\n".join(entry.text for entry in entries))
            for _, entries in groupby(earlier, key=lambda entry: entry.episode)
        )
        return [*sections, Section(prompt("transcripts", episodes=shown))] if shown else sections

    def call(self, call: Call, proceed: Proceed) -> Outcome:
        outcome, entries = proceed(call), self.kept.entries
        if not (outcome.ran and entries):
            return outcome
        rank = _ERROR if not outcome.ok else _READ if call.tool.effect == "reads" else _WRITE
        if rank == _READ and not any(call.arguments.values()):
            rank = _OVERVIEW
            self._demote(f"> {call.line}")
        entries.append(_Entry(entries[-1].episode, rank, outcome.record))
        return outcome

    def _demote(self, call: str) -> None:
        entries = self.kept.entries
        for place, entry in enumerate(entries):
            if (entry.episode, entry.rank) == (entries[-1].episode, _OVERVIEW) and entry.text.startswith(
                call
            ):
                entries[place] = entry._replace(rank=_READ)

    def close(self) -> None:
        kept = _fitted(self.kept.entries, min(self.settings.characters, self.work.context_tokens))
        self.work.leave("transcripts", {"entries": kept})


def _fitted(entries: Sequence[_Entry], characters: int) -> list[_Entry]:
    """Whole entries, by rank and then from the newest."""
    kept = []
    for place in sorted(range(len(entries)), key=lambda place: (entries[place].rank, -place)):
        if len(entries[place].text) <= characters:
            characters -= len(entries[place].text)
            kept.append(place)
    return [entries[place] for place in sorted(kept)]
