"""Reminds a model that stops in prose, once, that the task ends with a call."""

from typing import Any

from aerbench.agents.runtimes.module import Module
from aerbench.agents.runtimes.prompts import prompt


class Finishing(Module):
    _reminded = False

    def objection(self) -> str:
        names = [tool.name for tool in self.session.tools if tool.effect == "finishes"]
        if self._reminded or not names:
            return ""
        self._reminded = True
        return prompt("unfinished", tools=" or ".join(names))

    def state(self) -> object:
        return self._reminded

    def restore(self, state: Any) -> None:
        self._reminded = state
