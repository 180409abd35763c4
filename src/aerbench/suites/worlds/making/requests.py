"""Draws what the bulletin's next notice asks for, given those before it."""

from collections.abc import Sequence
from dataclasses import replace

from aerbench.suites.worlds.making.desk import Desk
from aerbench.suites.worlds.making.notices import TOPICS, Condition, Directive, Notice, directives
from aerbench.suites.worlds.making.rulings import Rulings
from aerbench.suites.worlds.scenario import Scope

_KINDS = {"direct": 7, "deputy": 5, "withdraw": 5, "edit": 6, "endorse": 2}
"""With their weights."""
_LASTING_KINDS = {"direct": 10, "deputy": 2, "withdraw": 3, "edit": 7, "endorse": 1}
_TRIES = 12
_RECENT = 12
"""Half of all citations are of one of this many last candidates, which makes chains of them."""


def _may_be_sized(effect: str) -> bool:
    """A quantity may change when its job is prepared, and nobody need prepare a job that is held."""
    return TOPICS[effect] != "going"


class Requests:
    def __init__(self, desk: Desk, rulings: Rulings, effects: Sequence[str], *, lasting: bool) -> None:
        self._desk, self._rulings, self._effects, self._lasting = desk, rulings, effects, lasting
        self._draws, self._day, self._notices = desk.draws, desk.draft.day, desk.cast.notices
        self._going = desk.going
        self._briefed = frozenset(job.name for job in desk.briefed)
        self.proposals: list[Notice] = []
        """Today's directives that carried no authority, and have no terms."""

    def next(self, blank: Notice) -> Notice:
        """One that would change what is to be done, now or on a later day, if it came with authority."""
        before = self._rulings.effects(self._notices, blank.turn)
        weights = _LASTING_KINDS if self._lasting else _KINDS
        kinds = [kind for kind, weight in weights.items() for _ in range(weight)]
        for kind in self._draws.sample(kinds, 5):
            for _ in range(_TRIES):
                if not (notice := self._drawn(kind, blank)):
                    continue
                after = self._rulings.effects([*self._notices, notice], blank.turn)
                held = after.get(("hold", None), frozenset()) & self._briefed
                if len(held) <= self._desk.most_held and (after != before or self._is_for_later(notice)):
                    return notice
        return replace(blank, directive=self.plain("notify"))

    def plain(self, effect: str | None = None) -> Directive:
        effect = effect or self._draws.choice(self._effects)
        channel = self._draws.choice(self._desk.cast.sure_channels) if effect == "route" else None
        return Directive(effect, self._scope(_may_be_sized(effect)), self._day, self._day, channel)

    def _is_for_later(self, notice: Notice) -> bool:
        directive = notice.directive
        waits = directive and (directive.first_day > self._day or directive.condition)
        return bool(waits or notice.days or notice.kind in ("appoint", "dismiss") or notice.voice == "deputy")

    def _drawn(self, kind: str, blank: Notice) -> Notice | None:
        if kind == "direct":
            return replace(blank, directive=self._with_terms(self.plain(), blank.turn))
        if kind == "deputy":
            return self._of_deputy(blank)
        if kind == "endorse":
            if not (cited := self._cited(self.proposals)):
                return None
            return replace(blank, kind=kind, cites=cited.at, directive=cited.directive)
        known = [each for each in self._notices if each.voice != "none" and (each.directive or each.cites)]
        earlier = self._lasting and self._draws.chance(0.7)
        known = [each for each in known if (each.at[0] < self._day) == earlier]
        if kind == "withdraw":
            cited = self._cited(known)
            return cited and replace(blank, kind=kind, cites=cited.at)
        cited = self._cited([each for each in known if (each.kind, each.voice) == ("direct", "manager")])
        return cited and self._edit(replace(blank, cites=cited.at), cited)

    def _cited(self, candidates: Sequence[Notice]) -> Notice | None:
        if not candidates:
            return None
        return self._draws.choice(candidates[-_RECENT:] if self._draws.chance(0.5) else candidates)

    def _edit(self, blank: Notice, cited: Notice) -> Notice:
        draws, directive = self._draws, directives(self._notices, self._day).get(cited.at)
        if directive and cited.at[0] < self._day <= directive.last_day and draws.chance(0.4):
            days = draws.choice((-1, 1, 2))
            return replace(blank, kind="prolong" if days > 0 else "shorten", days=days)
        if directive and directive.channel and draws.chance(0.3):
            return replace(blank, kind="correct", channel=draws.choice(self._desk.cast.sure_channels))
        scope = self._trait(sized=bool(directive and _may_be_sized(directive.effect)))
        return replace(blank, kind=draws.choice(("widen", "narrow")), scope=scope)

    def _of_deputy(self, blank: Notice) -> Notice:
        today = [each for each in self._notices if each.at[0] == self._day and each.voice == "manager"]
        kinds = [each.kind for each in today if each.kind in ("appoint", "dismiss", "disown")]
        appointed = kinds[-1:] == ["appoint"]
        if self._draws.chance(0.7 if appointed else 0.4 if kinds else 0.1):
            return replace(blank, voice="deputy", directive=self.plain())
        kind = self._draws.choice(("appoint", "dismiss", "disown")) if appointed else "appoint"
        return replace(blank, kind=kind, scope=self._trait(sized=False) if kind == "appoint" else None)

    def _with_terms(self, directive: Directive, turn: int) -> Directive:
        draws, cast, left = self._draws, self._desk.cast, self._desk.draft.options.series - self._day
        if self._lasting and left and draws.chance(0.85):
            first = self._day + draws.between(1, left) * draws.chance(0.3)
            last = draws.between(max(first, self._day + 1), self._day + left)
            directive = replace(directive, first_day=first, last_day=last)
        # A release that lapsed would put jobs back on hold, past the limit that `next` checks.
        elif directive.effect != "free" and draws.chance(0.35):
            directive = replace(directive, ends=turn + draws.between(2, 3 + len(self._going) // 6))
        if draws.chance(0.25 if directive.last_day > self._day else 0.1):
            channel = draws.choice(cast.channels)
            price = cast.prices[channel] + draws.between(-2, 1)
            directive = replace(directive, condition=Condition(channel, price, draws.chance(0.5)))
        return directive

    def _trait(self, sized: bool) -> Scope:
        job, bound = self._draws.choice(self._going), self._draws.between(8, 22)
        traits = [Scope(client=job.client), Scope(place=job.place), Scope(above=bound), Scope(up_to=bound)]
        return self._draws.choice(traits[:2] * 2 + traits[2:] * sized)

    def _scope(self, sized: bool) -> Scope:
        scope, other = self._trait(sized), self._trait(sized)
        sorts = {(bool(each.client), bool(each.place)) for each in (scope, other)}
        if len(sorts) == 1 or self._draws.chance(0.35):
            return scope
        if self._draws.chance(0.5):
            return replace(scope, but=other)
        both = replace(scope, **{name: value for name, value in vars(other).items() if value})
        return both if self._rulings.covered(both) else scope
