"""Looks things up in the beliefs, and asks for a read where they don't reach."""

from dataclasses import dataclass

from aerbench.models.scripted.reading.beliefs import Beliefs
from aerbench.models.scripted.reading.interface import Step
from aerbench.models.scripted.reading.results import Row


class Unread(Exception):
    """A decision has to wait for this read."""

    def __init__(self, step: Step) -> None:
        self.step = step


@dataclass(frozen=True)
class View:
    beliefs: Beliefs
    wary: bool = False
    """Somebody else writes too, so only what was read since the last write counts."""

    def rows(self, role: str, **wanted: str) -> list[Row]:
        beliefs, read = self.beliefs, Step(role, wanted)
        if page := beliefs.pages.get(read.key):
            raise Unread(Step(role, {**wanted, "page": page}))
        known = read.key in beliefs.pages or beliefs.pages.get(role, 1) is None
        if not known or read.key in beliefs.doubted or (self.wary and read.key not in beliefs.fresh):
            raise Unread(read)
        return [row for row in beliefs.tables[role].values() if wanted.items() <= row.items()]

    def job(self, name: str) -> Row | None:
        seen = self.beliefs.tables["jobs"].get(name)
        if seen and Step("jobs", {"job": name}).key not in self.beliefs.doubted:
            return seen
        return next(iter(self.rows("jobs", job=name)), None)

    def held(self, item: str, place: str) -> int:
        self.rows("holdings", item=item)
        return self.beliefs.held(item, place)

    def file(self, name: str) -> Row | None:
        return next(iter(self.rows("files", file=name)), None)

    def mentioning(self, ticket: str) -> list[Row]:
        return [file for file in self.rows("files") if ticket in file["text"]]
