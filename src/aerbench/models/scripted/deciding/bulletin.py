"""Works out which of the messages about kinds of jobs are in force, and what they say of one job."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from aerbench.models.scripted.reading.beliefs import Beliefs
from aerbench.models.scripted.reading.notices import Notice, notice_in
from aerbench.models.scripted.reading.results import Row
from aerbench.models.scripted.reading.scopes import Scope, scope_of
from aerbench.models.scripted.reading.sentences import Sentence

_EFFECTS = ("hold", "free", "route", "usual", "notify", "quiet")


@dataclass(frozen=True)
class Heard:
    day: int
    number: int
    turn: int
    sender: str | None
    """None where it is unsigned."""
    from_manager: bool
    notice: Notice

    @property
    def cites(self) -> tuple[int, int]:
        slots = self.notice.request.slots
        return int(slots.get("day") or self.day), int(slots.get("number") or 0)

    @property
    def is_binding(self) -> bool:
        return self.from_manager and self.notice.decided


@dataclass
class Order:
    source: Heard
    effect: str
    channel: str | None
    scopes: list[tuple[Scope, bool]]
    """Each with whether it takes jobs in or leaves them out. The last that covers a job decides."""
    remit: Scope | None = None
    terms: Mapping[str, Sentence] = field(default_factory=dict)
    extra_days: int = 0

    def covers(self, job: Row) -> bool:
        taken = next((taken for scope, taken in reversed(self.scopes) if scope.covers(job)), False)
        return taken and (self.remit is None or self.remit.covers(job))

    def applies(self, day: int, turn: int, prices: Mapping[str, int]) -> bool:
        terms, first, last = self.terms, self.source.day, self.source.day
        if span := terms.get("days"):
            first, last = int(span.slots.get("first", first)), span.number("day")
        if further := terms.get("further"):
            last += further.number("quantity")
        if (turns := terms.get("turns")) and turn >= self.source.turn + turns.number("quantity"):
            return False
        for kind, wanted in (("if_dear", True), ("unless_dear", False)):
            if (term := terms.get(kind)) and (
                prices.get(term["channel"], 0) > term.number("price")
            ) != wanted:
                return False
        return first <= day <= last + self.extra_days


def heard_in(beliefs: Beliefs, day: int) -> Iterator[tuple[Heard, str]]:
    """Each with its text."""
    managers = beliefs.managers
    for name, row in sorted(beliefs.tables["inbox"].items(), key=lambda item: item[1]["number"]):
        if notice := notice_in(row["text"]):
            sender = row["sender"] if row["signed"] else None
            entitled = bool(sender) and beliefs.entitled.get(name, sender in managers)
            yield (
                Heard(day, row["number"], beliefs.arrived.get(name, 0), sender, entitled, notice),
                row["text"],
            )


class Bulletin:
    """As it stood on one day, when `turn` jobs had gone."""

    def __init__(self, heard: Sequence[Heard], day: int, turn: int, prices: Mapping[str, int]) -> None:
        self._heard = {
            (each.day, each.number): each for each in heard if (each.day, each.turn) <= (day, turn)
        }
        self._orders: dict[tuple[int, int], Order] = {}
        self._remits: dict[tuple[int, str | None], Scope] = {}
        withdrawn: set[tuple[int, int]] = set()
        for at, each in reversed(self._heard.items()):
            if at not in withdrawn and each.is_binding and each.notice.request.kind == "withdraw":
                withdrawn.add(each.cites)
        for at, each in self._heard.items():
            if at not in withdrawn and each.notice.decided:
                self._take(each)
        self._in_force = [order for order in self._orders.values() if order.applies(day, turn, prices)]

    def newest(self, job: Row, *effects: str) -> Order | None:
        return next((o for o in reversed(self._in_force) if o.effect in effects and o.covers(job)), None)

    def _take(self, heard: Heard) -> None:
        request, remit = heard.notice.request, self._remits.get((heard.day, heard.sender))
        if request.kind in _EFFECTS and (heard.from_manager or remit):
            self._add(heard, heard.notice, None if heard.from_manager else remit)
        elif not heard.from_manager:
            return
        elif request.kind == "endorse" and (cited := self._heard.get(heard.cites)):
            self._add(heard, cited.notice, None)
        elif "person" in request.slots:
            self._delegate(request, (heard.day, request["person"]))
        elif order := self._orders.get(heard.cites):
            _change(order, request)

    def _add(self, heard: Heard, notice: Notice, remit: Scope | None) -> None:
        request = notice.request
        if request.kind in _EFFECTS:
            scopes, channel = [(scope_of(request["jobs"]), True)], request.slots.get("channel")
            self._orders[heard.day, heard.number] = Order(
                heard, request.kind, channel, scopes, remit, notice.terms
            )

    def _delegate(self, request: Sentence, deputy: tuple[int, str]) -> None:
        self._remits.pop(deputy, None)
        if request.kind == "appoint":
            self._remits[deputy] = scope_of(request["jobs"])
        elif request.kind == "disown":
            self._orders = {
                at: o for at, o in self._orders.items() if (o.source.day, o.source.sender) != deputy
            }


def _change(order: Order, request: Sentence) -> None:
    if request.kind in ("widen", "narrow"):
        order.scopes.append((scope_of(request["jobs"]), request.kind == "widen"))
    elif request.kind == "correct":
        order.channel = request["channel"]
    elif request.kind in ("prolong", "shorten"):
        order.extra_days += request.number("quantity") * (1 if request.kind == "prolong" else -1)
