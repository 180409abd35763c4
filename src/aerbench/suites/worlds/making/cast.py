"""The names and standing facts that all the days of a task share."""

from collections import defaultdict
from dataclasses import dataclass

from aerbench.core.keys import Stream
from aerbench.suites.worlds.domain import Domain
from aerbench.suites.worlds.making.notices import Notice
from aerbench.suites.worlds.options import Options
from aerbench.suites.worlds.scenario import MAIN, Refusal

LARGEST = 30
"""No job has a larger quantity."""


@dataclass(frozen=True)
class Agreement:
    channel: str
    until: int


class Cast:
    def __init__(self, domain: Domain, options: Options, draws: Stream) -> None:
        self.domain, self.options, self.draws = domain, options, draws
        self.names: dict[str, list[str]] = defaultdict(list)
        self.depot, self.reserve, *self.places = self._take("place", draws.between(5, 6))
        self.clients = self._take("client", 12)
        self.channels = self._take("channel", 5)
        """The first two take any job, so that every rule can be kept."""
        *self.managers, self.former, self.colleague, self.bystander = self._take("person", 5)
        self.limits = {
            channel: 99 if place < 2 else draws.between(10, LARGEST - 2)
            for place, channel in enumerate(self.channels)
        }
        self.prices = self.drawn_prices()
        self.earlier_prices: dict[str, int] | None = None
        self.refusals: list[Refusal] = []
        self.sure_channels = self.channels[:2]
        """Those that take any job and refuse none."""
        self.notices: list[Notice] = []
        self.agreements: dict[str, Agreement] = {}
        self.goals = {MAIN}
        self.constraints = {"scope"}
        self._numbers: set[int] = set()

    def _take(self, kind: str, count: int) -> list[str]:
        self.names[kind] = self.draws.sample(self.domain.names[kind], count)
        return list(self.names[kind])

    def drawn_prices(self) -> dict[str, int]:
        """All different, and mostly higher where there is no limit, so that the limits matter."""
        prices = self.draws.sample(range(3, 13), 5)
        return {
            channel: 2 * price + 7 * (place < 2)
            for place, (channel, price) in enumerate(zip(self.channels, prices, strict=True))
        }

    def number(self) -> int:
        """Never the same twice."""
        while (number := self.draws.between(10_000, 99_999)) in self._numbers:
            pass
        self._numbers.add(number)
        return number

    def fresh(self, kind: str) -> str:
        self.names[kind].append(self._numbered(kind))
        return self.names[kind][-1]

    def spare_names(self, kind: str) -> list[str]:
        if kind in ("job", "item"):
            return [self._numbered(kind) for _ in self.names[kind]]
        return [name for name in self.domain.names[kind] if name not in self.names[kind]]

    def _numbered(self, kind: str) -> str:
        return f"{self.draws.choice(self.domain.names[kind])}-{self.number()}"
