"""Questions, each about rows of its own that no work changes."""

from aerbench.suites.worlds.making.cast import LARGEST
from aerbench.suites.worlds.making.draft import Draft


def question(draft: Draft, client: str | None, size: int) -> tuple[str, str]:
    """Its words and its answer. With no client to spare, it is about holdings."""
    if client and draft.draws.chance(0.6):
        return _about_jobs(draft, client, size)
    item, places = draft.cast.fresh("item"), draft.cast.names["place"]
    places = draft.draws.sample(places, draft.draws.between(3, len(places)))
    held = dict(zip(draft.draws.sample(range(5, 200), len(places)), places, strict=True))
    for quantity, place in held.items():
        draft.hold(item, place, quantity)
    draft.step("holdings", item=item)
    if draft.draws.chance(0.3):
        return draft.say("fullest", item=item), held[max(held)]
    return draft.say("total_held", item=item), str(sum(held))


def _about_jobs(draft: Draft, client: str, size: int) -> tuple[str, str]:
    cast, draws = draft.cast, draft.draws
    largest, *quantities = sorted(draws.sample(range(1, LARGEST + 1), min(size, 20) + 2), reverse=True)
    done = {"status": "done", "channel": cast.channels[0]}
    draft.list_job(client, cast.fresh("item"), draws.choice(cast.places), largest, **done)
    jobs = [
        draft.list_job(client, cast.fresh("item"), draws.choice(cast.places), each) for each in quantities
    ]
    draft.step("jobs", client=client)
    if draws.chance(0.4):
        return draft.say("largest", client=client), jobs[0]
    return draft.say("total_ordered", client=client), str(sum(quantities))
