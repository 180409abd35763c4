"""Tells a wrong key or model from a refusal that the agent's own request provoked."""

from aerbench.core.errors import InputError
from aerbench.models.endpoint.account import Account
from aerbench.models.endpoint.untrusted import parse
from aerbench.models.endpoint.upstream import Whole, post
from aerbench.models.endpoint.wires import ANTHROPIC, CHAT, RESPONSES
from aerbench.models.endpoint.wires.contract import Wire
from aerbench.models.failures import Transient, classify
from aerbench.models.providers import Provider
from aerbench.models.retrying import Retrier

_OWN_WIRES: dict[str, Wire] = {"chat": CHAT, "gemini": CHAT, "responses": RESPONSES, "anthropic": ANTHROPIC}
_OUTPUT_TOKENS = 16
"""The least that Responses takes."""


def check_access(provider: Provider, retrier: Retrier, account: Account) -> None:
    """Makes a small call that holds nothing of the agent's. Raises InputError if that is refused as well."""
    wire = _OWN_WIRES[provider.wire]
    question = {"input" if wire is RESPONSES else "messages": [{"role": "user", "content": "Say OK."}]}
    body = wire.limited({"model": provider.model, **question}, _OUTPUT_TOKENS)

    def attempt() -> None:
        account.require_open()
        reply = post(provider, wire.route, body, {})
        if not isinstance(reply, Whole):
            reply.close()
            return
        failure = classify(reply.status, reply.headers, reply.text)
        if isinstance(failure, InputError | Transient):
            raise failure
        if failure is None:
            reading = wire.reading(body)
            reading.take_whole(parse(reply.text) or {})
            account.charge_check(wire, reading.counts)

    retrier.call(attempt, account.excuse)
