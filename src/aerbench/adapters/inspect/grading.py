"""The usual solver, and the scorer that hands the workspace to the suite's grader."""

import anyio
from inspect_ai.model import ChatMessageSystem, ChatMessageUser, messages_to_openai
from inspect_ai.scorer import Score, Scorer, Target, mean, scorer, stderr
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.tool import bash
from inspect_ai.util import sandbox

from aerbench.adapters.guest import BASH, COMMAND_SECONDS, instructions, named_figures
from aerbench.adapters.inspect.workspace import Workspace
from aerbench.core.errors import InputError
from aerbench.core.model import Usage
from aerbench.core.scores import AgentOutcome

_ENDINGS: dict[str, AgentOutcome] = {"model_length": "context_overflow", "content_filter": "refused"}


@solver
def with_bash() -> Solver:
    """Gives any solver that follows the `bash` tool."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        state.tools = [bash(timeout=COMMAND_SECONDS)]
        return state

    return solve


@solver
def shell() -> Solver:
    """A tool loop. Each episode of a series starts with an empty context, as under `aer run`."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        workspace = sandbox().as_type(Workspace)
        workspace.plays_series = True
        system = ChatMessageSystem(content=instructions(has_finish=False))
        while True:
            state.messages = [system, ChatMessageUser(content=workspace.guest.brief)]
            state = await generate(state)
            if workspace.guest.is_last:
                return state
            await _hand_in(workspace, state)

    return solve


@scorer(metrics=[mean(), stderr()])
def score() -> Scorer:
    """The episode's score. Its metadata holds the vector. A fault of the bench is the sample's error."""

    async def grade(state: TaskState, target: Target) -> Score:
        workspace = sandbox().as_type(Workspace)
        if not (workspace.guest.is_last or workspace.plays_series):
            raise InputError("this task is a series, which only its own solver can play. Leave out --solver.")
        await _hand_in(workspace, state)
        episode, scores = await anyio.to_thread.run_sync(workspace.guest.grade)
        return Score(
            value=scores.score,
            explanation="\n".join([episode.outcome, *scores.problems]),
            metadata={"episode": episode.id, "outcome": episode.outcome, **named_figures(episode)},
        )

    return grade


async def _hand_in(workspace: Workspace, state: TaskState) -> None:
    """Inspect makes the model calls, so the ledger gets their sum and the conversation as one event."""
    await workspace.keep_time()
    tokens, workspace.tokens_charged = state.token_usage - workspace.tokens_charged, state.token_usage
    replies = [place for place, message in enumerate(state.messages) if message.role == "assistant"]
    if tokens and replies:
        messages = await messages_to_openai(state.messages[: replies[-1] + 1])
        usage = Usage(input_tokens=tokens, estimated=True)
        await anyio.to_thread.run_sync(workspace.guest.record_chat, list(map(dict, messages)), [BASH], usage)
    ending = _ENDINGS.get(state.output.stop_reason, "submitted") if state.output.choices else "submitted"
    await anyio.to_thread.run_sync(workspace.guest.finish, ending)
