"""Lets a harness's own Python take part. It runs in a sandbox, and reaches the world and the model through here."""

import json
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from aerbench.agents.runtimes.calls import BrokenCall, Call, Outcome
from aerbench.agents.runtimes.hook_process import HookProcess
from aerbench.agents.runtimes.module import Module, Proceed, Section, Settings
from aerbench.core.environment import Tool
from aerbench.core.errors import AgentCrashed
from aerbench.core.model import Message, ToolCall

HOOK_NAME = r"[\w-]{1,60}"
_TOOLS = TypeAdapter(list[Tool])
_TOOL_NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")


class HookFile(Settings):
    name: Annotated[str, Field(pattern=f"^{HOOK_NAME}$")]
    """It becomes a file's, outside the sandbox."""
    code: str


class _Schema(BaseModel):
    type: Literal["object"]
    properties: dict[str, dict[str, Any]] = {}
    required: list[str] = []


class _Settings(Settings):
    files: tuple[HookFile, ...] = ()
    """The first is the outermost."""


class Hooks(Module):
    """What hooks remember is in their process, so an episode that is resumed starts them afresh."""

    settings_kind = _Settings
    settings: _Settings
    _is_running = False
    _offered: Mapping[str, Collection[str]] = {}
    """The arguments of each tool, as the hooks offer it."""

    def opening(self, sections: Sequence[Section]) -> Sequence[Section]:
        text = self._text("opening", self.session.brief)
        return [*sections, Section(text)] if text else sections

    def tools(self, tools: Sequence[Tool]) -> Sequence[Tool]:
        """A tool of the task's keeps its declared effect, and one that hooks add has none."""
        if "tools" not in self._process.defined or self._is_running:
            return tools
        given = [
            {"name": tool.name, "description": tool.description, "schema": tool.schema} for tool in tools
        ]
        try:
            changed = _TOOLS.validate_python(self._run("tools", json.loads(json.dumps(given))))
            self._offered = {tool.name: _Schema.model_validate(tool.schema).properties for tool in changed}
        except ValidationError:
            raise AgentCrashed(
                "the hook `tools` must return a list of {name, description, schema}, "
                'each with a JSON Schema of "type": "object"'
            ) from None
        effects = {tool.name: tool.effect for tool in tools}
        # A provider would refuse these, and its refusal would stop the run as if it were nobody's fault.
        names = [tool.name for tool in changed]
        names += [module.form.name for module in self.work.modules.values() if module.form]
        if len(set(names)) < len(names) or not all(map(_TOOL_NAME.fullmatch, names - effects.keys())):
            raise AgentCrashed("each tool needs a name of its own, of up to 64 letters, digits, `_` and `-`")
        return [replace(tool, effect=effects.get(tool.name)) for tool in changed]

    def call(self, call: Call, proceed: Proceed) -> Outcome:
        if "call" not in self._process.defined or self._is_running:
            return proceed(call)
        made: list[Outcome] = []

        def make(inner: Call) -> Outcome:
            is_the_one = not made and inner.tool.name == call.tool.name
            made.append(
                proceed(replace(call, arguments=inner.arguments)) if is_the_one else self.work.execute(inner)
            )
            return made[-1]

        # What hooks added to a tool of the task's has been set apart, with what other modules added.
        own = self._offered.get(call.tool.name, ())
        arguments = {**call.arguments, **{name: value for name, value in call.remarks.items() if name in own}}
        text = _as_text(self._run("call", call.tool.name, arguments, make=make))
        # Once the task is over, nothing that a hook says can take that back.
        last = next((each for each in made if each.finishes), made[-1] if made else None)
        return replace(last, text=text) if last else Outcome(call, text, ok=False, ran=False)

    def objection(self) -> str:
        return self._text("objection")

    def close(self) -> None:
        if "_process" in vars(self):
            self.session.charge_cpu(self._process.close())

    @cached_property
    def _process(self) -> HookProcess:
        files = [(each.name, each.code) for each in self.settings.files]
        return HookProcess(files, self.session.hidden, self.session.seconds_left)

    def _text(self, hook: str, *arguments: object) -> str:
        return _as_text(self._run(hook, *arguments)) if hook in self._process.defined else ""

    def _run(self, hook: str, *arguments: object, make: Callable[[Call], Outcome] | None = None) -> object:
        def serve(request: Sequence[object]) -> object:
            match request:
                case ["ask", str(text)] if text.strip():
                    return self.session.ask([Message("user", text)], []).message.text
                case ["call", str(name), given]:
                    return self._made(name, given, make or self.work.execute)
            raise AgentCrashed(
                "a hook gave `bench.call` or `bench.ask` nothing, or something other than text"
            )

        self._is_running = True
        try:
            return self._process.run(hook, arguments, serve)
        finally:
            self._is_running = False

    def _made(
        self, name: str, arguments: object, make: Callable[[Call], Outcome]
    ) -> tuple[str, bool, object]:
        try:
            outcome = make(self.work.read(ToolCall("", name, json.dumps(arguments)), self.work.tools()))
        except BrokenCall as problem:
            self.session.refuse(str(problem))
            return f"Not run: {problem}", False, None
        try:
            return outcome.text, outcome.ok, json.loads(outcome.text)
        except (ValueError, RecursionError):
            return outcome.text, outcome.ok, None


def _as_text(value: object) -> str:
    text = "" if value is None else value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return text.encode(errors="replace").decode()
