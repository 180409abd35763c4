"""What a worker must have before it gets a job of a run."""

from dataclasses import dataclass
from pathlib import Path

from aerbench.core.errors import InputError
from aerbench.core.sandbox import View
from aerbench.lab.arms import check_definition, check_model
from aerbench.lab.study import Arm
from aerbench.models import open_model
from aerbench.sandbox import chosen_sandbox, open_sandbox
from aerbench.sandbox.toolkits import require_tools
from aerbench.suites import suite_named


@dataclass(frozen=True)
class Needs:
    suites: tuple[str, ...]
    arms: tuple[Arm, ...]
    has_cost_limit: bool

    def require(self) -> None:
        """Of this machine, and of this process's environment."""
        chosen_sandbox()
        for suite in self.suites:
            suite_named(suite)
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
        for mounts in {arm.mounts for arm in self.arms if arm.mounts}:
            open_sandbox(View(mounts=mounts)).close()
