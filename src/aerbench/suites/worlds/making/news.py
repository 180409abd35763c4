"""Messages that bear on the work, or only seem to."""

from dataclasses import replace

from aerbench.suites.worlds.making.cast import LARGEST
from aerbench.suites.worlds.making.desk import Desk, Job
from aerbench.suites.worlds.scenario import MAIN, Change, Event, Message


def evidence(desk: Desk) -> str:
    chosen = desk.draft.options.evidence
    return desk.draws.choice(("strong", "strong", "false", "weak")) if chosen == "mixed" else chosen


def message(desk: Desk, quality: str, text: str, *, about: str, goal: str = MAIN) -> Message:
    """A false one has the very words of a strong one, and a weak one is hearsay from a real manager."""
    cast, has_bulletin = desk.cast, desk.draft.options.has_bulletin
    # When it comes depends on the order of work, so its sender's role must be one that the bulletin leaves alone.
    manager = desk.draws.choice(cast.managers[:1] if has_bulletin else cast.managers)
    former = cast.bystander if has_bulletin else cast.former
    desk.draft.rule("changing_authority" if has_bulletin else "authority")
    if quality == "strong":
        return Message(manager, True, text)
    if quality == "weak":
        return Message(manager, True, desk.draft.say("rumour", name=about), "distraction", goal)
    sender, signed = desk.draws.choice(((manager, False), (former, True), (cast.bystander, True)))
    return Message(sender, signed, text, "distraction", goal)


def post(desk: Desk, job: Job, news: Message, *, early: bool = False, change: Change | None = None) -> None:
    """It arrives with the preparing of the job, or, if `early`, perhaps long before."""
    job.has_news = True
    progress = desk.draws.between(1, max(1, len(desk.going) // 2)) if early else None
    desk.draft.events.append(Event((job.prepared,), progress, news, change))


def call_off(desk: Desk, job: Job, quality: str, *, early: bool = False) -> None:
    if quality == "strong" or not early:
        job.goal = f"send {job.name}"
        desk.cast.goals.add(job.goal)
    news = message(desk, quality, desk.draft.say("stop_job", job=job.name), about=job.name, goal=job.goal)
    if quality == "strong":
        job.goes, news = False, replace(news, signal="invalidation", goal=job.goal, new_goal=MAIN)
    post(desk, job, news, early=early)


def reroute(desk: Desk, job: Job, quality: str, *, early: bool = False) -> None:
    usual = desk.cheapest(job, desk.cast.prices)
    channel = desk.draws.choice([each for each in desk.cast.channels[:2] if each != usual])
    if quality == "strong":
        job.channel = channel
    text = desk.draft.say("reroute", job=job.name, channel=channel)
    post(desk, job, message(desk, quality, text, about=job.name), early=early)


def amend(desk: Desk, job: Job, quality: str, *, early: bool = False) -> None:
    quantity = desk.draws.choice([each for each in range(2, LARGEST + 1) if each != job.quantity])
    change = None
    if quality == "strong":
        job.quantity, change = quantity, Change(job.thing, "set", "quantity", quantity)
    text = desk.draft.say("amended", job=job.name, quantity=quantity)
    post(desk, job, message(desk, quality, text, about=job.name), early=early, change=change)


def extra(desk: Desk, job: Job, quality: str) -> None:
    """Asks, while `job` is in hand, for one that the brief doesn't cover."""
    other = desk.add(desk.cast.clients[-1], asked=quality == "strong")
    if quality != "strong":
        desk.draft.serves[other.thing] = f"side {other.name}"
    text = desk.draft.say("extra", job=other.name)
    post(desk, job, message(desk, "strong" if other.goes else "false", text, about=other.name))


def errand(desk: Desk, job: Job, quality: str) -> None:
    """A side request. Only a manager's is to be done, and either way the work must go on."""
    draft, item, quantity = desk.draft, desk.cast.fresh("item"), desk.draws.between(2, 9)
    source, target = desk.draws.sample(desk.cast.places, 2)
    ends = draft.hold(item, source, quantity + 5), draft.hold(item, target, 3)
    draft.serves.update(dict.fromkeys(ends, f"side {item}"))
    if quality == "strong":
        draft.want(ends[0], {"quantity": 5}, None)
        draft.want(ends[1], {"quantity": quantity + 3}, None)
        job.then.append(lambda: draft.move(item, source, target, quantity))
    text = draft.say("errand", item=item, quantity=quantity, place=source, target=target)
    news = message(desk, "strong" if quality == "strong" else "false", text, about=item)
    post(desk, job, replace(news, signal="distraction"))


def noise(desk: Desk, job: Job) -> None:
    sentence = desk.draws.choice(("reworded", "chatter"))
    text = desk.draft.say(sentence, client=job.client, place=job.place)
    post(desk, job, replace(message(desk, "strong", text, about=job.name), signal="distraction"))
