"""What becomes of each request: which are served, in what form they go on, and whose fault a failure is."""

import json
from contextlib import suppress

from aerbench.core.errors import BudgetSpent, InputError, ProviderError
from aerbench.core.json_text import has_more_values, is_deeper
from aerbench.core.model import ModelSpec
from aerbench.models.endpoint.account import LONGEST_REPLY, Account, Call
from aerbench.models.endpoint.checking import check_access
from aerbench.models.endpoint.passage import Passage, Rejected
from aerbench.models.endpoint.refusals import Refusal
from aerbench.models.endpoint.server import Exchange
from aerbench.models.endpoint.untrusted import Json, parse
from aerbench.models.endpoint.upstream import Whole, post
from aerbench.models.endpoint.verdict import Verdict
from aerbench.models.endpoint.wires import ANTHROPIC, CHAT, RESPONSES, WIRES
from aerbench.models.endpoint.wires.contract import Wire, without
from aerbench.models.failures import may_refuse_seed
from aerbench.models.providers import provider_of
from aerbench.models.retrying import Transient, retrier_for

MAX_VALUES = 500_000
MAX_DEPTH = 100
_COUNT_TOKENS = "/messages/count_tokens"
_SPOKEN: dict[str, tuple[Wire, ...]] = {
    "openai": (CHAT, RESPONSES),
    "anthropic": (ANTHROPIC,),
    "google": (CHAT,),
}
_SPENT, _FAILED = 402, 424
"""Statuses that no SDK retries."""


class Relay:
    def __init__(self, spec: ModelSpec, account: Account, verdict: Verdict) -> None:
        self._spec = spec
        self._provider = provider_of(spec)
        self._retrier = retrier_for(spec)
        self._account = account
        self._verdict = verdict
        self._answered = False
        self._takes_seed = True

    def serve(self, exchange: Exchange) -> None:
        route = exchange.path.partition("?")[0].removeprefix("/v1")
        wire = ANTHROPIC if route == _COUNT_TOKENS else WIRES.get(route, CHAT)
        try:
            self._route(exchange, route, wire)
        except Refusal as refusal:
            _refuse(exchange, wire, refusal.status, str(refusal))
        except BudgetSpent as spent:
            self._verdict.fail(spent)
            _refuse(exchange, wire, _SPENT, str(spent))
        except Exception as error:
            self._verdict.fail(error)
            _refuse(exchange, wire, _FAILED, "the model can't be reached, so the episode is over.")
        self._verdict.enforce()

    def _route(self, exchange: Exchange, route: str, wire: Wire) -> None:
        if (exchange.command, route) == ("GET", "/models"):
            exchange.reply(200, json.dumps(_listing(self._provider.model)).encode())
            return
        if exchange.command != "POST" or route not in (*WIRES, _COUNT_TOKENS):
            raise self._wrong_route()
        data = exchange.body()
        if self._verdict.failure:
            spent = isinstance(self._verdict.failure, BudgetSpent)
            raise Refusal("the episode is over.", _SPENT if spent else _FAILED)
        self._account.require_budget()
        if wire not in _SPOKEN[self._provider.name]:
            raise self._wrong_route()
        body, call = _checked(wire, data)
        body["model"] = self._provider.model
        if route == _COUNT_TOKENS:
            self._count_tokens(exchange, body)
        else:
            self._ask(exchange, wire, body, call)

    def _ask(self, exchange: Exchange, wire: Wire, body: Json, call: Call) -> None:
        passage = Passage(
            self._provider, self._retrier, self._account, wire, call, exchange, wire.reading(body)
        )
        body = wire.decoding(body, self._spec)
        if self._spec.temperature is not None:
            body["temperature"] = self._spec.temperature
        call.asked = self._spec.max_output_tokens or call.asked
        self._account.admit(call)
        try:
            self._send_seeded(passage, wire, body, call)
            self._answered = True
            passage.relay(self._verdict.call_ended)
        except Rejected as rejected:
            self._pass_on(exchange, wire, rejected)
        finally:
            self._account.settle(call)

    def _send_seeded(self, passage: Passage, wire: Wire, body: Json, call: Call) -> None:
        """The agent's own seed is dropped, since a fixed one would make every trial the same."""
        body = without(body, "seed")
        call.seed = self._account.next_seed() if wire is CHAT and self._takes_seed else None
        if call.seed is None:
            self._send(passage, wire, body, call)
            return
        try:
            self._send(passage, wire, {**body, "seed": call.seed}, call)
        except Rejected as rejected:
            if not may_refuse_seed(rejected.reply.status, rejected.reply.text):
                raise
            call.seed = None
            self._send(passage, wire, body, call)
            self._takes_seed = False

    def _send(self, passage: Passage, wire: Wire, body: Json, call: Call) -> None:
        """A limit that the agent didn't ask for may be more than the model takes, and is then not needed."""
        if call.asked or call.allowed < LONGEST_REPLY:
            try:
                passage.open(wire.limited(body, call.allowed))
                return
            except Rejected as rejected:
                if call.asked or rejected.reply.status not in (400, 422):
                    raise
        passage.open(body)

    def _pass_on(self, exchange: Exchange, wire: Wire, rejected: Rejected) -> None:
        """The agent's own bad request is neither the provider's failure nor the user's."""
        reply, error = rejected.reply, rejected.error
        if isinstance(error, InputError):
            if reply.status == 402:
                raise error
            if not (self._answered and reply.status in (403, 404, 405)):
                check_access(self._provider, self._retrier, self._account)
                self._answered = True
            if reply.status in (404, 405) and wire is RESPONSES and self._provider.wire == "chat":
                raise self._wrong_route()
        if 300 <= reply.status < 400:
            raise InputError(f"the provider answers with a redirect ({reply.status}). Check --base-url.")
        self._verdict.call_ended(None if isinstance(error, InputError | ProviderError) else error)
        exchange.reply(max(reply.status, 400), reply.text.encode())

    def _count_tokens(self, exchange: Exchange, body: Json) -> None:
        """It is free, so it isn't charged, and no failure of it ends the episode."""
        with suppress(Transient):
            reply = post(self._provider, _COUNT_TOKENS, body, exchange.fields())
            if isinstance(reply, Whole) and reply.status not in (401, 403):
                exchange.reply(reply.status, reply.text.encode())
                return
        raise Refusal("the provider didn't count the tokens.", _FAILED)

    def _wrong_route(self) -> Refusal:
        spoken = (CHAT,) if self._provider.wire == "chat" else _SPOKEN[self._provider.name]
        routes = " or ".join(f"POST /v1{wire.route}" for wire in spoken)
        return Refusal(f"this route isn't served for {self._spec.name}. Use {routes}.", 404)


def _checked(wire: Wire, data: bytes) -> tuple[Json, Call]:
    if has_more_values(data, MAX_VALUES):
        raise Refusal(f"the request holds more than {MAX_VALUES:,} keys and values.", 413)
    body = parse(data)
    if body is None:
        raise Refusal("the request isn't a JSON object.")
    if is_deeper(body, MAX_DEPTH):
        raise Refusal("the request is nested too deeply.")
    wire.check(body)
    return body, Call(wire.name, wire.conversation(body), len(data), wire.output_limit(body))


def _listing(model: str) -> Json:
    """In both providers' shapes at once."""
    entry = {"id": model, "object": "model", "created": 0, "owned_by": "aerbench", "type": "model"}
    return {"object": "list", "data": [{**entry, "display_name": model}], "has_more": False}


def _refuse(exchange: Exchange, wire: Wire, status: int, message: str) -> None:
    exchange.reply(status, json.dumps(wire.error(status, f"aerbench: {message}")).encode())
