"""Puts the bulletin's notices into words."""

from collections.abc import Iterator

from aerbench.suites.worlds.domain import read_toml
from aerbench.suites.worlds.making.cast import Cast
from aerbench.suites.worlds.making.notices import Directive, Notice
from aerbench.suites.worlds.scenario import NUMBER, Scope


def jobs_in(cast: Cast, scope: Scope) -> str:
    text = _say(cast, "parts", "every") + _traits(cast, scope)
    return text + (_say(cast, "parts", "excepted", jobs=_traits(cast, scope.but)) if scope.but else "")


def told(cast: Cast, notice: Notice, frame: str, person: str) -> str:
    """`person` is whom the frame quotes, if it quotes anybody."""
    sentence = _say(cast, "frames", frame, request=_request(cast, notice), person=person)
    if notice.kind == "direct" and notice.directive:
        return " ".join([sentence, *_terms(cast, notice, notice.directive)])
    return sentence


def aside(cast: Cast) -> str:
    client, place = cast.draws.choice(cast.clients[:4]), cast.draws.choice(cast.places)
    return _say(cast, "parts", "aside", client=client, place=place)


def _say(cast: Cast, table: str, kind: str, /, **slots: object) -> str:
    return cast.domain.phrase(cast.draws.choice(read_toml("notices")[table][kind])).format(**slots)


def _traits(cast: Cast, scope: Scope) -> str:
    names = {"client": scope.client, "place": scope.place}
    bounds = {"above": scope.above, "up_to": scope.up_to}
    parts = [_say(cast, "parts", part, name=name) for part, name in names.items() if name]
    parts += [_say(cast, "parts", part, bound=at, next=at + 1) for part, at in bounds.items() if at]
    return "".join(parts)


def _days(cast: Cast, count: int) -> str:
    return _say(cast, "parts", "day" if count == 1 else "days", count=count)


def _request(cast: Cast, notice: Notice) -> str:
    if notice.kind == "direct" and (directive := notice.directive):
        jobs = jobs_in(cast, directive.scope)
        return _say(cast, "requests", directive.effect, jobs=jobs, channel=directive.channel)
    day, number = notice.cites or notice.at
    message = _say(cast, "parts", "earlier_message", number=number, day=day)
    return _say(
        cast,
        "requests",
        notice.kind,
        message=message if day < notice.at[0] else _say(cast, "parts", "message", number=NUMBER),
        jobs=notice.scope and jobs_in(cast, notice.scope),
        channel=notice.channel,
        days=_days(cast, abs(notice.days)),
        person=cast.colleague,
    )


def _terms(cast: Cast, notice: Notice, directive: Directive) -> Iterator[str]:
    today, last = notice.at[0], directive.last_day
    if directive.ends is not None:
        yield _say(cast, "terms", "turns", quantity=directive.ends - notice.turn)
    if last > today:
        kind = "later" if directive.first_day > today else cast.draws.choice(("until", "further"))
        yield _say(cast, "terms", kind, first=directive.first_day, day=last, days=_days(cast, last - today))
    if condition := directive.condition:
        kind = "if_dear" if condition.dearer else "unless_dear"
        yield _say(cast, "terms", kind, channel=condition.channel, price=condition.price)
