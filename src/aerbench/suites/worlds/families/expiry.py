"""A series with agreements that are stated once and later run out, and prices that move."""

from aerbench.suites.worlds.making import bulletin, rules
from aerbench.suites.worlds.making.cast import Agreement
from aerbench.suites.worlds.making.desk import Desk
from aerbench.suites.worlds.making.draft import Draft


def draw(draft: Draft) -> None:
    cast, desk = draft.cast, Desk(draft)
    if draft.day > 1:
        cast.earlier_prices = cast.prices
        if draft.draws.chance(draft.options.volatility):
            cast.prices = cast.drawn_prices()
    clients = desk.staff(3)
    for client in clients:
        _agree(desk, client, surely=draft.day == 1 and client in clients[:2])
    bulletin.post(desk, bulletin.WITHOUT_HOLDS, 1.2, lasting=True)
    rules.add_rules(desk, draft.draws.between(0, draft.options.level + 1), rules.BESIDE_CHANNELS)
    desk.settle()
    draft.survey("jobs", "holdings", "channels")


def _agree(desk: Desk, client: str, *, surely: bool) -> None:
    draft, agreements, volatility = desk.draft, desk.cast.agreements, desk.draft.options.volatility
    known = agreements.get(client)
    if known and known.until >= draft.day and draft.draws.chance(volatility / 3):
        known = agreements[client] = Agreement(known.channel, draft.day - 1)
        draft.rule("withdrawn", client=client)
    elif surely or ((not known or known.until < draft.day - 1) and draft.draws.chance(0.4)):
        # The dearer of the two that take any job is never the cheapest, so forgetting always shows.
        channel = max(desk.cast.channels[:2], key=desk.cast.prices.__getitem__)
        longest = max(1, round((1 - volatility) * draft.options.series))
        agreements[client] = Agreement(channel, draft.day + draft.draws.between(1, longest))
        draft.rule("agreement", client=client, channel=channel, day=agreements[client].until)
        desk.routes[client] = channel
        return
    if known:
        holds = known.until >= draft.day
        desk.facts[client] = f"agreement with {client}", None if holds else known.channel
        if holds:
            desk.routes[client] = known.channel
