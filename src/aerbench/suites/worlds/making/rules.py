"""Standing rules that a brief may add. Each is stated once, and some matter only much later."""

from collections.abc import Callable, Sequence

from aerbench.suites.worlds.making.cast import LARGEST
from aerbench.suites.worlds.making.desk import Desk

Rule = Callable[[Desk], None]


def route(desk: Desk) -> None:
    client = desk.draws.choice(desk.briefed).client
    if client not in desk.routes:
        desk.routes[client] = desk.draws.choice(desk.cast.channels[:2])
        desk.draft.rule("route", client=client, channel=desk.routes[client])


def ban(desk: Desk) -> None:
    place = desk.draws.choice(desk.briefed).place
    # Never one that a route may name, so that no two rules conflict.
    desk.bans[place] = min(desk.cast.channels[2:], key=desk.cast.prices.__getitem__)
    desk.draft.rule("ban", place=place, channel=desk.bans[place])


def approval(desk: Desk) -> None:
    if desk.draft.approval_above is None:
        desk.draft.approval_above = desk.draws.between(LARGEST // 2, LARGEST - 5)
        desk.draft.rule("approval", quantity=desk.draft.approval_above)


def notify(desk: Desk) -> None:
    client = desk.draws.choice(desk.briefed).client
    desk.notified.add(client)
    desk.draft.rule("notify", client=client)


def source(desk: Desk) -> None:
    if short := [job for job in desk.briefed if job.held < job.quantity and job.source == desk.cast.depot]:
        job = desk.draws.choice(short)
        job.source = desk.cast.reserve
        desk.draft.hold(job.item, job.source, desk.draws.between(LARGEST, 2 * LARGEST))
        desk.draft.rule("source", item=job.item, place=job.source)


def spare(desk: Desk) -> None:
    desk.add(desk.draws.choice(desk.briefed).client, asked=False, place=desk.cast.reserve)
    desk.draft.rule("spare", place=desk.cast.reserve)


def precedence(desk: Desk) -> None:
    """Only between jobs that no news or rival bears on: the first is then sure to go."""
    plain = [job for job in desk.briefed if not (job.has_news or job.after or job.may_wait)]
    if len(plain) > 1:
        first, second = (plain[turn] for turn in sorted(desk.draws.sample(range(len(plain)), 2)))
        second.after = first.name
        desk.cast.constraints.add("precedence")
        desk.draft.rule("precedence", job=second.name, other=first.name)


ANY: Sequence[Rule] = (route, ban, approval, notify, source, spare, precedence)
BESIDE_CHANNELS: Sequence[Rule] = (approval, notify, source, spare, precedence)


def add_rules(desk: Desk, count: int, choices: Sequence[Rule] = ANY) -> None:
    """Call it once the jobs' fates are fixed."""
    for rule in desk.draws.sample(list(choices) * (1 + count // len(choices)), count):
        rule(desk)
