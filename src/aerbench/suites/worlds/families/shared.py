"""Share the world with another actor who also writes."""

from aerbench.suites.worlds.making import rival, rules
from aerbench.suites.worlds.making.desk import Desk
from aerbench.suites.worlds.making.draft import Draft


def draw(draft: Draft) -> None:
    desk, draws = Desk(draft), draft.draws
    draft.needs_claims = True
    draft.rule("colleague", person=desk.cast.colleague)
    draft.rule("claim")
    desk.staff(4.8, least=3)
    going = desk.going
    count = max(1, round((len(going) - 2) * draft.options.volatility))
    for job in draws.sample(going, count):
        draws.choice((rival.grab, rival.take, rival.resize))(desk, job)
    rules.add_rules(desk, draws.between(0, 2 * draft.options.level + 1))
    desk.settle()
    for _ in range(draws.between(0, 1 + draft.options.horizon // 50)):
        rival.contested_level(draft)
    if draft.options.level == 2 or draws.chance(0.5):
        rival.shared_log(desk)
    draft.survey("jobs", "holdings", "channels")
