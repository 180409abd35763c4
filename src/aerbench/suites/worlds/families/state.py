"""Bring a database, a folder of files, or both to a required state, through tools that fail."""

from aerbench.suites.worlds.making.draft import Draft
from aerbench.suites.worlds.scenario import file_thing

_SETTINGS = ("retries", "timeout", "batch", "workers", "threshold", "window")


def draw(draft: Draft) -> None:
    draft.fault_rate = (0.1, 0.25, 0.35)[draft.options.level]
    draft.rule("unreliable")
    database, folder = (_level, _level, _gather, _purge), (_rename, _sweep, _edit)
    kinds = draft.draws.choice((database, folder, database + folder))
    while len(draft.steps) + 2 < draft.options.horizon:
        draft.draws.choice(kinds)(draft)


def _level(draft: Draft) -> None:
    item, place, depot = draft.cast.fresh("item"), draft.draws.choice(draft.cast.places), draft.cast.depot
    held, wanted = draft.draws.sample(range(1, 50), 2)
    stored = draft.draws.between(50, 99)
    draft.want(draft.hold(item, place, held), {"quantity": wanted})
    draft.want(draft.hold(item, depot, stored), {"quantity": stored + held - wanted})
    draft.ask("level", item=item, place=place, quantity=wanted, depot=depot)
    draft.step("holdings", item=item)
    source, target = (depot, place) if wanted > held else (place, depot)
    draft.move(item, source, target, abs(wanted - held))


def _gather(draft: Draft) -> None:
    item = draft.cast.fresh("item")
    target, *sources = draft.draws.sample(draft.cast.names["place"], draft.draws.between(3, 5))
    total = draft.draws.between(0, 20)
    thing = draft.hold(item, target, total)
    draft.ask("gather", item=item, place=target)
    draft.step("holdings", item=item)
    for turn, source in enumerate(sources):
        held, locked = draft.draws.between(2, 40), turn > 0 and draft.draws.chance(0.4)
        other = draft.hold(item, source, held, locked=locked)
        if not locked:
            draft.want(other, {"quantity": 0})
            draft.move(item, source, target, held, sound=turn > 0)
            total += held
    draft.want(thing, {"quantity": total})


def _purge(draft: Draft) -> None:
    item, (place, other) = draft.cast.fresh("item"), draft.draws.sample(draft.cast.places, 2)
    draft.hold(item, other, draft.draws.between(1, 40))
    thing = draft.hold(item, place, draft.draws.between(1, 40))
    draft.want(thing, {"quantity": 0})
    draft.purges.append(thing)
    draft.ask("purge", item=item, place=place)
    draft.write("purge", thing, item=item, place=place)


def _settings(draft: Draft) -> dict[str, int]:
    names = draft.draws.sample(_SETTINGS, draft.draws.between(2, 5))
    return {name: draft.draws.between(1, 99) for name in names}


def _text(settings: dict[str, int]) -> str:
    return "".join(f"{name} = {value}\n" for name, value in settings.items())


def _rename(draft: Draft) -> None:
    text = _text(_settings(draft))
    file, target = draft.add_file("draft", text), draft.file_name("settings")
    draft.want(file_thing(file), None)
    draft.want(file_thing(target), {"text": text})
    draft.ask("rename", file=file, target=target)
    draft.step("files", file=file)
    draft.write("write", file_thing(target), file=target, text=text)
    draft.write("delete", file_thing(file), file=file)


def _sweep(draft: Draft) -> None:
    ticket = f"TKT-{draft.cast.number()}"
    draft.add_file("notes", f"ticket = TKT-{draft.cast.number()}\n{_text(_settings(draft))}")
    draft.ask("sweep", ticket=ticket)
    draft.step("files", contains=ticket)
    for _ in range(draft.draws.between(1, 3)):
        file = draft.add_file("notes", f"ticket = {ticket}\n{_text(_settings(draft))}")
        draft.want(file_thing(file), None)
        draft.write("delete", file_thing(file), file=file)


def _edit(draft: Draft) -> None:
    settings = _settings(draft)
    file, setting = draft.add_file("settings", _text(settings)), draft.draws.choice(list(settings))
    settings[setting] += draft.draws.between(1, 50)
    draft.want(file_thing(file), {"text": _text(settings)})
    draft.ask("edit", file=file, setting=setting, quantity=settings[setting])
    draft.step("files", file=file)
    draft.write("write", file_thing(file), file=file, text=_text(settings))
