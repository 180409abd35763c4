"""A taskset for `verifiers`, with a harness whose commands run in our sandbox, and an env that is local by default."""

import asyncio
import json
from collections.abc import Iterator
from functools import cache
from typing import Any

import verifiers.v1 as vf
from openai import APIStatusError, AsyncOpenAI

from aerbench.adapters.guest import BASH, Guest, instructions, named_figures
from aerbench.adapters.sequence import Split
from aerbench.adapters.settings import stream_of
from aerbench.adapters.stream import Stream
from aerbench.agents.shell.bash import BrokenCall, command_of
from aerbench.core.errors import ContentRefused, ContextOverflow, InputError
from aerbench.core.model import ToolCall, Usage
from aerbench.core.scores import AgentOutcome
from aerbench.models.failures import classify

_GUESTS: dict[str, Guest] = {}
"""By trace, from the start of a rollout's harness to its cleanup."""


class AerbenchData(vf.TaskData):
    """It is traced, and may be uploaded, so it holds no secret. Any process with the secret makes the task of it."""

    source: str
    settings: dict[str, Any]
    row: dict[str, Any]


class AerbenchTask(vf.Task[AerbenchData]):
    @property
    def key(self) -> str:
        return f"{self.data.id}/{self.data.row['index']}"

    @vf.reward
    async def score_(self, trace: vf.Trace) -> dict[str, float]:
        if trace.id not in _GUESTS:
            raise InputError(
                "only aerbench's own harness can reach the task's workspace. Leave out --env.agent.harness.id."
            )
        episode, scores = await asyncio.to_thread(_GUESTS[trace.id].grade)
        trace.record_metrics(named_figures(episode))
        trace.info |= {"episode": episode.id, "outcome": episode.outcome, "problems": list(scores.problems)}
        return {"score": scores.score}


class AerbenchConfig(vf.TasksetConfig):
    source: str = "sim"
    """A suite, or a folder of tasks."""
    split: Split = "train"
    level: int | dict[int, int] | None = None
    """One level, or the level from each task on."""
    out: str | None = None
    """A folder that keeps the episodes, for `aer replay` and `aer report`, and the secret."""
    settings: dict[str, Any] = {}  # noqa: RUF012 (pydantic copies it)
    """More flags of `aer run`, such as `family` or `max_actions`. The secret comes from AER_SECRET."""


class AerbenchTaskset(vf.Taskset[AerbenchTask, AerbenchConfig]):
    def __init__(self, config: AerbenchConfig) -> None:
        super().__init__(config)
        if "secret" in config.settings:
            raise InputError("verifiers saves and may upload its settings. Give the secret in AER_SECRET.")
        own = {"level": config.level, "out": config.out}
        self._settings = {
            **{name: value for name, value in own.items() if value is not None},
            **config.settings,
        }
        self._size = _stream(config.source, self._settings).size(config.split)
        self.INFINITE = self._size is None

    def load(self) -> Iterator[AerbenchTask]:
        config = self.config
        for row in _stream(config.source, self._settings).rows(self._size, split=config.split):
            del row["prompt"]
            data = AerbenchData(
                id=row["task"],
                prompt=f"Task {row['task']}. The harness gives its brief, once the task has been made.",
                system_prompt=instructions(has_finish=False),
                source=config.source,
                settings=self._settings,
                row=row,
            )
            yield AerbenchTask(data, config.task)


class AerbenchHarness(vf.Harness[vf.HarnessConfig]):
    """A tool loop in this process. Each episode of a series starts with an empty context, as under `aer run`."""

    APPENDS_SYSTEM_PROMPT = True
    EXECUTES_CODE = False
    NEEDS_CONTAINER = False

    async def launch(
        self,
        ctx: vf.ModelContext,
        trace: vf.Trace,
        runtime: vf.Runtime,
        endpoint: str,
        secret: str,
        mcp_urls: dict[str, str],
        data: AerbenchData,
    ) -> vf.ProgramResult:
        stream = _stream(data.source, data.settings)
        job = await asyncio.to_thread(stream.job, data.row)
        guest = await asyncio.to_thread(stream.seat, job, "verifiers", ctx.model)
        _GUESTS[trace.id] = guest
        try:
            async with AsyncOpenAI(base_url=endpoint, api_key=secret, timeout=None) as client:
                while not (guest.episode or trace.stop_condition):
                    outcome = await _talk(client, ctx.model, trace, guest, data.system_prompt or "")
                    await asyncio.to_thread(guest.finish, outcome)
        except asyncio.CancelledError:
            guest.interrupt()
            raise
        return vf.ProgramResult(0, "", "")

    async def cleanup(self, trace: vf.Trace, runtime: vf.Runtime) -> None:
        if guest := _GUESTS.pop(trace.id, None):
            await asyncio.to_thread(guest.close)


class AerbenchEnvConfig(vf.SingleAgentEnvConfig):
    agent: vf.AgentConfig = vf.AgentConfig(runtime=vf.SubprocessConfig())
    """Nothing runs in the runtime, so a remote one would only cost."""


class AerbenchEnv(vf.Env[AerbenchEnvConfig]):
    async def run(self, task: AerbenchTask, agents: vf.Agents) -> None:
        await agents.agent.run(task)


def _stream(source: str, settings: dict[str, Any]) -> Stream:
    return _stream_for(source, json.dumps(settings, sort_keys=True))


@cache
def _stream_for(source: str, settings: str) -> Stream:
    return stream_of(source, json.loads(settings))


async def _talk(client: AsyncOpenAI, model: str, trace: vf.Trace, guest: Guest, system: str) -> AgentOutcome:
    messages: list[dict[str, Any]] = [
        {"role": "system", "content": system},
        {"role": "user", "content": guest.brief},
    ]
    while not await asyncio.to_thread(guest.is_spent):
        try:
            # As `extra_body`, which the SDK doesn't walk against its type hints on every turn.
            completion = await client.chat.completions.create(
                model=model, messages=[], extra_body={"messages": messages, "tools": [BASH.as_function()]}
            )
        except APIStatusError as error:
            if trace.stop_condition:
                break
            failure = classify(error.status_code, {}, error.body)
            if isinstance(failure, ContextOverflow | ContentRefused):
                return "context_overflow" if isinstance(failure, ContextOverflow) else "refused"
            raise
        reply, counts = completion.choices[0].message, completion.usage
        messages.append(reply.model_dump(exclude_none=True))
        usage = Usage(counts.prompt_tokens, 0, counts.completion_tokens) if counts else Usage(estimated=True)
        await asyncio.to_thread(guest.record_chat, messages, [BASH], usage)
        if not reply.tool_calls:
            return "submitted"
        for call in reply.tool_calls:
            made = ToolCall(call.id, call.function.name, call.function.arguments)
            messages.append({"role": "tool", "tool_call_id": call.id, "content": await _answer(guest, made)})
    return "budget_spent"


async def _answer(guest: Guest, call: ToolCall) -> str:
    try:
        return await asyncio.to_thread(guest.bash, command_of(call))
    except BrokenCall as problem:
        return f"Not run: {problem}"
