"""The model that episodes share."""

import math
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future

from aerbench.core.environment import Tool
from aerbench.core.errors import InputError
from aerbench.core.model import Excuse, Interrupted, Message, Model, ModelSpec, Reply, Usage
from aerbench.models.backend import REPLY_SECONDS, Backend, Terms
from aerbench.models.estimating import completed, size_of
from aerbench.models.pricing import check_price, has_price
from aerbench.models.providers import Provider, provider_of
from aerbench.models.retrying import Transient, retrier_for
from aerbench.models.schema_acting import SchemaActing
from aerbench.models.scripted.faults import faults_of, is_scripted

_OPEN: dict[tuple[ModelSpec, Provider], Model] = {}
_OPENING = threading.Lock()
_IMPORTING = threading.Lock()
"""Two threads that enter one cycle of imports at different places can see half-made modules."""


def open_model(spec: ModelSpec) -> Model:
    """Checks the spec and the key, and returns while the provider's SDK is still being imported."""
    if is_scripted(spec):
        from aerbench.models.scripted.model import ScriptedModel

        return ScriptedModel(spec, faults_of(spec))
    provider = provider_of(spec)
    _check(spec)
    with _OPENING:
        if (spec, provider) not in _OPEN:
            _OPEN[spec, provider] = _Client(spec, provider)
        return _OPEN[spec, provider]


class _Client:
    def __init__(self, spec: ModelSpec, provider: Provider) -> None:
        self._spec = spec
        self._retrier = retrier_for(spec)
        self._backend: Future[Backend] = Future()
        threading.Thread(target=self._load, args=(spec, provider), name="model import", daemon=True).start()

    def ask(
        self,
        messages: Sequence[Message],
        tools: Sequence[Tool],
        *,
        excuse: Excuse,
        seconds_left: Callable[[], float] = lambda: math.inf,
        seed: int | None = None,
    ) -> Reply:
        if not self._backend.done():
            since = time.monotonic()
            self._backend.result()
            excuse(time.monotonic() - since)
        backend = self._backend.result()

        def attempt() -> Reply:
            seconds = min(seconds_left(), REPLY_SECONDS)
            try:
                return backend.send(messages, tools, Terms(seconds, seed))
            except TimeoutError:
                if seconds == REPLY_SECONDS:
                    raise Transient(f"no reply in {REPLY_SECONDS} s") from None
                raise Interrupted(completed(self._spec, Usage(), size_of(messages))) from None

        return self._retrier.call(attempt, excuse)

    def _load(self, spec: ModelSpec, provider: Provider) -> None:
        try:
            with _IMPORTING:
                backend = _backend(spec, provider)
                has_price(spec)  # Loads the price list here, off every agent's clock.
            self._backend.set_result(SchemaActing(backend) if spec.acting == "schema" else backend)
        except Exception as error:
            self._backend.set_exception(error)


def _backend(spec: ModelSpec, provider: Provider) -> Backend:
    if provider.wire == "chat":
        from aerbench.models.chat import ChatBackend

        return ChatBackend(spec, provider)
    from aerbench.models.hosted import HostedBackend

    return HostedBackend(spec, provider)


def _check(spec: ModelSpec) -> None:
    if spec.acting not in ("tools", "schema"):
        raise InputError(f"unknown way of acting {spec.acting!r}. Choose from tools, schema.")
    if spec.reasoning not in (None, "low", "medium", "high"):
        raise InputError(f"unknown level of reasoning {spec.reasoning!r}. Choose from low, medium, high.")
    if spec.temperature is not None and not 0 <= spec.temperature <= 2:
        raise InputError(f"a temperature of {spec.temperature} isn't possible. Give a number from 0 to 2.")
    for words, tokens in (("an output limit", spec.max_output_tokens), ("a context", spec.context_tokens)):
        if tokens is not None and tokens < 1:
            raise InputError(f"{words} of {tokens} tokens isn't possible. Give a number above 0.")
    check_price(spec)
