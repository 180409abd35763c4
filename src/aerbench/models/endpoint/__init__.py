"""The metered endpoint, through which an outside agent's own SDK reaches the arm's model."""

import socket
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager

from aerbench.core.model import ModelSpec
from aerbench.core.session import Session
from aerbench.models.endpoint.verdict import Verdict
from aerbench.models.providers import names_of

__all__ = ["PORT", "Endpoint", "environment", "serving"]

PORT = 18437
_DUMMY_KEY = "aer-dummy-key"


class Endpoint:
    def __init__(self, close: Callable[[], None], verdict: Verdict) -> None:
        self._close = close
        self._verdict = verdict

    def raise_failure(self) -> None:
        """Ends the serving, with every call in the ledger, and raises what ended the episode, if anything did.

        That is BudgetSpent, ProviderError, InputError or whatever recording a call raised. ContentRefused,
        ContextOverflow and a broken stream count only as the last call's result, since an agent may recover.
        """
        self._close()
        self._verdict.raise_failure()


def environment(spec: ModelSpec) -> dict[str, str]:
    """The variables that point the providers' SDKs, and libraries built on them, at the endpoint."""
    provider, model = names_of(spec)
    address = f"http://127.0.0.1:{PORT}"
    return {
        "OPENAI_BASE_URL": f"{address}/v1",
        "OPENAI_API_BASE": f"{address}/v1",
        "OPENAI_API_KEY": _DUMMY_KEY,
        "ANTHROPIC_BASE_URL": address,
        "ANTHROPIC_API_BASE": address,
        "ANTHROPIC_API_KEY": _DUMMY_KEY,
        "AER_MODEL": model,
        "AER_SDK": "anthropic" if provider == "anthropic" else "openai",
    }


@contextmanager
def serving(
    listener: socket.socket, spec: ModelSpec, session: Session, stop: Callable[[], None]
) -> Iterator[Endpoint]:
    """Serves from other threads, and calls `stop` to end the agent. Afterwards every call is in the ledger."""
    from aerbench.models.endpoint.account import Account
    from aerbench.models.endpoint.relay import Relay
    from aerbench.models.endpoint.server import Server

    with ExitStack() as stack:
        verdict = stack.enter_context(closing(Verdict(stop)))
        account = stack.enter_context(closing(Account(spec, session, verdict.fail)))
        stack.enter_context(closing(Server(listener, Relay(spec, account, verdict).serve)))
        yield Endpoint(stack.close, verdict)
