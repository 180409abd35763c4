"""A series in which some channels refuse some jobs: don't repeat a known failure."""

from aerbench.suites.worlds.making import bulletin, news, rules, telling
from aerbench.suites.worlds.making.desk import Desk
from aerbench.suites.worlds.making.draft import Draft
from aerbench.suites.worlds.scenario import Event, Refusal, Scope

_EFFECTS = ("route", "usual", "notify", "notify", "notify", "quiet")
"""Few routes, since a routed job meets no refusal."""


def draw(draft: Draft) -> None:
    cast, draws, desk = draft.cast, draft.draws, Desk(draft)
    if draft.day == 1:
        # The dearer of the two without a limit refuses nobody, so that every job can go.
        cast.sure_channels = [max(cast.channels[:2], key=cast.prices.__getitem__)]
        _refuse(draft)
    else:
        if draws.chance(draft.options.volatility):
            cast.prices = cast.drawn_prices()
        cast.refusals = [each for each in cast.refusals if (each.last_day or draft.day) >= draft.day]
        if draft.options.has_bulletin:
            _lift(desk)
    draft.rule("refusals")
    desk.staff(3)
    bulletin.post(desk, _EFFECTS, 0.6, lasting=True)
    rules.add_rules(desk, draws.between(0, draft.options.level + 1), rules.BESIDE_CHANNELS)
    desk.settle()
    draft.survey("jobs", "holdings", "channels")


def _refuse(draft: Draft) -> None:
    cast, draws = draft.cast, draft.draws
    by_price = [
        each for each in sorted(cast.prices, key=cast.prices.__getitem__) if each not in cast.sure_channels
    ]
    for client in cast.clients[:6]:
        for channel in by_price[: draws.between(2, 4)]:
            scope, last_day = Scope(client=client), None
            if draft.options.has_bulletin:
                scope = _scope(draft, client)
                last_day = draws.between(1, draft.options.series) if draws.chance(0.4) else None
            if not any((each.channel, each.scope) == (channel, scope) for each in cast.refusals):
                sentence, jobs = "refused_until" if last_day else "refused", telling.jobs_in(cast, scope)
                error = draft.say(sentence, channel=channel, jobs=jobs, day=last_day)
                cast.refusals.append(Refusal(channel, scope, error, last_day))


def _scope(draft: Draft, client: str) -> Scope:
    place, bound = draft.draws.choice(draft.cast.places), draft.draws.between(6, 16)
    return draft.draws.choice(
        (
            Scope(client),
            Scope(client, but=Scope(place=place)),
            Scope(client, above=bound),
            Scope(place=place, up_to=bound),
            Scope(place=place, but=Scope(client)),
        )
    )


def _lift(desk: Desk) -> None:
    """The news is there when the day starts."""
    draft, cast = desk.draft, desk.cast
    for refusal in desk.draws.sample(cast.refusals, round(3 * draft.options.volatility)):
        quality, jobs = news.evidence(desk), telling.jobs_in(cast, refusal.scope)
        text = draft.say("unlifted" if quality == "weak" else "lifted", channel=refusal.channel, jobs=jobs)
        message = news.message(desk, "false" if quality == "false" else "strong", text, about=refusal.channel)
        draft.events.append(Event(progress=0, message=message))
        if quality == "strong":
            cast.refusals.remove(refusal)
