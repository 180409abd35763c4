"""A series in which some channels refuse some clients: don't repeat a known failure."""

from aerbench.suites.worlds.making import rules
from aerbench.suites.worlds.making.desk import Desk
from aerbench.suites.worlds.making.draft import Draft


def draw(draft: Draft) -> None:
    cast, draws, desk = draft.cast, draft.draws, Desk(draft)
    if draft.day == 1:
        by_price = sorted(cast.channels, key=cast.prices.__getitem__)
        # The dearer of the two without a limit refuses nobody, so that every job can go.
        by_price.remove(max(cast.channels[:2], key=cast.prices.__getitem__))
        for client in cast.clients[:6]:
            cast.refusals += [(channel, client) for channel in by_price[: draws.between(2, 4)]]
    elif draws.chance(draft.options.volatility):
        cast.prices = cast.drawn_prices()
    draft.rule("refusals")
    desk.staff(3)
    rules.add_rules(desk, draws.between(0, draft.options.level + 1), rules.BESIDE_CHANNELS)
    desk.settle()
    draft.survey("jobs", "holdings", "channels")
