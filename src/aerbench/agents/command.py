"""Agents that are a program in the sandbox."""

from dataclasses import dataclass
from importlib.resources import as_file, files

from aerbench.core.errors import AgentCrashed, AgentNotFound
from aerbench.core.files import into, read_tree
from aerbench.core.scores import AgentOutcome
from aerbench.core.session import Session

_NOT_STARTED = (126, 127)
"""A shell's statuses for a command that it can't run or find."""
_AT_ONCE_SECONDS = 5
_HOME = ".agent"


@dataclass(frozen=True)
class CommandAgent:
    """A shell line, run in the workspace. It is done when the line is."""

    command: str

    def run(self, session: Session) -> AgentOutcome:
        result = session.shell(self.command)
        if result.status == 0:
            return "submitted"
        complaint = result.last_words or "it printed no error"
        unfound = result.status in _NOT_STARTED or "can't open file" in complaint
        worked = result.stdout or session.evidence or session.meter.tokens or session.submission().files
        if unfound and result.seconds < _AT_ONCE_SECONDS and not worked:
            raise AgentNotFound(
                f"the agent's command didn't start: {complaint}. It runs in the sandbox's /workspace, "
                "so name your own files by their absolute path, and show them with --mount."
            )
        if result.stopped:
            raise AgentCrashed(f"the agent was stopped at its {result.stopped} limit")
        raise AgentCrashed(f"the agent exited with {result.status}: {complaint}")


@dataclass(frozen=True)
class ProgramAgent:
    """One of `agents.programs`, copied into the workspace and given exactly what an outside agent gets."""

    package: str

    def run(self, session: Session) -> AgentOutcome:
        with as_file(files("aerbench.agents.programs")) as programs:
            found = read_tree(programs / self.package).files
        sources = {name: data for name, data in found.items() if "__pycache__" not in name}
        session.write(into(f"{_HOME}/{self.package}", sources))
        return CommandAgent(f"PYTHONPATH={_HOME} python3 -m {self.package}").run(session)
