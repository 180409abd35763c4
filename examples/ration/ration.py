"""A runtime module that allows only so many calls that can't be undone."""

from dataclasses import dataclass

from pydantic import NonNegativeInt

from aerbench.runtime import Call, Module, Outcome, Proceed, Settings


class Limit(Settings):
    calls: NonNegativeInt = 10


@dataclass
class Used:
    calls: int = 0


class Ration(Module):
    settings_kind, kept_kind = Limit, Used

    def aside(self) -> str:
        return f"You may make {self.settings.calls - self.kept.calls} more calls that can't be undone."

    def call(self, call: Call, proceed: Proceed) -> Outcome:
        if call.tool.effect != "irreversible":
            return proceed(call)
        if self.kept.calls == self.settings.calls:
            return call.declined("your ration is used up.")
        outcome = proceed(call)
        self.kept.calls += outcome.ran
        return outcome
