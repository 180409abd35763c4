"""Where an operation that can't be undone went wrong, demands that the harm be made up for."""

from aerbench.agents.runtimes.module import Module
from aerbench.agents.runtimes.modules.commit import Commit
from aerbench.agents.runtimes.operation import Operation
from aerbench.agents.runtimes.prompts import prompt


class Compensation(Module):
    """The model says what makes up for it. Code records whether a verified write on the same thing followed."""

    needs = ("commit",)

    def conclude(self, operation: Operation) -> None:
        commit = self.work.find(Commit)
        assert commit
        if (operation.effect, operation.verification) == ("irreversible", "differs"):
            operation.rollback = "owed"
            self.work.tell(prompt("compensation/owed", number=operation.number))
        elif operation.verification == "verified":
            for earlier in commit.kept.unsettled:
                if (earlier.rollback, earlier.checks) == ("owed", operation.checks):
                    earlier.rollback = "compensated"
                    self.work.step.touch(earlier)
