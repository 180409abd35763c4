"""Finds what is wrong with an arm before any episode runs, so that it is one error and not one for each."""

import os
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from aerbench.agents import agent_named
from aerbench.agents.runtimes import HARNESSES
from aerbench.core.budget import BudgetChange, BudgetName
from aerbench.core.conditions import USUAL, Conditions
from aerbench.core.errors import InputError
from aerbench.core.model import ModelSpec
from aerbench.lab.presenting import read_transforms
from aerbench.lab.study import Arm, GuestKind
from aerbench.models.pricing import check_price, has_price
from aerbench.models.providers import provider_of
from aerbench.models.scripted.faults import faults_of, is_scripted
from aerbench.transforms import require_transforms

_KEY_LENGTH = 16
"""A shorter value is a placeholder, such as `none`."""


def guest_arm(
    kind: GuestKind,
    *,
    name: str | None = None,
    helper: ModelSpec | None = None,
    budget: BudgetChange | BudgetName | None = None,
    transforms: Sequence[str] = (),
    conditions: Conditions = USUAL,
) -> Arm:
    """`helper` is a model that works for a person, as the `shell` agent."""
    names, written = read_transforms([transforms] if isinstance(transforms, str) else transforms)
    arm = Arm(
        kind if name is None else name,
        guest=kind,
        agent="shell" if helper else None,
        model=helper,
        budget=BudgetChange().over(budget),
        transforms=names,
        written=written,
        **asdict(conditions),
    )
    if not arm.name.strip():
        raise InputError("the name is empty. Give one, or leave it out.")
    if arm.budget.cost is not None and not helper:
        raise InputError(
            f"the bench pays no model for {kind}, so a limit on the cost can't hold. Leave it out."
        )
    if not arm.has_shell:
        raise InputError(
            f"the tool profile {arm.tools} has no shell, which {kind} works through. Choose T1 or more."
        )
    check_definition(arm)
    return arm


def check_definition(arm: Arm) -> None:
    if not arm.guest and (arm.agent is None) == (arm.command is None):
        raise InputError(f"arm {arm.name!r} needs either an agent or a command.")
    if arm.command is not None and not arm.command.strip():
        raise InputError("--agent-cmd is empty. Give the shell line that starts your agent.")
    if arm.agent is not None and agent_named(arm.agent, arm.harness).needs_model != (arm.model is not None):
        remedy = (
            "uses no model. Leave the model out" if arm.model else "needs a model. Add --model PROVIDER/NAME"
        )
        raise InputError(f"the agent {arm.agent} {remedy}.")
    if not arm.has_shell and (arm.agent is None or agent_named(arm.agent, arm.harness).needs_shell):
        raise InputError(
            f"the tool profile {arm.tools} has no shell, which {arm.agent or 'an outside agent'} runs in. "
            "Leave out --tools or, on a program to rebuild, give --agent shell with a model."
        )
    if arm.forks and not (arm.agent in HARNESSES or arm.harness):
        raise InputError(f"`forks` sets a runtime's intention, and arm {arm.name!r} has none. Leave it out.")
    require_transforms(arm.transforms)
    if arm.model:
        check_price(arm.model)
    text = arm.name + (arm.command or "")
    if text.encode(errors="replace").decode() != text:
        raise InputError("the agent's command or name holds bytes that aren't UTF-8. Write them as escapes.")
    keys = (
        value for name, value in os.environ.items() if name.endswith("_API_KEY") and len(value) >= _KEY_LENGTH
    )
    if any(key in text for key in keys):
        raise InputError(
            "the agent's command holds an API key, which the agent could then print or use. "
            "Leave it out: with --model, the agent needs none."
        )
    if arm.mounts and arm.command is None:
        raise InputError("--mount shows files to an outside agent. Give --agent-cmd too, or leave it out.")


def check_mounts(arm: Arm) -> None:
    table = arm.settings.option("questions")
    for mount in arm.mounts if table else ():
        if Path(table or "").resolve().is_relative_to(mount.resolve()):
            raise InputError(
                f"--mount {mount} would show the agent the answers in {table}. Move one of the two."
            )


def check_model(arm: Arm, *, run_has_cost_limit: bool) -> None:
    if arm.model is None:
        return
    if not is_scripted(arm.model):
        provider_of(arm.model)
    elif arm.command is not None:
        raise InputError("the scripted model serves only the built-in agents. Give --agent, such as g3.")
    else:
        faults_of(arm.model)
    if arm.model.logprobs and not (arm.command is None and _speaks_chat(arm.model)):
        raise InputError(
            "log-probabilities are recorded only for a built-in agent on chat completions. "
            "Give --agent with --model openai/NAME --base-url URL, or leave out --logprobs."
        )
    if (run_has_cost_limit or arm.budget.cost is not None) and not has_price(arm.model):
        raise InputError(
            f"the price of {arm.model.name} isn't known, so a cost limit can't hold. Add --price IN,OUT."
        )


def _speaks_chat(model: ModelSpec) -> bool:
    return not is_scripted(model) and provider_of(model).wire == "chat"
