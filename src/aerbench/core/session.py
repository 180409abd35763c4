"""The only door between an agent and its task. It charges the budget and writes the ledger."""

import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, replace
from itertools import takewhile
from pathlib import Path
from typing import Any

from aerbench.core.arguments import BrokenArguments, encode_arguments
from aerbench.core.budget import Meter, Resource, Spent
from aerbench.core.command_text import command_label, without_command
from aerbench.core.environment import Arguments, Environment, Observation, Tool
from aerbench.core.errors import BudgetSpent, InputError
from aerbench.core.evidence import Evidence
from aerbench.core.files import Files, Tree, TreeLimits
from aerbench.core.ledger import NEXT_EPISODE, STEP, Event, Ledger, store_output
from aerbench.core.model import BilledRefusal, Interrupted, Message, Model, Purse, Reply, Usage
from aerbench.core.sandbox import Result, Sandbox
from aerbench.core.scores import AgentOutcome, Record
from aerbench.core.snapshots import LIMITS, SNAPSHOT, Camera
from aerbench.core.task import CARRY, SUBMISSION, Handover


class Session:
    """Synchronous and passive: whoever holds it owns the loop.

    Safe across threads, since a command that `shell` is waiting for reaches `call` from another one.
    """

    def __init__(
        self,
        *,
        brief: str,
        environment: Environment,
        workspace: Sandbox,
        meter: Meter,
        evidence: Evidence,
        ledger: Ledger,
        model: Model | None = None,
        purse: Purse | None = None,
        seeds: Iterator[int] | None = None,
        keep: Callable[[Callable[[], object]], None] = lambda _: None,
        restored: Any = None,
        judges_state: bool = False,
        camera: Camera | None = None,
        commands: Sequence[str] = (),
        has_shell: bool = True,
        room: TreeLimits = TreeLimits(),
        hidden: tuple[Path, ...] = (),
    ) -> None:
        """`keep` stores checkpoints."""
        self.brief = brief
        self.commands = commands
        """The bench's programs in the workspace."""
        self.has_shell = has_shell
        """Without one, a harness may let its model run `commands`, and read and write files, and no more."""
        self.hidden = hidden
        """Host folders that a sandbox of the agent's own must not show either."""
        self.evidence = evidence
        self.meter = meter
        self.restored = restored
        """In an episode that is resumed, the state that the agent gave at its last checkpoint."""
        self.after_shell: Callable[[], None] = lambda: None
        """Raises what went wrong, outside the sandbox, with the model calls that a command made."""
        self._judges_state = judges_state
        self._room = room
        self._camera = camera
        self._model = model
        self._purse = purse
        self._seeds = seeds or iter(())
        self._keep = keep
        self._transcript: list[Message] = []
        self._offers: list[list[Tool]] = []
        self._environment = environment
        self._tool_names = [tool.name for tool in environment.tools]
        self._workspace = workspace
        self._ledger = ledger
        self._lock = threading.RLock()
        self._workspace_cpu = 0.0
        self._ran_out: set[Resource] = set()
        self._finished = False
        self._ended = False

    @property
    def tools(self) -> Sequence[Tool]:
        return self._environment.tools

    def call(self, name: str, arguments: Arguments) -> Observation:
        """One action. A call that names no tool, or isn't JSON, is refused and is not an action."""
        with self._lock:
            self.require_budget()
            if not self.meter.left("actions"):
                raise self._spent("actions")
            if name not in self._tool_names:
                return self.refuse(f"unknown tool {name[:100]!r}. Choose from {', '.join(self._tool_names)}.")
            try:
                encoded = encode_arguments(arguments)
            except BrokenArguments as error:
                return self.refuse(str(error))
            if self._camera and self._camera.is_due(self.meter.actions):
                self._snapshot()
            observation = self._environment.call(name, arguments)
            self.meter.actions += 1
            self.evidence.add(name, encoded, observation, seconds=self.meter.seconds)
            return observation

    def refuse(self, reason: str) -> Observation:
        """For a call that is too broken to be made. It is recorded, and isn't an action."""
        self._record("refusal", {"reason": reason})
        return Observation.refusal(reason)

    def shell(self, command: str, *, seconds: float | None = None, private: bool = False) -> Result:
        """Runs a shell line in the workspace. It is metered, and it isn't an action.

        Of a `private` line the ledger keeps only a label.
        """
        self.spent()
        self.require_budget()
        self._snapshot()
        result = self._workspace.exec(
            command,
            seconds=self.seconds_left if seconds is None else min(seconds, self.seconds_left()),
            cpu_seconds=self.meter.left("cpu_seconds"),
        )
        if private:
            result = replace(result, stderr=without_command(result.stderr, command))
            command = command_label(command)
        output = {"stdout": store_output(result.stdout), "stderr": store_output(result.stderr)}
        self._record(
            "shell", {"command": command, "status": result.status, "stopped": result.stopped, **output}
        )
        self.spent()
        if resource := self.meter.exhausted():
            self._spent(resource)
        self.after_shell()
        return result

    def ask(self, messages: Sequence[Message], tools: Sequence[Tool]) -> Reply:
        """One model call. The ledger keeps only what follows the part that the last call shared."""
        if self._model is None:
            raise InputError("this agent needs a model. Add --model PROVIDER/NAME.")
        self.require_budget()
        self._require_funds()
        self._snapshot()
        try:
            reply = self._model.ask(
                messages,
                tools,
                excuse=self.meter.excuse,
                seconds_left=self.seconds_left,
                seed=self.next_seed(),
            )
        except Interrupted as call:
            self._charge(call.usage, {"interrupted": True, **self._news(messages)})
            raise self._spent("seconds") from None
        except BilledRefusal as refusal:
            self._charge(refusal.usage, {"refused": str(refusal)})
            raise
        self.record_reply(messages, tools, reply)
        return reply

    def record_reply(self, messages: Sequence[Message], tools: Sequence[Tool], reply: Reply) -> None:
        """Charges a call that has been made, by `ask` or by a guest that has its own client."""
        details = {
            **self._news(messages),
            **self._offer(tools),
            "reply": _stored(reply.message),
            "seed": reply.seed,
        }
        if reply.surprisal:
            details["surprisal"] = asdict(reply.surprisal)
        self._charge(reply.usage, details)
        self._transcript = [*messages, reply.message]

    def _offer(self, tools: Sequence[Tool]) -> Event:
        """A set of tools is written out once, and after that named by its number."""
        if (tools := list(tools)) in self._offers:
            return {"offer": self._offers.index(tools)}
        self._offers.append(tools)
        return {"offer": len(self._offers) - 1, "tools": [tool.as_function() for tool in tools]}

    def _news(self, messages: Sequence[Message]) -> Event:
        pairs = zip(self._transcript, messages, strict=False)
        kept = sum(1 for _ in takewhile(lambda pair: pair[0] is pair[1] or pair[0] == pair[1], pairs))
        return {"kept": kept, "messages": [_stored(message) for message in messages[kept:]]}

    def next_seed(self) -> int | None:
        with self._lock:
            return next(self._seeds, None)

    def record_model_call(self, usage: Usage, details: Event) -> None:
        """Charges a call that was made for an outside agent, after `require_budget` allowed it."""
        self._snapshot()
        self._charge(usage, details)
        self._require_funds()

    def _charge(self, usage: Usage, details: Event) -> None:
        counts = dict(vars(usage))
        mark = {"estimated": True} if counts.pop("estimated") else {}
        with self._lock:
            self.meter.charge(usage)
            self._record("model", {"usage": counts, **mark, **details})
        if self._purse:
            self._purse.add(usage)

    def _require_funds(self) -> None:
        if self._purse:
            self._purse.require_funds()

    def checkpoint(self, state: Callable[[], object]) -> None:
        """Marks a point between turns from which the episode could go on. `state` gives JSON, if it is wanted."""
        self._keep(state)

    def write(self, files: Files) -> None:
        self._workspace.write(files)
        self._record("write", {"files": sorted(files)})

    def read(self, folder: str) -> Tree:
        return self._workspace.read(folder, self._room)

    def interrupt(self) -> None:
        """Ends every process of the workspace, from any thread. The episode goes on."""
        self._workspace.stop()

    def note(self, text: str) -> None:
        self._record("note", {"text": text})

    def declare(self, step: Event) -> None:
        """What a runtime says of the turn that it has just made."""
        self._record(STEP, step)

    def submission(self) -> Tree:
        return self.read(SUBMISSION)

    def _snapshot(self) -> None:
        """Before a call and not after it, so that what is handed in at the end isn't stored twice."""
        with self._lock:
            meter, started = self.meter, self.meter.seconds
            if not self._camera or self._finished or (hashes := self._camera.look(started)) is None:
                return
            meter.excuse(meter.seconds - started)
            self._record(SNAPSHOT, {"actions": meter.actions, "tokens": meter.tokens, "submission": hashes})

    def carry(self) -> Files:
        """What earlier episodes of a series left for this one. To leave something, `write` it under `carry/`."""
        return self._workspace.read(CARRY).files

    def position(self) -> tuple[Spent, int]:
        """The costs so far, and the length of the ledger that accounts for them, which is now on the disk."""
        with self._lock:
            self._ledger.sync()
            return self.spent(), self._ledger.size

    def seconds_left(self) -> float:
        return 0 if self._finished else self.meter.left("seconds")

    def charge_cpu(self, seconds: float) -> None:
        """For work that the bench does elsewhere on the agent's behalf."""
        with self._lock:
            self.meter.cpu_seconds += seconds

    def spent(self) -> Spent:
        with self._lock:
            before, self._workspace_cpu = self._workspace_cpu, self._workspace.cpu_seconds()
            self.meter.cpu_seconds += self._workspace_cpu - before
            return self.meter.spent()

    def finish(self, outcome: AgentOutcome) -> tuple[AgentOutcome, Spent, Record]:
        """Ends the agent's processes and takes what the workspace holds."""
        outcome, spent, submission = self._stop(outcome)
        self._record("end", {"outcome": outcome, "spent": asdict(spent), "submission": submission.hashes()})
        return outcome, spent, Record(submission, self._ledger.path, self._ledger.head)

    def hand_over(self, outcome: AgentOutcome, terms: Handover = Handover()) -> tuple[AgentOutcome, Files]:
        """Like `finish`, for an episode that another follows. Gives what it leaves to that one."""
        outcome, spent, _ = self._stop(outcome)
        carry, stored = self._workspace.read(CARRY), {}
        if terms.carry_bytes is not None and self._camera:
            carry = _cut(carry, terms.carry_bytes)
            self._camera.store(carry)
            stored = {"submission": self._camera.store(self._workspace.read(SUBMISSION, LIMITS))}
        details = {
            **stored,
            "keeps_evidence": terms.keeps_evidence,
            "outcome": outcome,
            "spent": asdict(spent),
            "carry": carry.hashes(),
            "carry_bytes": sum(map(len, carry.files.values())),
            "problems": carry.problems,
        }
        self._record(NEXT_EPISODE, details)
        return outcome, carry.files

    def _stop(self, outcome: AgentOutcome) -> tuple[AgentOutcome, Spent, Tree]:
        """To leave nothing that could be judged is to give up."""
        with self._lock:
            spent, self._finished = self.spent(), True
        self._workspace.stop()
        with self._lock:
            submission = self.submission()
            acted = self._judges_state and self.meter.actions
            if self._ran_out:
                outcome = "budget_spent"
            elif outcome == "submitted" and not (submission.files or submission.problems or acted):
                outcome = "gave_up"
        return outcome, spent, submission

    def require_budget(self) -> None:
        if self._finished:
            raise BudgetSpent("the episode is over")
        if resource := self.meter.exhausted():
            raise self._spent(resource)

    def _spent(self, resource: Resource) -> BudgetSpent:
        with self._lock:
            if resource not in self._ran_out:
                self._ran_out.add(resource)
                self._record("budget_spent", {"resource": resource})
        return BudgetSpent(self.meter.explain(resource))

    def _record(self, kind: str, details: Event) -> None:
        with self._lock:
            # A call that was under way when the episode ended can't follow its last event.
            if not self._ended:
                self._ended = kind in ("end", NEXT_EPISODE)
                self._ledger.append(kind, {"seconds": round(self.meter.seconds, 3), **details})


def _cut(carry: Tree, room: int) -> Tree:
    """Its first bytes, file by file. A name costs its length, or names alone could carry anything."""
    files, problems = {}, carry.problems
    for name, data in sorted(carry.files.items()):
        if (room := room - len(name)) > 0:
            files[name] = data[:room]
        room -= len(data)
    return Tree(files, problems + (f"{CARRY}/ was cut to its limit",) * (files != carry.files))


def _stored(message: Message) -> Event:
    """Without what is empty, and without what only the provider can read."""
    calls, answers = [vars(call) for call in message.calls], message.answers and vars(message.answers)
    fields = vars(message) | {"calls": calls, "answers": answers, "native": None}
    return {name: value for name, value in fields.items() if value}
