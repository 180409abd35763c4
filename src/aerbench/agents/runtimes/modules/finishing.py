"""Reminds a model that stops in prose, once, that the task ends with a call."""

from dataclasses import dataclass

from aerbench.agents.runtimes.module import Module
from aerbench.agents.runtimes.prompts import prompt


@dataclass
class _Kept:
    reminded: bool = False


class Finishing(Module):
    kept_kind = _Kept
    kept: _Kept

    def objection(self) -> str:
        names = [tool.name for tool in self.session.tools if tool.effect == "finishes"]
        if self.kept.reminded or not names:
            return ""
        self.kept.reminded = True
        return prompt("unfinished", tools=" or ".join(names))
