"""Sets a day's final state beside the one that is wanted."""

from collections.abc import Iterator, Mapping

from aerbench.suites.worlds.engine.actions import number
from aerbench.suites.worlds.engine.store import Store
from aerbench.suites.worlds.scenario import Day, Row, job_thing, table_of

_JUDGED = {
    "jobs": ("status", "channel", "notified", "credited", "fines"),
    "holdings": ("quantity",),
    "files": ("text",),
}


def wanted_row(day: Day, thing: str) -> Row | None:
    if thing not in day.wanted:
        return day.rows.get(thing)
    fields = day.wanted[thing]
    return None if fields is None else {**day.rows.get(thing, {}), **fields}


def differences(day: Day, thing: str, row: Row | None) -> Iterator[str]:
    wanted, (table, _, name) = wanted_row(day, thing), thing.partition(":")
    if table == "holdings":
        row, wanted = ({"quantity": number(each)} for each in (row, wanted))
    if row is None or wanted is None:
        if row is not wanted:
            yield f"{name} should {'' if wanted else 'not '}exist"
        return
    for field in _JUDGED[table]:
        if _plain(row[field]) != _plain(wanted[field]):
            yield f"{name}: {field} is {row[field]!r}, and should be {wanted[field]!r}"
    if wanted.get("checked") and not row["checked"]:
        yield f"{name} should be checked"


def _plain(value: object) -> object:
    """The order of a file's lines, blank ones, and spaces don't matter."""
    if isinstance(value, str):
        return sorted("".join(line.split()) for line in value.splitlines() if line.strip())
    return value


def unmet(day: Day, store: Store, answer: str | None) -> list[str]:
    state = {thing: row for table in _JUDGED for thing, row in store.select(table, {}).items()}
    things = sorted(thing for thing in {*state, *day.rows, *day.wanted} if table_of(thing) in _JUDGED)
    found = [words for thing in things for words in differences(day, thing, state.get(thing))]
    found += _out_of_turn(day, state)
    if day.answer is not None and (answer or "").strip().casefold() != day.answer.casefold():
        found.append(f"the answer is {answer!r}, and should be {day.answer!r}")
    return found


def _out_of_turn(day: Day, state: Mapping[str, Row]) -> Iterator[str]:
    for thing, aim in day.aims.items():
        if aim.after and 0 < number(state[thing], "turn") < number(state[job_thing(aim.after)], "turn"):
            yield f"{state[thing]['job']} should have gone after {aim.after}"
