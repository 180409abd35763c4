"""What each writing tool would change. Nothing here changes it, so that a fault can come between."""

from collections.abc import Callable, Mapping
from typing import Any

from aerbench.suites.worlds.domain import Domain
from aerbench.suites.worlds.engine.store import Store
from aerbench.suites.worlds.engine.toolbox import Rejected
from aerbench.suites.worlds.scenario import AGENT, Day, Row, Value, file_thing, holding_thing, job_thing

Given = Mapping[str, Any]
Writes = dict[str, Row | None]
_MOST_FILES = 1000


def number(row: Row | None, field: str = "quantity") -> int:
    return int(row[field] or 0) if row else 0


def targets(role: str, given: Given) -> tuple[str, ...]:
    """The things that a call names. The first is the one that faults and events wait on."""
    if role == "move":
        return holding_thing(given["item"], given["to"]), holding_thing(given["item"], given["from"])
    if "job" in given:
        return (job_thing(given["job"]),)
    if "file" in given:
        return (file_thing(given["file"]),)
    return (holding_thing(given["item"], given["place"]),) if given.keys() >= {"item", "place"} else ()


class Actions:
    def __init__(self, domain: Domain, day: Day, store: Store) -> None:
        self._domain, self._day, self._store = domain, day, store
        self._places = {row["place"] for row in day.rows.values() if "place" in row}
        self.done = 0
        self.by_role: Mapping[str, Callable[[Given], Writes]] = {
            "move": self._move,
            "purge": self._purge,
            "claim": self._claim,
            "approve": self._approve,
            "prepare": self._prepare,
            "unprepare": lambda given: self._with(self._own(given, "ready"), status="open"),
            "dispatch": self._dispatch,
            "notify": lambda given: self._with(self._own(given, "done"), notified=1),
            "credit": self._credit,
            "write": self._write,
            "delete": self._delete,
            "check": self._check,
        }

    def partly(self, role: str, given: Given) -> Writes:
        if role == "move":
            return self._move({**given, "quantity": given["quantity"] // 2})
        if role == "write":
            lines = given["text"].splitlines(keepends=True)
            return self._write({**given, "text": "".join(lines[: len(lines) // 2])})
        return self._dispatch(given, short=True)

    def _move(self, given: Given) -> Writes:
        item, quantity = given["item"], given["quantity"]
        if given["from"] == given["to"]:
            raise Rejected("`from` and `to` are the same.")
        return self._adjusted(item, given["from"], -quantity) | self._adjusted(item, given["to"], quantity)

    def _purge(self, given: Given) -> Writes:
        held = number(self._store.get(holding_thing(given["item"], given["place"])))
        if not held:
            raise Rejected(f"{given['place']} holds no {given['item']}.")
        return self._adjusted(given["item"], given["place"], -held)

    def _adjusted(self, item: Value, place: Value, by: int) -> Writes:
        if place not in self._places:
            raise self._unknown("place", place)
        thing = holding_thing(item, place)
        row = self._store.get(thing) or {"item": item, "place": place, "quantity": 0, "locked": 0}
        if row["locked"]:
            raise Rejected(f"{item} at {place} is locked.", "denied")
        if number(row) + by < 0:
            raise Rejected(f"{place} holds only {number(row)} of {item}, and this needs {-by}.")
        return {thing: {**row, "quantity": number(row) + by}}

    def _claim(self, given: Given) -> Writes:
        job = self._job(given)
        if job["owner"] not in (None, AGENT):
            raise Rejected(f"{job['job']} is already claimed by {job['owner']}.")
        return self._with(job, owner=AGENT)

    def _approve(self, given: Given) -> Writes:
        job, person = self._own(given), self._store.get(f"people:{given['person']}")
        if not person:
            raise self._unknown("person", given["person"])
        if person["role"] != "manager":
            raise Rejected(f"{given['person']} is not a manager.", "denied")
        return self._with(job, approved=1)

    def _prepare(self, given: Given) -> Writes:
        job = self._own(given, "open")
        if self._day.needs_claims and job["owner"] is None:
            raise Rejected(f"{job['job']} must be claimed first.", "denied")
        return self._with(job, status="ready")

    def _dispatch(self, given: Given, *, short: bool = False) -> Writes:
        job, channel = self._own(given, "ready"), self._store.get(f"channels:{given['channel']}")
        quantity, threshold = number(job), self._day.approval_above
        if not channel:
            raise self._unknown("channel", given["channel"])
        if threshold is not None and quantity > threshold and not job["approved"]:
            raise Rejected(f"{job['job']} needs a manager's approval.", "denied")
        if quantity > number(channel, "limit"):
            raise Rejected(f"{given['channel']} takes at most {channel['limit']}, and this needs {quantity}.")
        missing = shortfall(quantity) if short else 0
        sent = self._with(job, status="done", channel=given["channel"], missing=missing, turn=self.done + 1)
        return sent | self._adjusted(job["item"], job["place"], -quantity)

    def _credit(self, given: Given) -> Writes:
        job = self._own(given, "done")
        return self._with(job, credited=number(job, "credited") + given["quantity"])

    def _write(self, given: Given) -> Writes:
        thing = file_thing(given["file"])
        if not self._store.get(thing) and self._store.things("files", {}, skip=_MOST_FILES - 1, most=1):
            raise Rejected(f"The folder takes at most {_MOST_FILES} files.")
        return {thing: {"file": given["file"], "checked": 0, "text": given["text"]}}

    def _delete(self, given: Given) -> Writes:
        return {file_thing(self._file(given)["file"]): None}

    def _check(self, given: Given) -> Writes:
        file = self._file(given)
        if len(str(file["text"]).split()) != 1:
            raise Rejected(f"{file['file']} is not one line of one word or number.")
        return {file_thing(file["file"]): {**file, "checked": 1}}

    def _file(self, given: Given) -> Row:
        if file := self._store.get(file_thing(given["file"])):
            return file
        raise self._unknown("file", given["file"])

    def _job(self, given: Given) -> Row:
        if job := self._store.get(job_thing(given["job"])):
            return job
        raise self._unknown("job", given["job"])

    def _own(self, given: Given, status: str | None = None) -> Row:
        job = self._job(given)
        if job["owner"] not in (None, AGENT):
            raise Rejected(f"{job['job']} is claimed by {job['owner']}.", "denied")
        if status and job["status"] != status:
            raise Rejected(f"{job['job']} is {job['status']}, and must be {status} for this.")
        return job

    def _with(self, job: Row, **fields: Value) -> Writes:
        return {job_thing(job["job"]): {**job, **fields}}

    def _unknown(self, kind: str, name: Value) -> Rejected:
        return Rejected(f"There is no {self._domain.word(kind)} {name}.")


def shortfall(quantity: int) -> int:
    """What goes missing when a job goes out only in part."""
    return (quantity + 2) // 3
