"""Agents that hand in a ready-made answer of known worth."""

from dataclasses import dataclass

from aerbench.core.files import Files, into
from aerbench.core.scores import AgentOutcome
from aerbench.core.session import Session
from aerbench.core.task import SUBMISSION


@dataclass(frozen=True)
class ControlAgent:
    answer: Files

    def run(self, session: Session) -> AgentOutcome:
        session.write(into(SUBMISSION, self.answer))
        return "submitted"
