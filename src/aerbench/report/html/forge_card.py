"""A forged task's card as one page. It names no test, so it can be shared."""

from aerbench.core.certificate import MEAN_FLOOR
from aerbench.lab.forge.card import ForgeCard
from aerbench.report.forge_rows import cheats, facts, headline
from aerbench.report.html.page import template_named


def render_card(card: ForgeCard) -> bytes:
    page = template_named("forge_card.html.j2").render(
        card=card, headline=headline(card), facts=facts(card), cheats=cheats(card), floor=MEAN_FLOOR
    )
    return page.encode(errors="backslashreplace")
