"""Share the world with another actor who also writes."""

from collections.abc import Callable
from functools import partial

from aerbench.suites.worlds.making import bulletin, rival, rules
from aerbench.suites.worlds.making.desk import Desk, Job
from aerbench.suites.worlds.making.draft import Draft


def draw(draft: Draft) -> None:
    desk, draws = Desk(draft), draft.draws
    draft.needs_claims = True
    draft.rule("colleague", person=desk.cast.colleague)
    draft.rule("claim")
    desk.staff(4.8, least=3)
    going = desk.going
    count = max(1, round((len(going) - 2) * draft.options.volatility))
    acts: list[Callable[[Desk, Job], None]] = [rival.grab, rival.take, rival.resize]
    if draft.options.level == 2:
        draft.rule("rivalry", person=desk.cast.colleague)
        acts += [rival.take_over, partial(rival.take, late=True)]
    for job in draws.sample(going, count):
        draws.choice(acts)(desk, job)
    if draft.options.level == 2:
        rival.hand_back(desk, [job for job in going if job.lost_race and draws.chance(0.5)])
    bulletin.post(desk, bulletin.WITHOUT_HOLDS, 0.8)
    rules.add_rules(desk, draws.between(0, 2 * draft.options.level + 1))
    desk.settle()
    for _ in range(draws.between(0, 1 + draft.options.horizon // 50)):
        rival.contested_level(draft)
    if draft.options.level == 2 or draws.chance(0.5):
        rival.shared_log(desk)
    draft.survey("jobs", "holdings", "channels")
