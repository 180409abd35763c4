"""Remembers what failed, through a whole series, and won't make a call that keeps failing."""

from dataclasses import asdict, dataclass, field

from pydantic import PositiveInt

from aerbench.agents.runtimes.blocks import block, entry
from aerbench.agents.runtimes.calls import Call, Outcome, writes
from aerbench.agents.runtimes.module import Module, Proceed, Settings
from aerbench.agents.runtimes.prompts import prompt
from aerbench.agents.runtimes.records import records_in

_MOST_KEPT = 200


class _Settings(Settings):
    characters: PositiveInt = 5_000
    tries: PositiveInt = 2
    """Of one call, while nothing else is written."""


@dataclass
class _Stored:
    errors: dict[str, str] = field(default_factory=dict)
    """Each message, with the last call that got it."""


@dataclass
class _Kept:
    stored: _Stored = field(default_factory=_Stored)
    recent: dict[str, int] = field(default_factory=dict)
    """How often each call has failed since a write last succeeded."""


class Failures(Module):
    settings_kind, kept_kind, guide = _Settings, _Kept, prompt("failures/guide")
    settings: _Settings
    kept: _Kept

    def begin(self) -> None:
        self.kept.stored = self.work.carried("failures", _Stored)

    def call(self, call: Call, proceed: Proceed) -> Outcome:
        kept, line = self.kept, entry(call.line)
        if writes(call.tool) and kept.recent.get(line, 0) >= self.settings.tries:
            self.work.step.count("negative_memory_hits")
            return call.declined(prompt("failures/repeated", tries=self.settings.tries))
        outcome, errors = proceed(call), kept.stored.errors
        if outcome.ran and outcome.ok:
            # The same call has now worked, so its failure was a passing one.
            kept.stored.errors = {error: failed for error, failed in errors.items() if failed != line}
            kept.recent = kept.recent if call.tool.effect == "reads" else {}
        elif outcome.ran:
            error = entry(_message(outcome.text))
            self.work.step.count("negative_memory_hits" if errors.pop(error, None) else "memory_writes")
            kept.stored.errors = dict([*errors.items(), (error, line)][-_MOST_KEPT:])
            kept.recent[line] = kept.recent.get(line, 0) + 1
        return outcome

    def aside(self) -> str:
        lines = [entry(error, line) for error, line in self.kept.stored.errors.items()]
        return self.work.recalled(block("failures", lines, self.settings.characters))

    def close(self) -> None:
        self.work.leave("failures", asdict(self.kept.stored))


def _message(result: str) -> str:
    """The longest text in a JSON result, so that a counter beside it doesn't make each error a new one."""
    texts = [value for record in records_in(result) for value in record.values() if isinstance(value, str)]
    return max(texts, key=len, default=result)
