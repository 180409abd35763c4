"""Distils each episode of a series into lessons for the later ones, and keeps the graph of what followed what."""

from collections import Counter
from dataclasses import asdict, dataclass, field

from pydantic import Field

from aerbench.agents.runtimes.blocks import block, entry, joined
from aerbench.agents.runtimes.forms import Form
from aerbench.agents.runtimes.knowledge import Finding
from aerbench.agents.runtimes.module import Module
from aerbench.agents.runtimes.operation import Operation
from aerbench.agents.runtimes.prompts import prompt
from aerbench.agents.talking.showing import shortened

_CHARACTERS = 6_000
_MOST_NEWS = 100
_ROUTES_SHOWN = 8


class _Lessons(Form):
    name = "keep_lessons"
    description = prompt("consolidated/tool")
    lessons: list[str] = Field(max_length=60)


@dataclass
class _Stored:
    lessons: list[str] = field(default_factory=list)
    routes: dict[str, int] = field(default_factory=dict)
    """How often each step from one state to the next was made. A state is the last write, and how it ended."""
    brief: str = ""
    news: list[str] = field(default_factory=list)


@dataclass
class _Kept:
    stored: _Stored = field(default_factory=_Stored)
    routes: list[str] = field(default_factory=list)
    """Those of earlier episodes, as they are shown."""
    state: str = "the start"


class Consolidated(Module):
    """It distils when the next episode begins, so an episode that has none pays nothing."""

    kept_kind, form, guide = _Kept, _Lessons, prompt("consolidated/guide")
    kept: _Kept

    def begin(self) -> None:
        stored = self.kept.stored = self.work.carried("consolidated", _Stored)
        routes = Counter(stored.routes).most_common(_ROUTES_SHOWN)
        self.kept.routes = [entry(route, f"{count} times") for route, count in routes]
        if stored.brief:
            news = block("last_news", stored.news, 2 * _CHARACTERS)
            self.work.consult(self, prompt("consolidated/question", brief=stored.brief, news=news))
        stored.brief, stored.news = shortened(self.session.brief, 2 * _CHARACTERS), []

    def answer(self, form: _Lessons) -> str:
        self.kept.stored.lessons = list(map(entry, form.lessons))
        self.work.step.count("memory_writes", len(form.lessons))
        return "The lessons are kept."

    def learn(self, finding: Finding) -> None:
        report, stored = finding.report, self.kept.stored
        if finding.fate != "set aside" and report.authority == "confirmed":
            stored.news = [*stored.news, entry(report.text, f"from {report.source}")][-_MOST_NEWS:]

    def conclude(self, operation: Operation) -> None:
        worked = operation.reported_ok and operation.verification not in ("no effect", "differs")
        tool, routes = operation.line.partition(" ")[0], self.kept.stored.routes
        if worked:
            route = f"after {self.kept.state}: {tool}"
            routes[route] = routes.get(route, 0) + 1
        self.kept.state = tool if worked else f"a failed {tool}"

    def aside(self) -> str:
        lessons = block("lessons", self.kept.stored.lessons, _CHARACTERS)
        return self.work.recalled(joined(lessons, block("routes", self.kept.routes, _CHARACTERS)))

    def close(self) -> None:
        self.work.leave("consolidated", asdict(self.kept.stored))
