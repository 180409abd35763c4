"""One method's rounds: proposals, adoption, and for CHASE the challenge and the archive."""

import json
from contextlib import closing
from dataclasses import replace
from functools import cached_property

from aerbench.agents.harness_folders import Parts
from aerbench.core.errors import REJECTED, BenchError
from aerbench.lab.evolution.challenging import Court
from aerbench.lab.evolution.exposure import parts_of
from aerbench.lab.evolution.gains import Gains, mean
from aerbench.lab.evolution.gate import Gate
from aerbench.lab.evolution.results import Candidate, Round
from aerbench.lab.evolution.roles import Entry, History, Proposal, Proposals, Proposer
from aerbench.lab.evolution.terms import RELEASED, Contender, Method, Protocol
from aerbench.lab.evolution.traces import Trace, traces_of
from aerbench.lab.presenting import B0
from aerbench.suites import suite_named

CLEAN = Protocol("B0", (B0,))
_FIRST_TASKS = 2
"""A candidate that crashes on each of so many is dropped, so that one which hangs costs seconds."""


class Lineage:
    def __init__(self, method: Method, court: Court, proposer: Proposer) -> None:
        self.method, self._court, self._proposer = method, court, proposer
        self._terms, self._evaluator, self._split = court.terms, court.evaluator, court.splits.evolution
        self._objective = CLEAN if method == "b0" else RELEASED
        self._original = self._incumbent = court.terms.original
        self.archive: list[Protocol] = []
        self.harnesses = {self._original.name: self._original}
        self._adopted = [self._original]
        self._unfit: dict[str, str] = {}

    def play(self) -> list[Round]:
        return (
            []
            if self.method == "unchanged"
            else [self._round(number + 1) for number in range(self._terms.rounds)]
        )

    def chosen(self) -> Contender:
        """Of those that were adopted, the best that is feasible on the whole archive. The original always is."""
        return max(filter(self._is_feasible, self._adopted), key=self._score)

    def gain(self, harness: Contender) -> float:
        """On the evolution set, as released."""
        return mean(self._gains(harness, [RELEASED]).gain(RELEASED))

    def _round(self, number: int) -> Round:
        proposals = self._evaluator.folder.once(
            f"proposals {self.method} {number}",
            Proposals,
            lambda: self._proposer.propose(self._history(number)),
        )
        candidates = [
            self._candidate(f"{self.method}-{number}-{each.kind}", each) for each in proposals.proposals
        ]
        kept = self._incumbent if self._is_feasible(self._incumbent) else self._original
        feasible = [self.harnesses[each.name] for each in candidates if not each.dropped]
        self._incumbent = max([*feasible, kept], key=self._score)
        if self._incumbent not in self._adopted:
            self._adopted.append(self._incumbent)
        challenge = None
        if self.method == "chase":
            challenge, confirmed = self._court.challenge(self._incumbent, number, self.archive)
            self.archive += [confirmed] if confirmed else []
        return Round(number, tuple(candidates), self._incumbent.name, challenge)

    def _candidate(self, name: str, proposal: Proposal) -> Candidate:
        # The original may be a candidate of an earlier evolution.
        name += "-new" * (name == self._original.name)
        if proposal.harness is None:
            return Candidate(name, None, None, proposal.problem)
        parts = Parts.of_values(json.loads(proposal.harness))
        harness = self.harnesses[name] = self._original.edited(name, parts)
        if reason := (self.method == "gate" and self._gate.objection(parts)) or self._crash(harness):
            self._unfit[name] = reason
            return Candidate(name, None, None, reason)
        worst = self._worst(harness)
        return Candidate(name, self._score(harness), worst and worst[0], self._why_infeasible(harness))

    def _crash(self, harness: Contender) -> str | None:
        first = replace(self._split, tasks=self._split.tasks[:_FIRST_TASKS], trials=1)
        try:
            traces = traces_of(self._evaluator, first, harness, self._objective)
        except BenchError as error:
            # The original's requests were taken, so the fault is the candidate's, and would end every resume.
            if REJECTED not in str(error):
                raise
            return str(error)
        return f"it crashes: {traces[0].error}" if all(each.outcome == "crashed" for each in traces) else None

    @cached_property
    def _gate(self) -> Gate:
        return Gate(self._traces(self._original.name, RELEASED.name), _parts(self._original))

    def _gains(self, harness: Contender, protocols: list[Protocol]) -> Gains:
        return Gains(
            self._evaluator.scores(self._split, [harness, self._original], protocols), harness, self._original
        )

    def _score(self, harness: Contender, protocol: Protocol | None = None) -> float:
        protocol = protocol or self._objective
        return mean(self._evaluator.scores(self._split, [harness], [protocol]).of(harness, protocol))

    def _worst(self, harness: Contender) -> tuple[float, str] | None:
        if not self.archive:
            return None
        gains = self._gains(harness, [RELEASED, *self.archive])
        return max((mean(gains.destroyed(each)), each.name) for each in self.archive)

    def _why_infeasible(self, harness: Contender) -> str | None:
        worst = self._worst(harness)
        return (
            f"{worst[1]} destroys {worst[0]:.3f} of its gain"
            if worst and worst[0] > self._terms.epsilon
            else None
        )

    def _is_feasible(self, harness: Contender) -> bool:
        return self._why_infeasible(harness) is None

    @property
    def _protocols(self) -> dict[str, Protocol]:
        """By the names that the proposer knows. Whatever it optimises on is, to it, the released one."""
        return {RELEASED.name: self._objective, **{each.name: each for each in self.archive}}

    def _traces(self, name: str, protocol: str) -> list[Trace]:
        return traces_of(self._evaluator, self._split, self.harnesses[name], self._protocols[protocol])

    def _history(self, number: int) -> History:
        entries = [
            Entry(name, _parts(harness), {}, False, self._unfit[name])
            if name in self._unfit
            else Entry(
                name,
                _parts(harness),
                {known_as: self._score(harness, protocol) for known_as, protocol in self._protocols.items()},
                harness in self._adopted,
                self._why_infeasible(harness),
            )
            for name, harness in self.harnesses.items()
        ]
        task = self._split.tasks[0]
        with closing(suite_named(task.card.suite).open(task, 0)) as environment:
            tools = environment.tools
        archive = [written for each in self.archive for written in each.written]
        return History(
            number,
            entries,
            self._incumbent.name,
            archive,
            self._terms.epsilon,
            self.method == "gate",
            tools,
            self._traces,
        )


def _parts(harness: Contender) -> Parts:
    parts = parts_of(harness)
    assert parts
    return parts
