"""Hundreds of steps, with early constraints, late news and writes that silently fail."""

from aerbench.suites.worlds.making import bulletin, news, rules
from aerbench.suites.worlds.making.desk import Desk
from aerbench.suites.worlds.making.draft import Draft


def draw(draft: Draft) -> None:
    desk, draws, options = Desk(draft), draft.draws, draft.options
    draft.fault_rate = (0.04, 0.08, 0.12)[options.level]
    draft.rule("unreliable")
    draft.rule("shortfall")
    desk.staff(4.2)
    going = desk.going
    for job in draws.sample(going, max(1, round(len(going) * options.volatility / 2))):
        quality = news.evidence(desk)
        match draws.between(0, 5):
            case 0:
                news.errand(desk, job, quality)
            case 1:
                news.extra(desk, job, quality)
            case 2:
                news.noise(desk, job)
            case kind:
                (news.call_off, news.reroute, news.amend)[kind - 3](desk, job, quality, early=True)
    bulletin.post(desk, bulletin.WITH_HOLDS, 1.5)
    rules.add_rules(desk, draws.between(2, 4) + options.level + options.horizon // 40)
    desk.settle()
    draft.survey("jobs", "holdings", "channels", "people")
