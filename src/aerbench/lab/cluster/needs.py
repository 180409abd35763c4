"""What a worker must have before it gets a job of a run."""

from dataclasses import dataclass, field
from pathlib import Path

from aerbench.core.errors import InputError
from aerbench.lab.agenda import try_mounts
from aerbench.lab.arms import check_definition, check_model
from aerbench.lab.cluster.door import code_digest
from aerbench.lab.study import Arm
from aerbench.models import open_model
from aerbench.sandbox import chosen_sandbox
from aerbench.sandbox.toolkits import require_tools
from aerbench.suites import SUITES, suite_named


@dataclass(frozen=True)
class Needs:
    suites: tuple[str, ...]
    arms: tuple[Arm, ...]
    has_cost_limit: bool
    code: dict[str, list[str]] = field(init=False)
    """Of the suites that are plug-ins, as the driver has them."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "code", {suite: _code_of(suite) for suite in self.suites})

    def require(self) -> None:
        """Of this machine, and of this process's environment."""
        chosen_sandbox()
        for suite in self.suites:
            for conditions in {arm.conditions for arm in self.arms}:
                suite_named(suite).require(conditions)
            if _code_of(suite) != self.code[suite]:
                raise InputError(
                    f"its plug-in for {suite} has other code than the driver's. Install the same."
                )
        for arm in self.arms:
            check_definition(arm)
            check_model(arm, run_has_cost_limit=self.has_cost_limit)
            require_tools(arm.tools)
            documents = arm.settings.option("documents")
            for path in (*arm.mounts, *([Path(documents)] if documents else [])):
                if not path.exists():
                    raise InputError(f"it has no {path}, which doesn't travel. Put it there on every worker.")
            if arm.model and arm.agent:
                open_model(arm.model)
        try_mounts([arm for arm in self.arms if arm.mounts])


def _code_of(suite: str) -> list[str]:
    return [code_digest(path) for path in SUITES.source_of(suite)]
