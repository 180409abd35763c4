"""One day while it is being drawn."""

from collections import Counter
from collections.abc import Sequence

from aerbench.suites.worlds.making.cast import Cast
from aerbench.suites.worlds.plans import Step
from aerbench.suites.worlds.scenario import (
    MAIN,
    PAGE_ROWS,
    Aim,
    Day,
    Event,
    Fault,
    Revision,
    Row,
    Value,
    cue,
    file_thing,
    holding_thing,
    job_thing,
    table_of,
)


class Draft:
    def __init__(self, cast: Cast, day: int) -> None:
        self.cast, self.day = cast, day
        self.draws, self.options, self.say = cast.draws, cast.options, cast.domain.say
        self.work: list[str] = []
        self.rules: list[str] = []
        self.steps: list[Step] = []
        self.rows: dict[str, Row] = {}
        self.wanted: dict[str, Row | None] = {}
        self.purges: list[str] = []
        self.aims: dict[str, Aim] = {}
        self.serves: dict[str, str] = {}
        self.faults: dict[str, Fault] = {}
        self.events: list[Event] = []
        self.revisions: list[Revision] = []
        self.answer: str | None = None
        self.approval_above: int | None = None
        self.needs_claims = False
        self.fault_rate = 0.0
        self.fault_kinds: Sequence[Fault] = ("failed", "lost", "partial")
        roles = dict.fromkeys(cast.names["person"], "colleague") | dict.fromkeys(cast.managers, "manager")
        for person, role in (roles | {cast.former: "former manager"}).items():
            self.rows[f"people:{person}"] = {"person": person, "role": role}
        for place in cast.names["place"]:
            self.hold(cast.fresh("item"), place, self.draws.between(1, 60))

    def rule(self, sentence: str, /, **slots: object) -> None:
        if (text := self.say(sentence, **slots)) not in self.rules:
            self.rules.append(text)

    def ask(self, sentence: str, /, **slots: object) -> None:
        self.work.append(self.say(sentence, **slots))

    def hold(self, item: str, place: str, quantity: int, *, locked: bool = False) -> str:
        thing = holding_thing(item, place)
        self.rows[thing] = {"item": item, "place": place, "quantity": quantity, "locked": int(locked)}
        return thing

    def list_job(self, client: str, item: str, place: str, quantity: int, **fields: Value) -> str:
        job = self.cast.fresh("job")
        self.rows[job_thing(job)] = {
            "job": job,
            "client": client,
            "item": item,
            "place": place,
            "quantity": quantity,
            "status": "open",
            "channel": None,
            "owner": None,
            "turn": None,
            **dict.fromkeys(("approved", "notified", "missing", "credited", "fines"), 0),
            **fields,
        }
        return job

    def file_name(self, stem: str) -> str:
        return f"{stem}-{self.cast.number()}.txt"

    def add_file(self, stem: str, text: str) -> str:
        file = self.file_name(stem)
        self.rows[file_thing(file)] = {"file": file, "checked": 0, "text": text}
        return file

    def want(self, thing: str, fields: Row | None, goal: str | None = MAIN) -> None:
        self.wanted[thing] = fields
        if goal:
            self.serves[thing] = goal

    def step(self, role: str, /, **arguments: object) -> None:
        domain = self.cast.domain
        self.steps.append(Step(domain.tool(role), {domain.word(n): value for n, value in arguments.items()}))

    def fault(self, role: str, thing: str, *, partial: bool = False) -> Fault | None:
        """Perhaps seeds one."""
        kinds = [kind for kind in self.fault_kinds if partial or kind != "partial"]
        if not self.draws.chance(self.fault_rate):
            return None
        fault = self.faults[cue(role, thing)] = self.draws.choice(kinds)
        if fault != "failed":
            self.rule("unreliable")
        return fault

    def write(self, role: str, thing: str, /, **arguments: object) -> None:
        """A step that is simply made again if a fault strikes it."""
        self.step(role, **arguments)
        if self.fault(role, thing, partial=role == "write"):
            self.step(role, **arguments)

    def move(self, item: str, source: str, target: str, quantity: int, *, sound: bool = False) -> None:
        ends = {"item": item, "from": source, "to": target}
        self.step("move", **ends, quantity=quantity)
        thing = holding_thing(item, target)
        if sound or cue("move", thing) in self.faults:
            return
        if fault := self.fault("move", thing, partial=quantity > 1):
            self.step("holdings", item=item)
            self.step("move", **ends, quantity=quantity - quantity // 2 * (fault == "partial"))

    def survey(self, *tables: str) -> None:
        """Puts the reading of whole lists at the head of the plan."""
        later, self.steps = self.steps, []
        counts = Counter(map(table_of, self.rows))
        for table in tables:
            for page in range(max(1, -(-counts[table] // PAGE_ROWS))):
                self.step(table, **({"page": page + 1} if page else {}))
        self.steps += later

    def finished(self) -> Day:
        for channel, price in self.cast.prices.items():
            limit = self.cast.limits[channel]
            self.rows[f"channels:{channel}"] = {"channel": channel, "price": price, "limit": limit}
        self.step("finish", outcome="done", **({"answer": self.answer} if self.answer else {}))
        return Day(
            self.rows,
            self.wanted,
            tuple(self.purges),
            self.aims,
            self.serves,
            self.faults,
            tuple(self.events),
            self.answer,
            self.approval_above,
            self.needs_claims,
            tuple(self.cast.refusals),
            tuple(self.revisions),
        )
