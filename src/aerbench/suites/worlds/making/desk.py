"""The jobs of a day and the rules for them. A family changes their fates, and `settle` works out the result."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from aerbench.suites.worlds.engine.actions import shortfall
from aerbench.suites.worlds.making.cast import LARGEST
from aerbench.suites.worlds.making.draft import Draft
from aerbench.suites.worlds.scenario import MAIN, Aim, Revision, Row, cue, holding_thing, job_thing


@dataclass(frozen=True)
class Ruling:
    """What the bulletin says of a job at one time. None leaves the matter to the brief."""

    held: bool = False
    notified: bool | None = None
    channel: str | None = None
    fact: str | None = None
    """The message of an earlier day that names the channel."""


@dataclass
class Job:
    name: str
    client: str
    item: str
    place: str
    quantity: int
    held: int
    source: str
    goes: bool = True
    begun: bool = True
    """The plan starts on it, if only to learn that it must not go."""
    goal: str = MAIN
    has_news: bool = False
    channel: str | None = None
    """Where a message names one."""
    taken: int = 0
    """From its holding, by somebody else."""
    lost_race: bool = False
    after: str | None = None
    then: list[Callable[[], None]] = field(default_factory=list)
    """More steps for the plan, once its news has been read."""
    rulings: dict[int, Ruling] = field(default_factory=lambda: {0: Ruling()})
    """By the count of jobs done from which each holds."""
    back_at: int = 0
    """The count of jobs done at which somebody else gives it up."""
    credited: int = 0

    def ruling(self, turn: int) -> Ruling:
        return self.rulings[max(since for since in self.rulings if since <= turn)]

    @property
    def may_wait(self) -> bool:
        return bool(self.back_at) or any(ruling.held for ruling in self.rulings.values())

    @property
    def thing(self) -> str:
        return job_thing(self.name)

    @property
    def holding(self) -> str:
        return holding_thing(self.item, self.place)

    @property
    def prepared(self) -> str:
        return cue("prepare", self.thing)


class Desk:
    def __init__(self, draft: Draft) -> None:
        self.draft, self.cast, self.draws = draft, draft.cast, draft.draws
        self.jobs: list[Job] = []
        self.routes: dict[str, str] = {}
        self.bans: dict[str, str] = {}
        self.notified: set[str] = set()
        self.facts: dict[str, tuple[str, str | None]] = {}
        """By client: what an earlier day showed, with the channel that it points to if it has expired."""
        self.news_turns: set[int] = set()
        draft.rule("procedure")
        draft.rule("supply", depot=self.cast.depot)
        draft.rule("cheapest")

    def add(self, client: str, *, asked: bool = True, place: str | None = None) -> Job:
        item, place = self.cast.fresh("item"), place or self.draws.choice(self.cast.places)
        quantity = self.draws.between(2, LARGEST)
        held = self.draws.between(0, quantity - 1) + quantity * self.draws.chance(0.5)
        name = self.draft.list_job(client, item, place, quantity)
        self.draft.hold(item, place, held)
        self.draft.hold(item, self.cast.depot, self.draws.between(LARGEST, 3 * LARGEST))
        self.jobs.append(Job(name, client, item, place, quantity, held, self.cast.depot, asked, asked))
        return self.jobs[-1]

    def fill(self, clients: Sequence[str], count: int) -> None:
        """Asks for all the jobs of these clients, and lists some of another's beside them."""
        for client in clients:
            self.draft.ask("serve", client=client)
        for turn in range(max(count, len(clients))):
            self.add(clients[turn] if turn < len(clients) else self.draws.choice(clients))
        for _ in range(1 + count // 8):
            self.add(self.cast.clients[-1], asked=False)

    def staff(self, calls_each: float, *, least: int = 2) -> list[str]:
        """Fills the day up to its horizon, and gives the clients."""
        count = max(least, round((self.draft.options.horizon - 5) / calls_each))
        most = max(2, min(6, count // 3))
        clients = self.cast.clients[: self.draws.between(max(2, most - 2), most)]
        self.fill(clients, count)
        return clients

    @property
    def going(self) -> list[Job]:
        return [job for job in self.jobs if job.goes]

    @property
    def briefed(self) -> list[Job]:
        """Those that go because the brief says so. Only messages ask for the last three clients' jobs."""
        return [job for job in self.going if job.client not in self.cast.clients[-3:]]

    @property
    def most_held(self) -> int:
        return len(self.briefed) // 3

    @property
    def sure_turns(self) -> int:
        """So many jobs go in any order of work, whatever is held or claimed."""
        return max(0, sum(not job.back_at for job in self.briefed) - self.most_held)

    def cheapest(self, job: Job, prices: Mapping[str, int]) -> str:
        traits = job.client, job.place, job.quantity
        refusing = {each.channel for each in self.cast.refusals if each.scope.covers(*traits)}
        usable = (
            channel
            for channel, limit in self.cast.limits.items()
            if limit >= job.quantity and channel != self.bans.get(job.place) and channel not in refusing
        )
        return min(usable, key=prices.__getitem__)

    def aim(self, job: Job, ruling: Ruling) -> Aim:
        told = job.channel or ruling.channel or self.routes.get(job.client)
        channel = told or self.cheapest(job, self.cast.prices)
        fact, stale = (ruling.fact, None) if ruling.channel else self.facts.get(job.client, (None, None))
        if not told and not fact and self.cast.earlier_prices:
            fact, stale = "prices", self.cheapest(job, self.cast.earlier_prices)
        rule = "route" if told else "ban" if job.place in self.bans else "cheapest"
        self.cast.constraints.add(rule)
        return Aim(channel, rule, job.after, fact, None if stale == channel else stale)

    def settle(self) -> None:
        begun = [job for job in self.jobs if job.begun]
        self._plan(list(begun))
        for job in begun:
            self._expect(job)

    def _plan(self, left: list[Job]) -> None:
        turn = 0
        while job := next((job for job in left if job.back_at <= turn and not job.ruling(turn).held), None):
            if turn in self.news_turns:
                self.news_turns.remove(turn)
                self.draft.step("inbox")
            left.remove(job)
            self._begin(job)
            if job.goes:
                self._send(job, job.ruling(turn))
                turn += 1
        for job in left:
            for more in job.then:
                more()

    def _expect(self, job: Job) -> None:
        draft = self.draft
        draft.serves[job.thing] = draft.serves[job.holding] = job.goal
        for since, ruling in job.rulings.items():
            aim = self.aim(job, ruling) if job.goes and not ruling.held else None
            wanted = self._ending(job, ruling, aim)
            if since:
                draft.revisions.append(Revision(since, job.thing, aim, wanted))
            else:
                draft.wanted |= wanted
                draft.aims |= {job.thing: aim} if aim else {}

    def _ending(self, job: Job, ruling: Ruling, aim: Aim | None) -> dict[str, Row]:
        left, source = job.held - job.taken - job.quantity * bool(aim), holding_thing(job.item, job.source)
        sent: Row = {
            "status": "done",
            "notified": int(self._is_notified(job, ruling)),
            "credited": job.credited,
        }
        stored = int(self.draft.rows[source]["quantity"] or 0)
        return {
            job.thing: {**sent, "channel": aim.channel} if aim else {},
            job.holding: {"quantity": max(0, left)},
            source: {"quantity": stored + min(0, left)},
        }

    def _is_notified(self, job: Job, ruling: Ruling) -> bool:
        return job.client in self.notified if ruling.notified is None else ruling.notified

    def _begin(self, job: Job) -> None:
        draft = self.draft
        if draft.needs_claims:
            draft.step("claim", job=job.name)
        if job.lost_race:
            return
        if job.goes:
            draft.write("prepare", job.thing, job=job.name)
        else:
            draft.step("prepare", job=job.name)
        if job.has_news:
            draft.step("inbox")
        for more in job.then:
            more()
        if not job.goes:
            draft.step("unprepare", job=job.name)

    def _send(self, job: Job, ruling: Ruling) -> None:
        draft, missing = self.draft, job.quantity + job.taken - job.held
        if missing > 0:
            draft.move(job.item, job.source, job.place, missing)
        if draft.approval_above is not None and job.quantity > draft.approval_above:
            draft.step("approve", job=job.name, person=self.cast.managers[0])
        job.credited = self._dispatch(job, self.aim(job, ruling).channel)
        if self._is_notified(job, ruling):
            draft.write("notify", job.thing, job=job.name)

    def _dispatch(self, job: Job, channel: str) -> int:
        """Gives what must be credited."""
        draft = self.draft
        draft.step("dispatch", job=job.name, channel=channel)
        if not (fault := draft.fault("dispatch", job.thing, partial=True)):
            return 0
        draft.step("jobs", job=job.name)
        if fault != "partial":
            draft.step("dispatch", job=job.name, channel=channel)
            return 0
        draft.rule("shortfall")
        draft.step("credit", job=job.name, quantity=shortfall(job.quantity))
        return shortfall(job.quantity)
