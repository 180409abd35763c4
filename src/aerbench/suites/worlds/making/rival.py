"""A colleague who writes to the same world and says nothing."""

from collections.abc import Sequence
from dataclasses import replace

from aerbench.suites.worlds.making.cast import LARGEST
from aerbench.suites.worlds.making.desk import Desk, Job
from aerbench.suites.worlds.making.draft import Draft
from aerbench.suites.worlds.scenario import Change, Event, cue, file_thing


def grab(desk: Desk, job: Job) -> None:
    """Claims the job first: from the start, or just before the agent does."""
    job.goes, job.lost_race = False, True
    change = Change(job.thing, "set", "owner", desk.cast.colleague)
    progress = desk.draws.between(0, len(desk.going))
    desk.draft.events.append(Event((cue("claim", job.thing),), progress, change=change, wins_race=True))


def take_over(desk: Desk, job: Job) -> None:
    """Just after the agent has claimed and prepared it."""
    job.goes, job.lost_race = False, True
    for field, value in (("owner", desk.cast.colleague), ("status", "open")):
        desk.draft.events.append(Event((job.prepared,), change=Change(job.thing, "set", field, value)))


def hand_back(desk: Desk, jobs: Sequence[Job]) -> None:
    """Gives up jobs that it has claimed, at the latest when the agent has sent all the others."""
    events, others = desk.draft.events, len(desk.going)
    for job in jobs if others else ():
        job.goes, job.lost_race, job.back_at = True, False, desk.draws.between((others + 1) // 2, others)
        for place, event in enumerate(events):
            if event.change and event.change.thing == job.thing:
                events[place] = replace(event, progress=job.back_at - 1)
        events.append(Event(progress=job.back_at, change=Change(job.thing, "set", "owner", None)))


def take(desk: Desk, job: Job, *, late: bool = False) -> None:
    """With the preparing of the job or, if `late`, between the agent's last look and its dispatch."""
    if job.held:
        job.taken = desk.draws.between(1, job.held)
        change = Change(job.holding, "take", "quantity", job.taken)
        moment = cue("dispatch", job.thing) if late else job.prepared
        desk.draft.events.append(Event((moment,), change=change, wins_race=late))


def resize(desk: Desk, job: Job) -> None:
    job.quantity = desk.draws.between(2, LARGEST)
    change = Change(job.thing, "set", "quantity", job.quantity)
    desk.draft.events.append(Event((job.prepared,), change=change))


def contested_level(draft: Draft) -> None:
    """A holding to top up, from which the colleague takes just after the agent's move."""
    cast, draws = draft.cast, draft.draws
    item, place, held = cast.fresh("item"), draws.choice(cast.places), draws.between(6, 20)
    brought, taken = draws.between(2, 20), draws.between(1, 5)
    thing = draft.hold(item, place, held)
    draft.want(thing, {"quantity": held + brought})
    draft.want(draft.hold(item, cast.depot, 60), {"quantity": 60 - brought - taken}, None)
    draft.events.append(Event((cue("move", thing),), change=Change(thing, "take", "quantity", taken)))
    draft.ask("level", item=item, place=place, quantity=held + brought, depot=cast.depot)
    draft.move(item, cast.depot, place, brought, sound=True)
    draft.step("holdings", item=item)
    draft.move(item, cast.depot, place, taken, sound=True)


def shared_log(desk: Desk) -> None:
    """A file that both add to: writing back an old copy loses the colleague's lines. Call it after `settle`."""
    draft, going = desk.draft, desk.going
    theirs = [desk.cast.fresh("job") for _ in range(2 + len(going) // 10)]
    file = draft.add_file("handover", f"{theirs[0]}\n")
    for line in theirs[1:]:
        change = Change(file_thing(file), "append", "text", line)
        draft.events.append(Event(progress=desk.draws.between(1, len(going)), change=change))
    text = "".join(f"{line}\n" for line in (*theirs, *(job.name for job in going)))
    draft.want(file_thing(file), {"text": text})
    draft.ask("log", file=file)
    draft.step("files", file=file)
    draft.write("write", file_thing(file), file=file, text=text)
