"""Shows the model the transcripts of a series' earlier episodes, which it keeps in the carry."""

import json
from collections.abc import Sequence
from typing import Any

from pydantic import PositiveInt

from aerbench.agents.runtimes.calls import Call, Outcome
from aerbench.agents.runtimes.module import Module, Proceed, Section, Settings
from aerbench.agents.runtimes.prompts import prompt
from aerbench.agents.talking.showing import shortened
from aerbench.core.session import Session
from aerbench.core.task import CARRY

_FILE = "transcripts.json"
_LEAST_OF_AN_ENTRY = 400

_Episode = list[str]
"""The brief, and then each call with its result."""


class _Settings(Settings):
    characters: PositiveInt = 60_000
    """Of all episodes together. They never take more than a third of the context."""


class Transcripts(Module):
    settings_kind = _Settings
    settings: _Settings

    def __init__(self, session: Session, settings: _Settings, context_tokens: int) -> None:
        super().__init__(session, settings, context_tokens)
        self._episodes: list[_Episode] = [*json.loads(session.carry().get(_FILE, b"[]")), [session.brief]]

    def opening(self, sections: Sequence[Section]) -> Sequence[Section]:
        earlier = self._episodes[:-1]
        shown = "\n\n".join(prompt("episode", transcript="\n\n".join(episode)) for episode in earlier)
        return [*sections, Section(prompt("transcripts", episodes=shown))] if earlier else sections

    def call(self, call: Call, proceed: Proceed) -> Outcome:
        outcome = proceed(call)
        self._episodes[-1].append(outcome.record)
        return outcome

    def close(self) -> None:
        kept = _fitted(self._episodes, min(self.settings.characters, self.context_tokens))
        self.session.write({f"{CARRY}/{_FILE}": json.dumps(kept).encode()})

    def state(self) -> object:
        return self._episodes

    def restore(self, state: Any) -> None:
        self._episodes = state


def _fitted(episodes: Sequence[_Episode], characters: int) -> list[_Episode]:
    """The longest entries are cut first, since errors and writes are short. Then the oldest are dropped."""
    lengths = [len(entry) for episode in episodes for entry in episode]
    each = max(lengths)
    while each > _LEAST_OF_AN_ENTRY and sum(min(length, each) for length in lengths) > characters:
        each = max(_LEAST_OF_AN_ENTRY, each * 3 // 4)
    kept: list[_Episode] = []
    for episode in reversed(episodes):
        entries = [shortened(entry, each) for entry in reversed(episode)]
        kept.append([entry for entry in entries if (characters := characters - len(entry)) >= 0][::-1])
    return [episode for episode in reversed(kept) if episode]
