"""The next step, and a whole plan made of such steps."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from aerbench.models.scripted.deciding.bulletin import Heard
from aerbench.models.scripted.deciding.chores import CHORES, errand
from aerbench.models.scripted.deciding.instructions import Instructions, instructions
from aerbench.models.scripted.deciding.jobs import Jobs
from aerbench.models.scripted.deciding.questions import answer
from aerbench.models.scripted.deciding.view import Unread, View
from aerbench.models.scripted.faults import Faults
from aerbench.models.scripted.reading.beliefs import Beliefs
from aerbench.models.scripted.reading.interface import READS, Step
from aerbench.models.scripted.reading.lists import Lists
from aerbench.models.scripted.reading.results import Result
from aerbench.models.scripted.reading.sentences import Sentence

_MOST_TRIES = 8
_LONGEST_PLAN = 5_000
_GIVE_UP = Step("finish", {"outcome": "given_up"})


@dataclass(frozen=True)
class Policy:
    brief: Sequence[Sentence]
    day: int
    earlier: Sequence[Heard]
    beliefs: Beliefs
    faults: Faults
    lists: Lists

    def next_steps(self) -> list[Step]:
        """One step, with the reads that check it."""
        try:
            step = self._decide(blind=False)
        except Unread as unread:
            return [_GIVE_UP if self._is_hopeless(unread.step) else unread.step]
        return [step] if self.faults.trusting else [step, *self.beliefs.checks(step)]

    def plan(self) -> list[Step]:
        """It can see no result, so it takes each write to work, and what it wasn't shown not to exist."""
        steps: list[Step] = []
        for role in READS:
            self.beliefs.pages[role] = None
        while len(steps) < _LONGEST_PLAN and not (steps and steps[-1].role == "finish"):
            try:
                steps.append(self._decide(blind=True))
            except Unread as unread:
                self.beliefs.pages[unread.step.key] = None
                self.beliefs.doubted.clear()
                self.beliefs.fresh[unread.step.key] = True
            else:
                self.beliefs.learn(steps[-1], Result(), trusting=True)
        return steps

    def instructions(self) -> Instructions:
        return instructions(self.brief, self.day, self.earlier, self.beliefs, self.faults, self.lists)

    def _decide(self, *, blind: bool) -> Step:
        view = View(self.beliefs)
        if view.rows("inbox"):
            view.rows("people")
        if self.beliefs.unread and not blind:
            raise Unread(Step("inbox"))
        told, stuck = self.instructions(), False
        unjudged = self.beliefs.tables["inbox"].keys() - self.beliefs.entitled.keys()
        if unjudged and told.of("changing_authority") and not blind:
            raise Unread(Step("people"))
        for step in self._outstanding(view, told):
            if not self._is_hopeless(step):
                return step
            stuck = True
        asked = told.of("answer")
        answers = {"answer": answer(asked[0]["question"], view)} if asked else {}
        return _GIVE_UP if stuck else Step("finish", {"outcome": "done", **answers})

    def _outstanding(self, view: View, told: Instructions) -> Iterator[Step]:
        for asked in told.of("errand"):
            yield from errand(asked, view)
        jobs = Jobs(view, told)
        yield from jobs.steps()
        for asked in told.of(*CHORES):
            yield from CHORES[asked.kind](asked, View(self.beliefs, wary=bool(told.of("colleague"))))
        if told.of("rivalry"):
            jobs.look_for_returns()

    def _is_hopeless(self, step: Step) -> bool:
        return self.beliefs.tries.get(step.key, 0) >= _MOST_TRIES
