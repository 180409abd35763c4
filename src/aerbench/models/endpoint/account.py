"""Admits calls against the episode's budget, and charges each exactly once."""

import math
import threading
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace

from aerbench.core.model import Message, ModelSpec, Usage
from aerbench.core.session import Session
from aerbench.models.endpoint.refusals import Refusal
from aerbench.models.endpoint.transcript import Transcript
from aerbench.models.endpoint.wires.contract import Counts, Reading, Wire
from aerbench.models.estimating import size_of, tokens_in
from aerbench.models.pricing import priced
from aerbench.models.providers import provider_of

LONGEST_REPLY = 128_000
"""In tokens: what a call without a limit of its own is taken to ask for."""
_GRACE_SECONDS = 2
"""At the end, how long a call that the agent left behind may take to bring its true count."""


@dataclass(eq=False)
class Call:
    wire: str
    messages: Sequence[Message]
    request_bytes: int
    asked: int
    """Output tokens; 0 for no limit."""
    allowed: int = 0
    seed: int | None = None
    reading: Reading | None = None
    """None while the provider has nothing to bill."""


class Account:
    def __init__(self, spec: ModelSpec, session: Session, fail: Callable[[BaseException], None]) -> None:
        """`fail` is told what recording a call raised."""
        self._spec = spec
        self._session = session
        self._fail = fail
        self._transcript = Transcript(provider_of(spec).redact)
        self._changed = threading.Condition()
        self._reserved: dict[Call, Usage] = {}
        self._closed = False

    def require_budget(self) -> None:
        with self._changed:
            self.require_open()
            self._session.require_budget()

    def require_open(self) -> None:
        if self._closed:
            raise Refusal("the episode is over.")

    def next_seed(self) -> int | None:
        return self._session.next_seed()

    def charge_check(self, wire: Wire, counts: Counts) -> None:
        """For the bench's own call, which a request of the agent's made necessary."""
        self._session.record_model_call(
            priced(self._spec, **asdict(counts)), {"wire": wire.name, "check": True}
        )

    def is_settled(self, call: Call) -> bool:
        return call not in self._reserved

    def admit(self, call: Call) -> None:
        """Calls run together only while their worst cases all fit, so that one at most can overshoot."""
        with self._changed:
            while True:
                self.require_budget()
                call.allowed = min(call.asked or LONGEST_REPLY, self._output_left())
                worst = priced(self._spec, input_tokens=call.request_bytes, output_tokens=call.allowed)
                if not self._reserved or self._fits([worst, *self._reserved.values()]):
                    self._reserved[call] = worst
                    return
                self._changed.wait()

    def settle(self, call: Call) -> None:
        with self._changed:
            if self._reserved.pop(call, None) is None:
                return
            self._changed.notify_all()
            try:
                if call.reading:
                    self._record(call, call.reading)
            except BaseException as error:
                self._fail(error)

    def excuse(self, seconds: float) -> None:
        with self._changed:
            if not self._closed:
                self._session.meter.excuse(seconds)

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()
            self._changed.wait_for(lambda: not self._reserved, _GRACE_SECONDS)
            for call in list(self._reserved):
                self.settle(call)

    def _output_left(self) -> int:
        left = self._session.meter.left("tokens")
        if math.isfinite(dollars := self._session.meter.left("cost")):
            thousand = priced(self._spec, input_tokens=0, output_tokens=1000).cost
            left = min(left, 1000 * dollars / thousand) if thousand else left
        return max(1, round(left))

    def _fits(self, usages: Sequence[Usage]) -> bool:
        tokens, cost = sum(usage.tokens for usage in usages), sum(usage.cost or 0 for usage in usages)
        return tokens <= self._session.meter.left("tokens") and cost <= self._session.meter.left("cost")

    def _record(self, call: Call, reading: Reading) -> None:
        reply, counts = reading.message(), reading.counts
        details = {"wire": call.wire, "seed": call.seed, **self._transcript.add(call.messages, reply)}
        if not (reading.complete and counts.input_tokens):
            counts, details["estimated"] = _estimate(counts, call, reply), True
        self._session.record_model_call(priced(self._spec, **asdict(counts)), details)


def _estimate(reported: Counts, call: Call, reply: Message) -> Counts:
    given = tokens_in(size_of([reply]))
    taken = reported.input_tokens or tokens_in(call.request_bytes)
    return replace(reported, input_tokens=taken, output_tokens=max(reported.output_tokens, given))
