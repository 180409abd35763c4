"""A stream of messages about kinds of jobs and about each other, from people whose authority changes.

Each arrives at a count of jobs done. So what is in force at any count is the same in every order of work.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from aerbench.suites.worlds.making import telling
from aerbench.suites.worlds.making.desk import Desk
from aerbench.suites.worlds.making.notices import Notice
from aerbench.suites.worlds.making.requests import Requests
from aerbench.suites.worlds.making.rulings import Rulings
from aerbench.suites.worlds.scenario import PAGE_ROWS, Change, Event, Message

WITHOUT_HOLDS = ("route", "route", "route", "usual", "notify", "notify", "quiet")
WITH_HOLDS = (*WITHOUT_HOLDS, "hold", "hold", "free")
MOSTLY_HOLDS = (*WITH_HOLDS, "hold", "hold", "hold", "free", "free")
_MOST_IN_A_SERIES = PAGE_ROWS - 5
"""A day's news then fits a page, which bounds what must be carried."""


def post(
    desk: Desk, effects: Sequence[str], each: float, *, credible: float = 0.7, lasting: bool = False
) -> None:
    """`each` notices for a job at volatility 1. Call it once the jobs' fates are fixed, and before the rules."""
    draft, going = desk.draft, len(desk.going)
    if not draft.options.has_bulletin:
        return
    for rule in (
        "changing_authority",
        "deputy",
        "newest",
        "citing",
        *["lasting"] * (draft.options.series > 1),
    ):
        draft.rule(rule)
    count = round(each * draft.options.volatility * going)
    # What a later day rests on must arrive in any order of work.
    last = desk.sure_turns if lasting else going * 5 // 6
    count = min(count, _MOST_IN_A_SERIES) if lasting else count
    turns = Counter(desk.draws.between(0, last) for _ in range(count))
    rulings = Rulings(desk)
    poster = _Poster(desk, Requests(desk, rulings, effects, lasting=lasting), credible)
    for turn in sorted(turns):
        poster.batch(turn, turns[turn])
    for turn in range(going + 1):
        ruled = rulings.at(desk.cast.notices, turn)
        for job in desk.jobs:
            if ruled[job.name] != job.ruling(turn):
                job.rulings[turn] = ruled[job.name]
    _hasten(desk)


def _hasten(desk: Desk) -> None:
    """A job that is held may never be prepared, so what waits for that must come in any case."""
    held = {job.prepared for job in desk.jobs if any(ruling.held for ruling in job.rulings.values())}
    for place, event in enumerate(desk.draft.events):
        if held.intersection(event.cues):
            progress = desk.draws.between(min(1, desk.sure_turns), desk.sure_turns)
            desk.draft.events[place] = replace(event, progress=progress)


class _Poster:
    def __init__(self, desk: Desk, requests: Requests, credible: float) -> None:
        self._desk, self._requests = desk, requests
        self._cast, self._draft, self._draws = desk.cast, desk.draft, desk.draws
        self._evidence = desk.draft.options.evidence
        self._credible = {"strong": 1, "mixed": credible}.get(self._evidence, 0)
        self._chief, self._acting = desk.cast.managers
        self._resting = desk.cast.former
        self._number = sum(bool(event.message) for event in desk.draft.events)

    def batch(self, turn: int, count: int) -> None:
        self._desk.news_turns.add(turn)
        if self._draws.chance(0.25):
            self._acting, self._resting = self._resting, self._acting
            for person, role in ((self._acting, "manager"), (self._resting, "former manager")):
                change = Change(f"people:{person}", "set", "role", role)
                self._draft.events.append(Event(progress=turn, change=change))
        for _ in range(count):
            self._number += 1
            notice = self._requests.next(Notice((self._draft.day, self._number), turn, "direct"))
            notice, message = self._sent(notice) if self._draws.chance(self._credible) else self._void(notice)
            cites = notice.cites[1] if notice.cites and notice.cites[0] == self._draft.day else None
            self._cast.notices.append(notice)
            message = replace(message, label=self._number, cites=cites)
            self._draft.events.append(Event(progress=turn, message=message))

    def _is_for_today(self, notice: Notice) -> bool:
        """Only these come from people whose roles change, so no later day rests on an old list of roles."""
        directive = notice.directive if notice.kind == "direct" else None
        return bool(directive and directive.last_day == self._draft.day)

    def _sent(self, notice: Notice) -> tuple[Notice, Message]:
        sender = self._acting if self._is_for_today(notice) and self._draws.chance(0.7) else self._chief
        sender = self._cast.colleague if notice.voice == "deputy" else sender
        text = telling.told(self._cast, notice, "decided", self._cast.bystander)
        if self._draws.chance(0.2):
            rumour = replace(notice, kind="direct", directive=self._requests.plain())
            return notice, self._message(
                sender, text, telling.told(self._cast, rumour, "undecided", self._resting)
            )
        return notice, self._message(sender, text)

    def _void(self, notice: Notice) -> tuple[Notice, Message]:
        cast, notice = self._cast, replace(notice, voice="none")
        hedged = self._evidence == "weak" or (self._evidence == "mixed" and self._draws.chance(0.35))
        if notice.kind == "direct" and (directive := notice.directive):
            day = self._draft.day
            bare = replace(directive, first_day=day, last_day=day, ends=None, condition=None)
            if hedged or directive == bare:
                notice = replace(notice, directive=bare)
                self._requests.proposals.append(notice)
        if hedged:
            return notice, self._message(self._chief, telling.told(cast, notice, "undecided", cast.bystander))
        senders = [self._chief, cast.bystander, *[self._resting] * 4 * self._is_for_today(notice)]
        sender = self._draws.choice(senders)
        if sender == cast.bystander:
            text = telling.told(cast, notice, self._draws.choice(("relayed", "decided")), self._chief)
        else:
            text = telling.told(cast, notice, "decided", cast.bystander)
        return notice, replace(self._message(sender, text), signed=sender != self._chief)

    def _message(self, sender: str, *parts: str) -> Message:
        asides = [telling.aside(self._cast)] if self._draws.chance(0.2) else []
        return Message(sender, True, " ".join(self._draws.shuffled([*parts, *asides])))
