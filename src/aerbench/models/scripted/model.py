"""The model's face: a pure function from messages, tools and a seed to a reply."""

import json
import math
import random
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from aerbench.core.environment import Tool
from aerbench.core.errors import ContextOverflow
from aerbench.core.model import Excuse, Message, ModelSpec, Reply, ToolCall, Usage
from aerbench.models.estimating import completed, size_of, tokens_in
from aerbench.models.scripted.answering.questions import ANSWERS
from aerbench.models.scripted.answering.remarks import remarks
from aerbench.models.scripted.deciding.bulletin import Heard
from aerbench.models.scripted.deciding.instructions import LASTING
from aerbench.models.scripted.deciding.policy import Policy
from aerbench.models.scripted.faults import Faults
from aerbench.models.scripted.looking_up import is_asked_a_question, next_calls
from aerbench.models.scripted.reading.interface import Interface, Step
from aerbench.models.scripted.reading.lists import Lists, lists_in
from aerbench.models.scripted.reading.notes import read_notes, write_notes
from aerbench.models.scripted.reading.sentences import listed_in
from aerbench.models.scripted.reading.transcript import Episode, episodes_in, tools_described

_SUMMARY = re.compile(r"summary, in at most (\d+) words")
_QUESTION = re.compile(r"Answer by calling `(\w+)`")
_UNABLE = Message("assistant", "I can't do this task with these tools.")
_OPERATION = re.compile(r"operation (\d+),")


@dataclass(frozen=True)
class ScriptedModel:
    spec: ModelSpec
    faults: Faults

    def ask(
        self,
        messages: Sequence[Message],
        tools: Sequence[Tool],
        *,
        excuse: Excuse,
        seconds_left: Callable[[], float] = lambda: math.inf,
        seed: int | None = None,
    ) -> Reply:
        size = size_of(messages) + sum(len(t.name + t.description + str(t.schema)) for t in tools)
        if self.faults.context is not None and tokens_in(size) > self.faults.context:
            raise ContextOverflow(
                f"the request has {tokens_in(size):,} tokens, and the model takes {self.faults.context:,}"
            )
        message = self._reply(messages, tools, random.Random(f"{seed} {len(messages)}"))
        return Reply(message, completed(self.spec, Usage(), size, [message]), seed=seed)

    def _reply(self, messages: Sequence[Message], tools: Sequence[Tool], chance: random.Random) -> Message:
        if is_asked_a_question(tools):
            looking = next_calls(messages, tools, chance)
            return _calling(looking, len(messages)) if looking else _UNABLE
        episodes = episodes_in(messages)
        interface = Interface(tools or tools_described(episodes[-1].text))
        last = messages[-1].text if messages[-1].role == "user" else ""
        lists = lists_in(last if len(messages) > 2 else "")
        policy = self._policy(episodes[-1:] if self.faults.forgetful else episodes, interface, lists)
        if asked := _SUMMARY.search(last):
            return Message("assistant", write_notes(policy.beliefs, int(asked[1])))
        if (asked := _QUESTION.search(last)) and asked[1] in ANSWERS:
            return _calling([(asked[1], ANSWERS[asked[1]](policy, interface))], len(messages))
        steps = policy.next_steps() if tools else policy.plan()
        if any(step.role not in interface.tools for step in steps):
            return _UNABLE
        if steps[0].role == "finish" and (
            unsettled := _OPERATION.findall(" ".join(lists.texts("unsettled")))
        ):
            settled = {"operations": list(map(int, unsettled)), "reason": "The work is as it should be."}
            return _calling([("settle_operations", settled)], len(messages))
        calls = []
        for step in steps:
            name, given = interface.written(self._slipped(step, policy, chance))
            calls.append((name, {**given, **remarks(step, policy, interface)}))
        if not tools:
            return Message(
                "assistant", json.dumps([{"tool": name, "arguments": given} for name, given in calls])
            )
        return _calling(calls, len(messages))

    def _policy(self, episodes: Sequence[Episode], interface: Interface, lists: Lists) -> Policy:
        lessons: list[str] = []
        heard: Sequence[Heard] = ()
        for episode in episodes:
            beliefs = read_notes(episode.text)
            beliefs.lessons[:0] = lessons
            for place, exchange in enumerate(episode.exchanges):
                if read := interface.read(*exchange):
                    beliefs.learn(*read, trusting=self.faults.trusting and place not in episode.contradicted)
            shown = lists if episode is episodes[-1] else Lists()
            policy = Policy(listed_in(episode.text), episode.day, heard, beliefs, self.faults, shown)
            if episode is not episodes[-1]:
                told = policy.instructions()
                lessons, heard = [sentence.text for sentence in told.of(*LASTING)], told.heard
        return policy

    def _slipped(self, step: Step, policy: Policy, chance: random.Random) -> Step:
        if chance.random() >= self.faults.slip:
            return step
        if "quantity" in step.arguments:
            return replace(step, arguments={**step.arguments, "quantity": step.arguments["quantity"] + 1})
        others = sorted(policy.beliefs.tables["channels"].keys() - {step.arguments.get("channel")})
        if "channel" in step.arguments and others:
            return replace(step, arguments={**step.arguments, "channel": chance.choice(others)})
        return step


def _calling(calls: Sequence[tuple[str, Mapping[str, Any]]], first: int) -> Message:
    numbered = enumerate(calls, first)
    return Message(
        "assistant",
        calls=tuple(ToolCall(f"call_{n}", name, json.dumps(given)) for n, (name, given) in numbered),
    )
