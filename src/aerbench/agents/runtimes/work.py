"""One episode, as its modules see it: what they share, and their ways to reach the world and the model."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial, reduce
from typing import TYPE_CHECKING, Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from aerbench.agents.runtimes.blocks import entry
from aerbench.agents.runtimes.calls import BrokenCall, Call, Outcome, perform, writes
from aerbench.agents.runtimes.knowledge import Finding, Knowledge
from aerbench.agents.runtimes.module import Module, Proceed
from aerbench.agents.runtimes.operation import Operation
from aerbench.agents.runtimes.prompts import prompt
from aerbench.agents.runtimes.step import Step
from aerbench.agents.talking.dialogue import Dialogue
from aerbench.core.environment import Tool
from aerbench.core.files import Files
from aerbench.core.ledger import to_json
from aerbench.core.model import Message, Reply, ToolCall
from aerbench.core.session import Session
from aerbench.core.task import CARRY

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

M = TypeVar("M", bound=Module)
T = TypeVar("T", bound="DataclassInstance")
_ATTEMPTS = 2
"""At a question. After that the work goes on without the answer."""


class Work:
    dialogue: Dialogue

    def __init__(
        self, session: Session, context_tokens: int, start: Callable[["Work"], Mapping[str, Module]]
    ) -> None:
        self.session = session
        self.context_tokens = context_tokens
        self.known = Knowledge()
        self.step = Step()
        self.left: dict[str, bytes] = {}
        self._told: list[str] = []
        self._executed: list[Operation] = []
        self.modules = start(self)
        self._forms = {each.form.name: (each, each.form) for each in self.modules.values() if each.form}
        self._proceed: Proceed = self._perform
        for module in reversed(list(self.modules.values())):
            self._proceed = partial(module.call, proceed=self._proceed)

    def find(self, kind: type[M]) -> M | None:
        return next((module for module in self.modules.values() if isinstance(module, kind)), None)

    def tools(self) -> Sequence[Tool]:
        tools = reduce(lambda tools, module: module.tools(tools), self.modules.values(), self.session.tools)
        return [*tools, *(form.tool() for _, form in self._forms.values())]

    def ask(self, tools: Sequence[Tool], question: str = "") -> Reply:
        """The reply isn't added to the conversation."""
        self.pass_on()
        shown = "\n".join(filter(None, (module.aside() for module in self.modules.values())))
        aside = "\n\n".join(filter(None, [shown and prompt("aside", blocks=shown), question]))
        return self.dialogue.ask(tools, [Message("user", aside)] if aside else [])

    def consult(self, module: Module, question: str) -> bool:
        """Has the model fill in the module's form, and nothing else. False where it didn't.

        The request is the conversation with its usual tools, so that a provider's cache serves it.
        """
        assert module.form
        name, complaint = module.form.name, ""
        for _ in range(_ATTEMPTS):
            tools = self.tools()
            reply = self.ask(tools, prompt("question", question=question, tool=name, complaint=complaint))
            try:
                written = next((call for call in reply.message.calls if call.name == name), None)
                if written is None or reply.cut_short:
                    raise BrokenCall(f"it held no whole call of `{name}`.")
                module.answer(module.form.read(Call.read(written, tools).arguments))
            except BrokenCall as problem:
                complaint = f"Your last answer couldn't be used: {problem}"
            else:
                return True
        self.session.note(f"the model didn't answer through {name}")
        return False

    def read(self, written: ToolCall, tools: Sequence[Tool]) -> Call:
        return Call.read(written, tools, self.session.tools)

    def execute(self, call: Call) -> Outcome:
        """Through every module. Earlier writes are concluded before anything but a read is done."""
        if call.tool.effect != "reads":
            self.conclude()
        if call.tool.effect in ("reversible", "irreversible"):
            self.known.operations += 1
            operation = Operation(self.known.operations, entry(call.line), call.tool.effect)
            self.step.touch(operation)
            call = replace(call, operation=operation)
        try:
            return self._proceed(call)
        except BrokenCall as problem:
            self.session.refuse(str(problem))
            return call.declined(str(problem))

    def make(self, call: Call) -> Outcome:
        """A call of a module's own. The model is shown it, with its result."""
        outcome = self.execute(call)
        self.tell(outcome.record)
        return outcome

    def _perform(self, call: Call) -> Outcome:
        if call.tool.name in self._forms:
            module, form = self._forms[call.tool.name]
            return Outcome(call, module.answer(form.read(call.arguments)), ran=False)
        outcome = perform(self.session, call)
        if writes(call.tool) and call.operation:
            call.operation.action, call.operation.reported_ok = len(self.session.evidence), outcome.ok
            self._executed.append(call.operation)
        return outcome

    def conclude(self) -> None:
        while self._executed:
            operation = self._executed.pop(0)
            for module in self.modules.values():
                module.conclude(operation)

    def learn(self, finding: Finding) -> None:
        for module in self.modules.values():
            module.learn(finding)

    def tell(self, text: str) -> None:
        """Adds to the conversation, before the next request."""
        self._told.append(text)

    def pass_on(self) -> None:
        if self._told:
            self.dialogue.tell("\n\n".join([prompt("told"), *self._told]))
            self._told.clear()

    def recalled(self, blocks: str) -> str:
        """Counts their entries as read from memory."""
        self.step.count("memory_reads", sum(not line.startswith("<") for line in blocks.splitlines()))
        return blocks

    def carried(self, name: str, kind: type[T]) -> T:
        """What the last episode of a series left under this name. A file that was cut or changed is lost."""
        if data := self._carry.get(f"{name}.json"):
            with suppress(ValidationError):
                return TypeAdapter(kind).validate_json(data)
        return kind()

    def leave(self, name: str, value: Any) -> None:
        """JSON for the next episode."""
        self.left[f"{CARRY}/{name}.json"] = to_json(value)

    @cached_property
    def _carry(self) -> Files:
        return self.session.carry()
