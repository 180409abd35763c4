"""The depth router: the cheapest rung that tasks like this one succeeded on."""

import math
import re
from collections import Counter
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, model_validator
from pydantic_core import PydanticCustomError

from aerbench.agents.runtimes.harness import HARNESSES, shipped
from aerbench.agents.runtimes.loop import Runtime
from aerbench.core.scores import AgentOutcome
from aerbench.core.session import Session
from aerbench.core.task import CARRY

_WORD = re.compile(r"(?<![\w-])[a-z]{3,}(?![\w-])")
"""In lower case, so that names, which differ from task to task, are left out."""
_CHOICE = "rung"


class Result(BaseModel):
    success: Annotated[float, Field(ge=0, le=1)]
    cost: Annotated[float, Field(ge=0, allow_inf_nan=False)]


class Example(BaseModel):
    words: str
    results: Annotated[Mapping[str, Result], Field(min_length=1)]
    task: int | None = Field(default=None, exclude=True)
    """Its place in the run, for judging. A sweep gives one task an example at each point."""


class Routes(BaseModel):
    """The stored form: what each rung earned on earlier tasks, beside the words of their briefs."""

    model_config = ConfigDict(extra="forbid")

    format: Literal["1"] = "1"
    epsilon: Annotated[float, Field(ge=0, lt=1)] = 0.1
    neighbours: Annotated[int, Field(ge=1)] = 3
    examples: Annotated[Sequence[Example], Field(min_length=1)]

    @model_validator(mode="after")
    def _of_the_same_rungs(self) -> "Routes":
        rungs = self.examples[0].results.keys()
        if not rungs <= set(HARNESSES) or any(each.results.keys() != rungs for each in self.examples):
            raise PydanticCustomError("rungs", "every example must give the same rungs, from g0 to g7")
        return self

    def choose(self, words: str, *, leaving_out: Container[int] = ()) -> str:
        """Of the rungs whose success on the nearest examples is at least 1 - epsilon, or else the highest."""
        own = self._weighed(set(words.split()))
        places = [place for place in range(len(self.examples)) if place not in leaving_out]
        places.sort(key=lambda place: -sum(own.get(word, 0) * x for word, x in self._vectors[place].items()))
        near = [self.examples[place].results for place in places[: self.neighbours]]
        success = {rung: fmean(each[rung].success for each in near) for rung in near[0]}
        enough = min(1 - self.epsilon, max(success.values())) - 1e-9
        able = (rung for rung, chance in success.items() if chance >= enough)
        return min(able, key=lambda rung: fmean(each[rung].cost for each in near))

    @cached_property
    def _rarity(self) -> dict[str, float]:
        counts = Counter(word for each in self.examples for word in set(each.words.split()))
        return {word: math.log((len(self.examples) + 1) / count) for word, count in counts.items()}

    @cached_property
    def _vectors(self) -> list[dict[str, float]]:
        return [self._weighed(set(each.words.split())) for each in self.examples]

    def _weighed(self, words: set[str]) -> dict[str, float]:
        known = {word: self._rarity[word] for word in sorted(words) if word in self._rarity}
        length = math.hypot(*known.values()) or 1
        return {word: weight / length for word, weight in known.items()}


def words_of(brief: str) -> str:
    return " ".join(sorted(set(_WORD.findall(brief))))


@dataclass(frozen=True)
class DepthRouter:
    routes: Routes
    context_tokens: int | None = None

    def run(self, session: Session) -> AgentOutcome:
        """A series keeps the rung of its first episode, whose carry it can read."""
        rung = session.carry().get(_CHOICE, b"").decode(errors="replace")
        if rung not in HARNESSES:
            rung = self.routes.choose(words_of(session.brief))
            session.write({f"{CARRY}/{_CHOICE}": rung.encode()})
            session.note(f"the depth router chose {rung}")
        return Runtime(shipped(rung), self.context_tokens).run(session)
