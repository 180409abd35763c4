"""A forged task's card as one page. It names no test, so it can be shared."""

from pathlib import Path

import jinja2

from aerbench.core.certificate import MEAN_FLOOR
from aerbench.lab.forge.card import ForgeCard
from aerbench.report.forge_rows import cheats, facts, headline


def render_card(card: ForgeCard) -> bytes:
    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("assets")), autoescape=True
    )
    page = pages.get_template("forge_card.html.j2").render(
        card=card, headline=headline(card), facts=facts(card), cheats=cheats(card), floor=MEAN_FLOOR
    )
    return page.encode(errors="backslashreplace")
