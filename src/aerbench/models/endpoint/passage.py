"""One admitted call, on its way to the provider and back."""

import time
from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import chain

from aerbench.core.errors import AerError, ContentRefused, ContextOverflow, ProviderError
from aerbench.models.endpoint.account import Account, Call
from aerbench.models.endpoint.server import Exchange
from aerbench.models.endpoint.untrusted import Json, mapping, parse
from aerbench.models.endpoint.upstream import ServerEvent, Stream, Whole, post
from aerbench.models.endpoint.wires.contract import Reading, Wire
from aerbench.models.providers import Provider
from aerbench.models.retrying import Retrier, Transient, classify

Report = Callable[[AerError | None], None]
_LAST_EVENTS = ("message_stop", "response.completed", "response.incomplete")


class Rejected(Exception):
    """A reply that another attempt wouldn't change."""

    def __init__(self, reply: Whole, error: AerError) -> None:
        super().__init__(str(error))
        self.reply = reply
        self.error = error


class Passage:
    def __init__(
        self,
        provider: Provider,
        retrier: Retrier,
        account: Account,
        wire: Wire,
        call: Call,
        exchange: Exchange,
        reading: Reading,
    ) -> None:
        self._provider = provider
        self._retrier = retrier
        self._account = account
        self._wire = wire
        self._call = call
        self._exchange = exchange
        self._reading = reading
        self._since = time.monotonic()

    def open(self, body: Json) -> None:
        """Retries until a reply begins. Raises Rejected, or ProviderError once the retries run out."""
        self._reply = self._retrier.call(lambda: self._attempt(body), self._account.excuse)

    def relay(self, report: Report) -> None:
        """The call is charged and reported before the agent sees its end, so that the next one finds it so."""
        if isinstance(self._reply, Whole):
            self._end(report, None)
            self._exchange.reply(200, self._reply.text.encode())
            return
        first, rest = self._reply
        with closing(rest):
            self._exchange.begin_stream()
            try:
                last, failure = self._follow(chain([first], rest))
            except Transient as broken:
                self._end(report, broken)
                return
            self._end(report, failure)
            if last:
                self._exchange.stream(last.text.encode())
            self._exchange.stream(b"")

    def _attempt(self, body: Json) -> Whole | tuple[ServerEvent, Stream]:
        self._account.require_open()
        self._call.reading, self._since = self._reading, time.monotonic()
        try:
            reply = post(self._provider, self._wire.route, body, self._exchange.fields())
            return self._checked(reply) if isinstance(reply, Whole) else (self._first(reply), reply)
        except BaseException:
            self._call.reading = None
            raise

    def _checked(self, reply: Whole) -> Whole:
        _raise_failure(reply)
        self._reading.take_whole(parse(reply.text) or {})
        if not self._reading.complete:
            raise Transient(f"HTTP {reply.status}, and not a reply in the {self._wire.name} format")
        return reply

    def _first(self, stream: Stream) -> ServerEvent:
        first = next((event for event in stream if event.data), None)
        if first is None or first.data == "[DONE]":
            stream.close()
            raise Transient("the stream was empty")
        if _error_in(parse(first.data) or {}):
            stream.close()
            _raise_failure(Whole(200, {}, first.data))
        return first

    def _follow(self, events: Iterator[ServerEvent]) -> tuple[ServerEvent | None, Exception | None]:
        """Passes on every event but the last, which it returns with the failure that it names."""
        for event in events:
            if self._account.is_settled(self._call):
                raise Transient("the episode ended first")
            data = parse(event.data) or {}
            shown = self._reading.take_event(data)
            if error := _error_in(data):
                return event, classify(200, {}, {"error": error})
            if event.data == "[DONE]" or data.get("type") in _LAST_EVENTS:
                return event, None
            if shown:
                self._exchange.stream(event.text.encode())
        if not self._reading.complete:
            raise Transient("it ended early")
        return None, None

    def _end(self, report: Report, failure: Exception | None) -> None:
        if self._account.is_settled(self._call):
            return
        if isinstance(failure, ContentRefused | ContextOverflow):
            report(failure)
        elif failure:
            self._account.excuse(time.monotonic() - self._since)
            report(ProviderError(f"the provider's stream broke ({failure})"))
        else:
            report(ContentRefused("the model, or its filter, refused") if self._reading.filtered else None)
        said = self._reading.message()
        if failure and not (self._reading.counts.input_tokens or said.text or said.calls or said.reasoning):
            self._call.reading = None
        self._account.settle(self._call)


def _raise_failure(reply: Whole) -> None:
    error = classify(reply.status, reply.headers, reply.text)
    if error:
        raise Rejected(reply, error) if isinstance(error, AerError) else error


def _error_in(event: Json) -> object:
    flat = event if event.get("type") == "error" else None
    return event.get("error") or mapping(event.get("response")).get("error") or flat
