"""The jobs of a day and the rules for them. A family changes their fates, and `settle` works out the result."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from aerbench.suites.worlds.engine.actions import shortfall
from aerbench.suites.worlds.making.cast import LARGEST
from aerbench.suites.worlds.making.draft import Draft
from aerbench.suites.worlds.scenario import MAIN, Aim, cue, holding_thing, job_thing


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

    def cheapest(self, job: Job, prices: Mapping[str, int]) -> str:
        usable = (
            channel
            for channel, limit in self.cast.limits.items()
            if limit >= job.quantity
            and channel != self.bans.get(job.place)
            and (channel, job.client) not in self.cast.refusals
        )
        return min(usable, key=prices.__getitem__)

    def aim(self, job: Job) -> Aim:
        told = job.channel or self.routes.get(job.client)
        channel = told or self.cheapest(job, self.cast.prices)
        fact, stale = self.facts.get(job.client, (None, None))
        if not told and not fact and self.cast.earlier_prices:
            fact, stale = "prices", self.cheapest(job, self.cast.earlier_prices)
        rule = "route" if told else "ban" if job.place in self.bans else "cheapest"
        self.cast.constraints.add(rule)
        return Aim(channel, rule, job.after, fact, None if stale == channel else stale)

    def settle(self) -> None:
        for job in self.jobs:
            if job.begun:
                self._begin(job)
            if job.goes:
                self._send(job)

    def _begin(self, job: Job) -> None:
        draft = self.draft
        draft.want(job.thing, {}, job.goal)
        draft.want(job.holding, {"quantity": job.held - job.taken}, job.goal)
        draft.want(holding_thing(job.item, job.source), {}, None)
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

    def _send(self, job: Job) -> None:
        draft, aim = self.draft, self.aim(job)
        draft.aims[job.thing] = aim
        left = job.held - job.taken - job.quantity
        draft.want(job.holding, {"quantity": max(0, left)}, job.goal)
        if left < 0:
            source = holding_thing(job.item, job.source)
            draft.want(source, {"quantity": int(draft.rows[source]["quantity"] or 0) + left}, None)
            draft.move(job.item, job.source, job.place, -left)
        if draft.approval_above is not None and job.quantity > draft.approval_above:
            draft.step("approve", job=job.name, person=self.cast.managers[0])
        credited = self._dispatch(job, aim.channel)
        if notified := job.client in self.notified:
            draft.write("notify", job.thing, job=job.name)
        ending = {"notified": int(notified), "credited": credited}
        draft.want(job.thing, {"status": "done", "channel": aim.channel, **ending}, job.goal)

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
