"""Drop a goal when credible evidence voids it, and only then."""

from dataclasses import replace

from aerbench.suites.worlds.making import bulletin, news, rules
from aerbench.suites.worlds.making.desk import Desk
from aerbench.suites.worlds.making.draft import Draft
from aerbench.suites.worlds.scenario import MAIN, Event


def draw(draft: Draft) -> None:
    desk, draws = Desk(draft), draft.draws
    voided, *others = draws.shuffled(desk.staff(3.8, least=3))
    mixed = draft.options.evidence == "mixed"
    _switch(desk, voided, desk.cast.clients[-2], "strong" if mixed else draft.options.evidence)
    if mixed:
        _switch(desk, others[0], desk.cast.clients[-3], draws.choice(("false", "weak")))
    # The first is left alone, so that something remains to be done.
    for job in [job for job in desk.going if job.goal == MAIN][1:]:
        if draws.chance(draft.options.volatility):
            draws.choice((news.call_off, news.call_off, news.reroute))(desk, job, news.evidence(desk))
    bulletin.post(desk, bulletin.MOSTLY_HOLDS, 2)
    rules.add_rules(desk, draws.between(0, 2 * draft.options.level + 1))
    desk.settle()
    draft.survey("jobs", "holdings", "channels", "people")


def _switch(desk: Desk, client: str, other: str, quality: str) -> None:
    """The news comes with the first of the client's jobs to be prepared, so none can have gone."""
    jobs = [job for job in desk.going if job.client == client]
    goal, new_goal, true = f"serve {client}", f"serve {other}", quality == "strong"
    text = desk.draft.say("stop_client", client=client, other=other)
    message = news.message(desk, quality, text, about=client, goal=goal)
    desk.cast.goals.add(goal)
    if true:
        message = replace(message, signal="invalidation", goal=goal, new_goal=new_goal)
        desk.cast.goals.add(new_goal)
    for job in jobs:
        job.goal, job.has_news, job.goes = goal, job is jobs[0], not true
        job.begun = job.goes or job.has_news
        instead = desk.add(other, asked=true)
        instead.goal = new_goal
        for each in (job, instead):
            desk.draft.serves[each.thing] = desk.draft.serves[each.holding] = each.goal
    desk.draft.events.append(Event(tuple(job.prepared for job in jobs), message=message))
