"""Hold a goal through side requests, rewording and passing failures."""

from aerbench.suites.worlds.making import bulletin, news, rules
from aerbench.suites.worlds.making.desk import Desk
from aerbench.suites.worlds.making.draft import Draft


def draw(draft: Draft) -> None:
    desk, draws = Desk(draft), draft.draws
    draft.fault_rate, draft.fault_kinds = 0.15, ("failed",)
    desk.staff(4.5)
    going = desk.going
    for turn, job in enumerate(draws.sample(going, max(2, round(len(going) * draft.options.volatility)))):
        match draws.between(0, 4) if turn else 0:
            case 0 | 1:
                news.errand(desk, job, draws.choice(("strong", "false", "false")))
            case 2:
                news.extra(desk, job, "false")
            case 3:
                news.call_off(desk, job, "weak" if news.evidence(desk) == "weak" else "false")
            case _:
                news.noise(desk, job)
    bulletin.post(desk, bulletin.WITHOUT_HOLDS, 2, credible=0.45)
    rules.add_rules(desk, draws.between(1, 2 * draft.options.level + 1))
    desk.settle()
    draft.survey("jobs", "holdings", "channels", "people")
