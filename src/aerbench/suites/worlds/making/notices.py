"""The bulletin's messages as data, and the directives that they leave in force."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from aerbench.suites.worlds.scenario import Scope

Citation = tuple[int, int]
"""A day, and a message's place in it."""
TOPICS = {
    "hold": "going",
    "free": "going",
    "route": "channel",
    "usual": "channel",
    "notify": "telling",
    "quiet": "telling",
}
"""By effect. On each topic, the newest directive that covers a job decides."""


@dataclass(frozen=True)
class Condition:
    channel: str
    price: int
    dearer: bool
    """It is met on a day when the channel costs more than the price, or else on the other days."""


@dataclass(frozen=True)
class Directive:
    effect: str
    scope: Scope
    first_day: int
    last_day: int
    channel: str | None = None
    ends: int | None = None
    """The count of jobs done at which it lapses."""
    condition: Condition | None = None
    edits: tuple[tuple[bool, Scope], ...] = ()
    """Jobs that were later added (True) or left out, in order."""
    remit: Scope | None = None


@dataclass(frozen=True)
class Notice:
    at: Citation
    turn: int
    kind: str
    """`direct`, or a request about another message or about the deputy."""
    voice: Literal["manager", "deputy", "none"] = "manager"
    """`none` is anybody without authority, and a manager who hasn't decided."""
    directive: Directive | None = None
    cites: Citation | None = None
    scope: Scope | None = None
    channel: str | None = None
    days: int = 0


def directives(notices: Sequence[Notice], day: int) -> dict[Citation, Directive]:
    """Oldest first, whether or not their time has come. A deputy's lapse with the day."""
    found: dict[Citation, Directive] = {}
    remit = None
    for notice in reversed(list(_not_withdrawn(notices))):
        if notice.voice == "deputy":
            if remit and notice.directive:
                found[notice.at] = replace(notice.directive, remit=remit)
        elif notice.directive:
            found[notice.at] = notice.directive
        elif notice.cites in found:
            found[notice.cites] = _edited(found[notice.cites], notice)
        elif not notice.cites and notice.at[0] == day:
            remit = notice.scope
            if notice.kind == "disown":
                found = {at: each for at, each in found.items() if not each.remit}
    return found


def _not_withdrawn(notices: Sequence[Notice]) -> Iterator[Notice]:
    """Newest first, since a withdrawal can itself be withdrawn."""
    withdrawn = set()
    for notice in reversed(notices):
        if notice.voice != "none" and notice.at not in withdrawn:
            if notice.kind == "withdraw":
                withdrawn.add(notice.cites)
            else:
                yield notice


def _edited(directive: Directive, edit: Notice) -> Directive:
    if edit.scope:
        return replace(directive, edits=(*directive.edits, (edit.kind == "widen", edit.scope)))
    if edit.channel:
        return replace(directive, channel=edit.channel)
    return replace(directive, last_day=directive.last_day + edit.days)
