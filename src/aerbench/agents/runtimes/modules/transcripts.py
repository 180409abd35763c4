"""Shows the model the transcripts of a series' earlier episodes, which it keeps in the carry."""

import json
from collections.abc import Sequence
from itertools import groupby
from typing import Any, NamedTuple

from pydantic import PositiveInt

from aerbench.agents.runtimes.calls import Call, Outcome
from aerbench.agents.runtimes.module import Module, Proceed, Section, Settings
from aerbench.agents.runtimes.prompts import prompt
from aerbench.core.session import Session
from aerbench.core.task import CARRY

_FILE = "transcripts.json"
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


class Transcripts(Module):
    settings_kind = _Settings
    settings: _Settings

    def __init__(self, session: Session, settings: _Settings, context_tokens: int) -> None:
        super().__init__(session, settings, context_tokens)
        earlier = [_Entry(*entry) for entry in json.loads(session.carry().get(_FILE, b"[]"))]
        self._episode = earlier[-1].episode + 1 if earlier else 0
        self._entries = [*earlier, _Entry(self._episode, _BRIEF, session.brief)]

    def opening(self, sections: Sequence[Section]) -> Sequence[Section]:
        shown = "\n\n".join(
            prompt("episode", transcript="\n\n".join(entry.text for entry in entries))
            for _, entries in groupby(self._entries[:-1], key=lambda entry: entry.episode)
        )
        return [*sections, Section(prompt("transcripts", episodes=shown))] if shown else sections

    def call(self, call: Call, proceed: Proceed) -> Outcome:
        outcome = proceed(call)
        rank = _ERROR if not outcome.ok else _READ if call.tool.effect == "reads" else _WRITE
        if rank == _READ and not any(call.arguments.values()):
            rank = _OVERVIEW
            self._demote(outcome.record.partition("\n")[0])
        self._entries.append(_Entry(self._episode, rank, outcome.record))
        return outcome

    def _demote(self, call: str) -> None:
        for place, entry in enumerate(self._entries):
            if (entry.episode, entry.rank) == (self._episode, _OVERVIEW) and entry.text.startswith(call):
                self._entries[place] = entry._replace(rank=_READ)

    def close(self) -> None:
        kept = _fitted(self._entries, min(self.settings.characters, self.context_tokens))
        self.session.write({f"{CARRY}/{_FILE}": json.dumps(kept).encode()})

    def state(self) -> object:
        return self._entries

    def restore(self, state: Any) -> None:
        self._entries = [_Entry(*entry) for entry in state]


def _fitted(entries: Sequence[_Entry], characters: int) -> list[_Entry]:
    """Whole entries, by rank and then from the newest."""
    kept = []
    for place in sorted(range(len(entries)), key=lambda place: (entries[place].rank, -place)):
        if len(entries[place].text) <= characters:
            characters -= len(entries[place].text)
            kept.append(place)
    return [entries[place] for place in sorted(kept)]
