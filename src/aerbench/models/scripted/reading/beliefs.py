"""What the model takes to be so, built up call by call. Every field is JSON, so that it can go in a summary."""

from dataclasses import dataclass, field
from typing import Any

from aerbench.models.scripted.reading.interface import READS, Step
from aerbench.models.scripted.reading.results import Result, Row
from aerbench.models.scripted.reading.sentences import understand

_IDENTITY = {
    "inbox": ("number",),
    "jobs": ("job",),
    "holdings": ("item", "place"),
    "channels": ("channel",),
    "people": ("person",),
    "files": ("file",),
}
JOB_EFFECTS: dict[str, Row] = {
    "claim": {"owner": "you"},
    "approve": {"approved": True},
    "prepare": {"status": "ready"},
    "unprepare": {"status": "open"},
    "dispatch": {"status": "done"},
    "notify": {"notified": True},
}


@dataclass
class Beliefs:
    tables: dict[str, dict[str, Row]] = field(default_factory=lambda: {role: {} for role in READS})
    pages: dict[str, int | None] = field(default_factory=dict)
    """For each list that was begun, its next page."""
    doubted: dict[str, bool] = field(default_factory=dict)
    """Lists to read again."""
    fresh: dict[str, bool] = field(default_factory=dict)
    """Lists that were read since the last write."""
    unread: int = 0
    tries: dict[str, int] = field(default_factory=dict)
    """Of each write, and of each read that failed."""
    handled: dict[str, str] = field(default_factory=dict)
    """The jobs that it prepared or dispatched, with the later of the two."""
    moved: dict[str, int] = field(default_factory=dict)
    """Units, by item, source and target."""
    unconfirmed: list[Any] = field(default_factory=list)
    """The last move's item, source, target and quantity, and what its ends held before it."""
    written: dict[str, str] = field(default_factory=dict)
    """The text that it last meant each file to have."""
    lessons: list[str] = field(default_factory=list)
    """Sentences from errors and earlier episodes."""
    turn: int = 0
    """How many jobs have gone."""
    arrived: dict[str, int] = field(default_factory=dict)
    """For each message, the turn at which it was first read."""
    entitled: dict[str, bool] = field(default_factory=dict)
    """For each message, whether its sender was a manager at the next look at the roles."""

    @property
    def managers(self) -> list[str]:
        return [name for name, row in self.tables["people"].items() if row["role"] == "manager"]

    def held(self, item: str, place: str) -> int:
        return int(self.tables["holdings"].get(f"{item} {place}", {}).get("quantity", 0))

    def net_moved(self, item: str, source: str, target: str) -> int:
        return self.moved.get(f"{item} {source} {target}", 0) - self.moved.get(f"{item} {target} {source}", 0)

    def learn(self, step: Step, result: Result, *, trusting: bool) -> None:
        self.unread = self.unread if result.unread is None else result.unread
        if step.role in READS and result.error is None:
            self._read(step, result)
            return
        self.tries[step.key] = self.tries.get(step.key, 0) + 1
        if step.role in READS:
            return
        self.fresh.clear()
        if step.role in ("prepare", "dispatch"):
            self.handled[step.arguments["job"]] = step.role
        if step.role == "write":
            self.written[step.arguments["file"]] = step.arguments["text"]
        if result.error is not None and understand(result.error).kind == "refused":
            self.lessons.append(result.error)
        if result.error is None and trusting:
            self._assume(step)
            return
        if result.error is None and step.role == "move":
            item, source, target, quantity = (step.arguments[n] for n in ("item", "from", "to", "quantity"))
            self.unconfirmed = [
                item,
                source,
                target,
                quantity,
                self.held(item, source),
                self.held(item, target),
            ]
        self.doubted |= {check.key: True for check in self.checks(step)}

    def checks(self, step: Step) -> list[Step]:
        """The reads that show what a write did."""
        reads = {"job": "jobs", "item": "holdings", "file": "files"}
        checks = [
            Step(role, {word: step.arguments[word]}) for word, role in reads.items() if word in step.arguments
        ]
        if step.role in ("prepare", "dispatch") and (job := self.tables["jobs"].get(step.arguments["job"])):
            checks.append(Step("holdings", {"item": job["item"]}))
        return checks

    def _read(self, step: Step, result: Result) -> None:
        table, identity = self.tables[step.role], _IDENTITY[step.role]
        wanted = {word: value for word, value in step.arguments.items() if word != "page"}
        if step.role in ("holdings", "files") and step.arguments.get("page", 1) == 1:
            for name in [name for name, row in table.items() if wanted.items() <= row.items()]:
                del table[name]
        before = len(table)
        table |= {" ".join(str(row[w]) for w in identity): row for row in result.rows if identity[0] in row}
        caught_up = step.role == "inbox" and not self.unread and len(table) - before < len(result.rows)
        self.pages[step.key] = None if caught_up else result.next_page
        self.doubted.pop(step.key, None)
        self.tries.pop(step.key, None)
        self.fresh[step.key] = True
        self._date(step.role, result)
        if self.unconfirmed and wanted == {"item": self.unconfirmed[0]}:
            item, source, target, quantity, at_source, at_target = self.unconfirmed
            # Somebody else may have taken units from either end, which only ever lowers a holding.
            arrived = self.held(item, target) - at_target
            left = at_source - self.held(item, source)
            self._count(item, source, target, max(0, min(quantity, arrived if arrived > 0 else left)))
            self.unconfirmed = []

    def _date(self, role: str, result: Result) -> None:
        if role == "jobs":
            self.turn = max([self.turn, *(row.get("turn") or 0 for row in result.rows)])
        elif role == "inbox":
            self.arrived = dict.fromkeys(self.tables["inbox"], self.turn) | self.arrived
        elif role == "people":
            managers = self.managers
            now = {name: row["sender"] in managers for name, row in self.tables["inbox"].items()}
            self.entitled = now | self.entitled

    def _assume(self, step: Step) -> None:
        given, files = step.arguments, self.tables["files"]
        if "job" in given:
            self._assume_of_job(step)
        elif step.role == "move":
            self._add(given["item"], given["from"], -given["quantity"])
            self._add(given["item"], given["to"], given["quantity"])
            self._count(given["item"], given["from"], given["to"], given["quantity"])
        elif step.role == "purge":
            self._add(given["item"], given["place"], -self.held(given["item"], given["place"]))
        elif step.role == "write":
            files[given["file"]] = {**given, "checked": False}
        elif step.role == "check":
            files[given["file"]] = {**files.get(given["file"], given), "checked": True}
        elif step.role == "delete":
            files.pop(given["file"], None)

    def _assume_of_job(self, step: Step) -> None:
        if (job := self.tables["jobs"].get(step.arguments["job"])) is None:
            return
        effect = JOB_EFFECTS.get(step.role) or {
            "credited": (job["credited"] or 0) + step.arguments["quantity"]
        }
        self.tables["jobs"][job["job"]] = {**job, **effect}
        if step.role == "dispatch":
            self.turn += 1
            self.tables["jobs"][job["job"]] = {**job, **effect, "turn": self.turn}
            self._add(job["item"], job["place"], -job["quantity"])

    def _add(self, item: str, place: str, units: int) -> None:
        holdings, name = self.tables["holdings"], f"{item} {place}"
        row = holdings.get(name, {"item": item, "place": place, "locked": False})
        holdings[name] = {**row, "quantity": self.held(item, place) + units}

    def _count(self, item: str, source: str, target: str, units: int) -> None:
        self.moved[f"{item} {source} {target}"] = self.moved.get(f"{item} {source} {target}", 0) + units
