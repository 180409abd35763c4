"""Agents that are a program in the sandbox."""

import re
from dataclasses import dataclass
from importlib.resources import as_file, files
from pathlib import PurePath

from aerbench.core.errors import AgentCrashed, AgentNotFound
from aerbench.core.files import into, read_tree
from aerbench.core.sandbox import Result
from aerbench.core.scores import AgentOutcome
from aerbench.core.session import Session

_CANT_START = (
    ((126, 127), r"bash: (?:line \d+: )?(?:exec: )?(.+?): "),
    ((126, 127), r"sh: \d+: (?:exec: )?(.+?): "),
    ((126, 127), r"(?:env:|\w+: failed to run command) (.+?): "),
    ((127,), r"(.+?): error while loading shared libraries"),
    ((2, 127), r"(?:sh: 0: cannot open|\S+: can't open file) (.+?): "),
)
"""The statuses and words with which shells, launchers, the loader and Python name what they can't start."""
_NO_INTERPRETER = "/usr/bin/env: "
"""From a script's `#!` line."""
_BAD_SYNTAX = re.compile(r"bash: -c: line \d+: (syntax error|unexpected EOF)")
_QUOTES = "'\"\u2018\u2019"
_AT_ONCE_SECONDS = 5
_HOME = ".agent"


@dataclass(frozen=True)
class CommandAgent:
    """A shell line, run in the workspace. It is done when the line is."""

    command: str
    private: bool = True
    """A line that a user typed may hold a password."""

    def run(self, session: Session) -> AgentOutcome:
        result = session.shell(self.command, private=self.private)
        if result.status == 0:
            return "submitted"
        complaint = result.last_words or "it printed no error"
        worked = result.stdout or session.evidence or session.meter.tokens or session.submission().files
        if result.seconds < _AT_ONCE_SECONDS and not worked and self._didnt_start(result):
            raise AgentNotFound(
                f"the agent's command didn't start: {complaint}. It runs in the sandbox's /workspace, "
                "so name your own files by their absolute path, and show them with --mount."
            )
        if result.stopped:
            raise AgentCrashed(f"the agent was stopped at its {result.stopped} limit")
        raise AgentCrashed(f"the agent exited with {result.status}: {complaint}")

    def _didnt_start(self, result: Result) -> bool:
        """A status of 127 alone may come from deep in an agent, so the error must name a word of the line."""
        said = result.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        if result.status == 2 and _BAD_SYNTAX.match(said):
            return True
        for statuses, words in _CANT_START:
            if result.status in statuses and (found := re.match(words, said)):
                program = re.escape(PurePath(found[1].strip(_QUOTES)).name)
                return bool(re.search(rf"(?<![\w.-]){program}(?![\w.-])", self.command))
        return result.status in (126, 127) and said.startswith(_NO_INTERPRETER)


@dataclass(frozen=True)
class ProgramAgent:
    """One of `agents.programs`, copied into the workspace and given exactly what an outside agent gets."""

    package: str

    def run(self, session: Session) -> AgentOutcome:
        with as_file(files("aerbench.agents.programs")) as programs:
            found = read_tree(programs / self.package).files
        sources = {name: data for name, data in found.items() if "__pycache__" not in name}
        session.write(into(f"{_HOME}/{self.package}", sources))
        return CommandAgent(f"PYTHONPATH={_HOME} python3 -m {self.package}", private=False).run(session)
