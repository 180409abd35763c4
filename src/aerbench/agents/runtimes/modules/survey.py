"""Puts everything readable before the model: each page of each tool that only reads and needs no argument."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice

from pydantic import Field

from aerbench.agents.runtimes.calls import Call, Outcome, perform
from aerbench.agents.runtimes.module import Module, Section, Settings
from aerbench.agents.runtimes.prompts import prompt
from aerbench.agents.runtimes.records import parameters_of, parsed, wrapped
from aerbench.core.environment import Arguments, Tool

_ATTEMPTS = 3
"""For a page, since a failure may pass."""


class _Settings(Settings):
    share_of_actions: float = Field(0.5, gt=0, le=1)
    """Of those that are left. The rest are for the plan."""


class Survey(Module):
    settings_kind = _Settings
    settings: _Settings

    def opening(self, sections: Sequence[Section]) -> Sequence[Section]:
        tools = [
            tool
            for tool in self.session.tools
            if tool.effect == "reads" and not parameters_of(tool).get("required")
        ]
        most = int(self.session.meter.left("actions") * self.settings.share_of_actions)
        read = [
            outcome for outcome in islice(chain.from_iterable(map(self._pages, tools)), most) if outcome.ok
        ]
        return [*sections, Section(prompt("survey"), read)] if read else sections

    def _pages(self, tool: Tool) -> Iterator[Outcome]:
        paging: Arguments = {}
        failures = 0
        while failures < _ATTEMPTS:
            yield (outcome := perform(self.session, Call(tool, wrapped(tool, paging))))
            if not outcome.ok:
                failures += 1
                continue
            page = _next_page(outcome.text)
            if page in (None, paging.get("page")):
                return
            paging, failures = {"page": page}, 0


def _next_page(text: str) -> object:
    result = parsed(text)
    while isinstance(result, dict) and len(result) == 1 and "next_page" not in result:
        (result,) = result.values()
    return result.get("next_page") if isinstance(result, dict) else None
