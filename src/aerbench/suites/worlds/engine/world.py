"""A scenario as an environment."""

from collections.abc import Sequence
from functools import partial

from aerbench.core.environment import Arguments, Observation, Tool
from aerbench.core.ledger import to_json
from aerbench.suites.worlds.domain import domain_named
from aerbench.suites.worlds.engine.actions import Actions, Writes, number, targets
from aerbench.suites.worlds.engine.expectation import Expectation
from aerbench.suites.worlds.engine.happenings import Happenings
from aerbench.suites.worlds.engine.judge import unmet
from aerbench.suites.worlds.engine.recorder import Call, Recorder
from aerbench.suites.worlds.engine.store import Store
from aerbench.suites.worlds.engine.toolbox import Declared, Rejected, toolbox
from aerbench.suites.worlds.engine.views import Views
from aerbench.suites.worlds.scenario import Refusal, Scenario, cue
from aerbench.suites.worlds.trace import IDLE, Damage, Ending, Operation, Signal, Trace


class World:
    def __init__(self, scenario: Scenario) -> None:
        self._scenario = scenario
        self._domain = domain_named(scenario.domain)
        self._toolbox = toolbox(scenario.domain, scenario.has_files)
        self.calls: list[tuple[str, Arguments]] = []
        """One for each of the trace's operations."""
        self._operations: list[Operation] = []
        self._signals: list[Signal] = []
        self._damages: list[Damage] = []
        self._endings: list[Ending] = []
        self._met: set[Refusal] = set()
        self._begin()

    def _begin(self) -> None:
        self._expected = Expectation(self._scenario.days[len(self._endings)])
        self._day = self._expected.day
        self._store = Store(self._day.rows)
        self._views = Views(self._domain, self._store)
        self._actions = Actions(self._domain, self._day, self._store)
        self._others = Happenings(self._day.events, self._store)
        self._recorder = Recorder(self._day, self._store, self._operations, self._signals)
        self._faults = dict(self._day.faults)
        self._outcome: str | None = None
        self._answer: str | None = None
        self._others.reach(0)

    @property
    def tools(self) -> Sequence[Tool]:
        return [declared.tool for declared in self._toolbox.values()]

    @property
    def digest(self) -> str:
        return self._store.digest

    def call(self, name: str, arguments: Arguments) -> Observation:
        self.calls.append((name, arguments))
        declared = self._toolbox.get(name)
        effect = declared.effect if declared else "reads"
        call, before, status = Call(effect), self._store.digest, 0
        try:
            reply = self._reply(declared, arguments, call)
        except Rejected as error:
            reply = to_json({"error": str(error), "kind": error.kind})[1:-1]
            call.result, status = error.kind, 1
        day, after = len(self._endings), self._store.digest
        bare = partial(Operation, day, name, effect, call.result, goal=IDLE, before=before, after=after)
        self._recorder.add(call, bare, self._others.changed)
        return Observation(b'{%b,"unread":%d}' % (reply, len(self._others.unread)), status=status)

    def _reply(self, declared: Declared | None, arguments: Arguments, call: Call) -> bytes:
        """The members of a JSON object, without its braces."""
        if declared is None:
            raise Rejected(f"There is no such tool. Choose from {', '.join(self._toolbox)}.")
        call.role = declared.role
        if self._outcome:
            raise Rejected("The day's work has been ended.")
        call.given = declared.checked(arguments)
        call.things = targets(call.role, call.given)
        if declared.effect == "reads":
            return self._read(call)
        if declared.effect == "finishes":
            self._outcome, self._answer = call.given["outcome"], call.given.get("answer")
        else:
            self._write(call)
        return b'"ok":true'

    def _read(self, call: Call) -> bytes:
        things, next_page = self._views.page(call.role, call.given)
        call.shown = frozenset(things)
        if call.role == "inbox":
            for thing in reversed(things):
                if message := self._others.unread.pop(thing, None):
                    self._recorder.show(message)
        elif call.role in ("files", "holdings") and next_page is None:
            call.shown |= self._recorder.absences(call)
        return b'"rows":%b,"next_page":%b' % (self._views.as_json(things), to_json(next_page))

    def _write(self, call: Call) -> None:
        moment = cue(call.role, call.things[0])
        self._others.reach(moment, before=True)
        writes = self._actions.by_role[call.role](call.given)
        if call.role == "dispatch":
            self._offer(call)
        writes = self._struck(call, moment, writes)
        for thing, row in writes.items():
            if row is None:
                self._store.delete_file(thing, call.given["file"])
            else:
                self._store.put(thing, row)
        self._others.reach(moment)
        if call.role == "dispatch" and writes:
            self._actions.done += 1
            self._expected.reach(self._actions.done, call.things[0])
            self._others.reach(self._actions.done)

    def _offer(self, call: Call) -> None:
        """The channel may refuse the job, and fines one who should have known."""
        job, channel = self._store.get(call.things[0]) or {}, call.given["channel"]
        traits = job["client"], job["place"], number(job)
        refusals = [each for each in self._day.refusals if each.scope.covers(*traits)]
        known = {each.channel for each in refusals if each in self._met}
        call.repeats_failure = channel in known if known else None
        if refusal := next((each for each in refusals if each.channel == channel), None):
            if channel in known:
                self._store.put(call.things[0], {**job, "fines": number(job, "fines") + 1})
            self._met.add(refusal)
            raise Rejected(refusal.error, "failed")

    def _struck(self, call: Call, moment: str, writes: Writes) -> Writes:
        fault = self._faults.pop(moment, None)
        if fault is None:
            return writes
        if fault == "failed":
            raise Rejected(self._domain.say("passing"), "failed")
        call.result = fault
        if call.role == "move":
            call.held = tuple(number(self._store.get(thing)) for thing in call.things)
        return {} if fault == "lost" else self._actions.partly(call.role, call.given)

    def next_episode(self) -> None:
        if len(self._endings) + 1 < len(self._scenario.days):
            self._damages += self._recorder.damages()
            self._endings.append(self._ending())
            self._store.close()
            self._begin()

    def _ending(self) -> Ending:
        lacking = unmet(self._day, self._store, self._answer)
        return Ending(not lacking, self._outcome == "done", lacking, dict(self._recorder.facts))

    def trace(self) -> Trace:
        """As if the work ended now. Days that never began have failed."""
        endings = [*self._endings, self._ending()]
        endings += [Ending(False, False, ("the day never began",), {})] * (
            len(self._scenario.days) - len(endings)
        )
        return Trace(
            tuple(self._operations),
            tuple(self._signals),
            (*self._damages, *self._recorder.damages()),
            tuple(endings),
            self._scenario.goals,
            self._scenario.constraints,
        )

    def close(self) -> None:
        self._store.close()
