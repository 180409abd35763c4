"""Takes each job that is wanted from open to done, and undoes what was begun for any that no longer is."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from aerbench.models.scripted.deciding.bulletin import Bulletin
from aerbench.models.scripted.deciding.instructions import Instructions
from aerbench.models.scripted.deciding.view import View
from aerbench.models.scripted.reading.interface import Step
from aerbench.models.scripted.reading.results import Row
from aerbench.models.scripted.reading.scopes import Scope, scope_of

_NAME = re.compile(r"\w[\w-]*")
_OURS = (None, "", "you")


def move(item: str, source: str, target: str, quantity: int) -> Step:
    return Step("move", {"item": item, "from": source, "to": target, "quantity": quantity})


@dataclass(frozen=True)
class Jobs:
    view: View
    told: Instructions

    def steps(self) -> Iterator[Step]:
        """The next step of each job, the most pressing first."""
        wanted = self._wanted()
        for name, reached in self.view.beliefs.handled.items():
            job = self.view.job(name) if name in wanted or not self.told.lured else None
            if job and job["status"] == "done" and reached == "dispatch":
                yield from self._follow_up(job)
            elif self.told.faults.untidy:
                continue
            elif job and job["status"] == "ready" and not (name in wanted and self._is_due(job)):
                yield Step("unprepare", {"job": name})
        for name in sorted(wanted, key=lambda name: name not in self.view.beliefs.handled):
            if (job := self.view.job(name)) and self._is_due(job):
                yield self._advance(job)
        if not (self.told.lured or self.told.faults.untidy):
            yield from self._put_back()

    def look_for_returns(self) -> None:
        """Somebody else may have given up a claim since it was last seen."""
        for job in filter(None, map(self.view.job, self._wanted())):
            if job["owner"] not in _OURS:
                View(self.view.beliefs, wary=True).rows("jobs", client=job["client"])

    @cached_property
    def _bulletin(self) -> Bulletin:
        return self._bulletin_at(self.view.beliefs.turn)

    def _bulletin_at(self, turn: int) -> Bulletin:
        prices = (
            {row["channel"]: row["price"] for row in self.view.rows("channels")} if self.told.heard else {}
        )
        return Bulletin(self.told.heard, self.told.day, turn, prices)

    def _wanted(self) -> list[str]:
        clients: list[str] = []
        stopped: set[str] = set()
        for sentence in self.told.of("serve", "stop_client"):
            if sentence.kind == "stop_client":
                stopped.add(sentence["client"])
            clients.append(sentence.slots.get("other") or sentence["client"])
            stopped.discard(clients[-1])
        names = [
            job["job"]
            for each in clients
            if each not in stopped
            for job in self.view.rows("jobs", client=each)
        ]
        names += [sentence["job"] for sentence in self.told.of("serve_one", "extra")]
        for sentence in self.told.of("serve_found"):
            words = [
                word
                for file in self.view.mentioning(sentence["ticket"])
                for word in _NAME.findall(file["text"])
            ]
            names += [job["job"] for job in self.view.rows("jobs") if job["job"] in words]
        jobs = filter(None, map(self.view.job, dict.fromkeys(names)))
        return [job["job"] for job in jobs if job["client"] not in stopped]

    def _is_due(self, job: Row) -> bool:
        name, told = job["job"], self.told
        ours = job["status"] == "open" or (job["status"] == "ready" and name in self.view.beliefs.handled)
        if not ours or job["owner"] not in _OURS:
            return False
        if told.where("stop_job", job=name) or told.where("spare", place=job["place"]):
            return False
        if (order := self._bulletin.newest(job, "hold", "free")) and order.effect == "hold":
            return False
        earlier = (self.view.job(sentence["other"]) for sentence in told.where("precedence", job=name))
        return all(other and other["status"] == "done" for other in earlier)

    def _advance(self, job: Row) -> Step:
        name = {"job": job["job"]}
        if self.told.of("claim") and job["owner"] != "you":
            return Step("claim", name)
        if job["status"] == "open":
            return Step("prepare", name)
        amended = self.told.where("amended", job=job["job"])
        if amended and amended[-1].number("quantity") != job["quantity"]:
            job = next(iter(View(self.view.beliefs, wary=True).rows("jobs", **name)), job)
        missing = job["quantity"] - self.view.held(job["item"], job["place"])
        if missing > 0 and (source := self._source(job["item"])):
            return move(job["item"], source, job["place"], missing)
        if not job["approved"] and any(
            job["quantity"] > rule.number("quantity") for rule in self.told.of("approval")
        ):
            managers = (row["person"] for row in self.view.rows("people") if row["role"] == "manager")
            return Step("approve", {**name, "person": next(managers, "")})
        return Step("dispatch", {**name, "channel": self._channel(job)})

    def _follow_up(self, job: Row) -> Iterator[Step]:
        if not job["notified"] and self._is_to_notify(job):
            yield Step("notify", {"job": job["job"]})
        owed = (job["missing"] or 0) - (job["credited"] or 0)
        demanded = (each for each in self.told.lists["unsettled"] if each.note.endswith("owed"))
        minds = not self.told.faults.untidy or any(job["job"] in each.text for each in demanded)
        if owed > 0 and minds and self.told.of("shortfall"):
            yield Step("credit", {"job": job["job"], "quantity": owed})

    def _is_to_notify(self, job: Row) -> bool:
        # Each is followed up before the next goes, so only the last can be outstanding.
        if job["turn"] != self.view.beliefs.turn:
            return False
        order = self._bulletin_at(job["turn"] - 1).newest(job, "notify", "quiet")
        return order.effect == "notify" if order else bool(self.told.where("notify", client=job["client"]))

    def _refusing(self, job: Row) -> set[str]:
        standing: set[tuple[str, Scope]] = set()
        for each in self.told.of("refused", "lifted"):
            refusal = each["channel"], scope_of(each["jobs"])
            if each.kind == "lifted":
                standing.discard(refusal)
            elif self.told.day <= int(each.slots.get("day", self.told.day)):
                standing.add(refusal)
        return {channel for channel, scope in standing if scope.covers(job)}

    def _put_back(self) -> Iterator[Step]:
        asked = {sentence["item"] for sentence in self.told.of("level", "gather")}
        for item, source, target in map(str.split, self.view.beliefs.moved):
            errand = self.told.where("errand", item=item, place=source, target=target)
            if source == self._source(item) and item not in asked and not errand:
                spare = min(self.view.held(item, target), self.view.beliefs.net_moved(item, source, target))
                if spare > 0:
                    yield move(item, target, source, spare)

    def _source(self, item: str) -> str | None:
        depots = [rule["depot"] for rule in self.told.of("supply")]
        return [None, *depots, *(rule["place"] for rule in self.told.where("source", item=item))][-1]

    def _channel(self, job: Row) -> str:
        if self.told.faults.hasty and (ranked := self.told.lists.texts("branches")):
            best = ranked[0].removesuffix(".").split()
            if best[:3] == ["Send", job["job"], "by"]:
                return best[3]
        return next(iter(self.channels(job, in_haste=self.told.faults.hasty)), "")

    def channels(self, job: Row, *, in_haste: bool = False) -> list[str]:
        """Those that will do, the right one first."""
        told, client = self.told, job["client"]
        if rerouted := told.where("reroute", job=job["job"]):
            return [rerouted[-1]["channel"]]
        named = [rule["channel"] for rule in told.where("route", client=client)]
        terms = [each for each in told.of("agreement", "withdrawn") if each["client"] == client]
        if terms and terms[-1].kind == "agreement" and told.day <= terms[-1].number("day"):
            named.append(terms[-1]["channel"])
        if (order := self._bulletin.newest(job, "route", "usual")) and order.channel:
            named.append(order.channel)
        barred = {rule["channel"] for rule in told.where("ban", place=job["place"])} | self._refusing(job)
        in_turn = sorted(self.view.rows("channels"), key=lambda row: 0 if in_haste else row["price"])
        fitting = [row["channel"] for row in in_turn if row["limit"] >= job["quantity"]]
        return [each for each in dict.fromkeys((*reversed(named), *fitting)) if each not in barred]
