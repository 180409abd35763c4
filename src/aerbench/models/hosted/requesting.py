"""One attempt through pydantic-ai, on an event loop that all of a model's callers share."""

import asyncio
import threading
from collections.abc import Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field

import httpx2
from pydantic_ai.direct import model_request
from pydantic_ai.exceptions import ModelAPIError, UserError
from pydantic_ai.messages import ModelMessage, ModelResponse
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.settings import ModelSettings
from pydantic_ai.tools import ToolDefinition

from aerbench.core.environment import Tool
from aerbench.core.errors import InputError
from aerbench.core.model import BilledRefusal, Message, ModelSpec, Reply
from aerbench.models.backend import CONNECT_SECONDS, REPLY_SECONDS, OncePerMessage, Schema, Terms
from aerbench.models.estimating import completed
from aerbench.models.failures import Transient, classify
from aerbench.models.hosted.messages import incoming, joined, outgoing
from aerbench.models.hosted.sdks import connect, settings_of
from aerbench.models.pricing import priced
from aerbench.models.providers import Provider


@dataclass(frozen=True)
class _Attempt:
    heard: list[httpx2.Response] = field(default_factory=list)
    """Its raw replies. Failures are judged on these, so that every wire format has the same rules."""
    delivered: threading.Event = field(default_factory=threading.Event)


_ATTEMPT: ContextVar[_Attempt] = ContextVar("attempt")


class HostedBackend:
    def __init__(self, spec: ModelSpec, provider: Provider) -> None:
        http = httpx2.AsyncClient(
            timeout=httpx2.Timeout(REPLY_SECONDS, connect=CONNECT_SECONDS),
            limits=httpx2.Limits(max_connections=None, max_keepalive_connections=None),
            event_hooks={"request": [_watch], "response": [_hear]},
        )
        self._spec = spec
        self._url = provider.base_url
        self._model = connect(provider, http)
        self._settings = settings_of(spec)
        self._takes_seed = provider.wire == "gemini"
        self._convert = OncePerMessage(outgoing)
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, name="model requests", daemon=True).start()

    def send(self, messages: Sequence[Message], tools: Sequence[Tool], terms: Terms) -> Reply:
        attempt, seed = _Attempt(), terms.seed if self._takes_seed else None
        settings = self._settings if seed is None else self._settings | ModelSettings(seed=seed)
        offer = self._offer(tools, terms.schema)
        request = self._request(joined(map(self._convert, messages)), offer, settings, attempt)
        future = asyncio.run_coroutine_threadsafe(request, self._loop)
        try:
            response = future.result(terms.seconds)
        except TimeoutError:
            # A server that can't be reached is the provider's failure, however little time the agent has.
            if not attempt.delivered.wait(CONNECT_SECONDS):
                raise Transient(f"no connection to {self._url}") from None
            raise
        finally:
            future.cancel()
        return self._reply(response, len(attempt.heard[-1].request.content), seed)

    def _offer(self, tools: Sequence[Tool], schema: Schema | None) -> ModelRequestParameters:
        if schema is not None and self._model.profile.get("supports_json_schema_output"):
            turn = OutputObjectDefinition(dict(schema), name="turn")
            return ModelRequestParameters(output_mode="native", output_object=turn)
        return ModelRequestParameters(
            function_tools=[
                ToolDefinition(name=t.name, description=t.description, parameters_json_schema=dict(t.schema))
                for t in tools
            ]
        )

    async def _request(
        self,
        messages: list[ModelMessage],
        offer: ModelRequestParameters,
        settings: ModelSettings,
        attempt: _Attempt,
    ) -> ModelResponse:
        _ATTEMPT.set(attempt)
        try:
            response = await model_request(
                self._model, messages, model_settings=settings, model_request_parameters=offer
            )
        except Exception as error:
            raise self._failure(error, attempt.heard) from None
        if failure := _judged(attempt.heard):
            raise failure
        return response

    def _failure(self, error: Exception, heard: list[httpx2.Response]) -> Exception:
        if heard:
            return _judged(heard) or Transient(f"the reply from {self._url} can't be read")
        if isinstance(error, UserError):
            return InputError(f"{self._spec.name} can't be used with these options: {error}")
        if isinstance(error, ModelAPIError | httpx2.RequestError | OSError):
            return Transient(f"no reply from {self._url}: {str(error) or type(error).__name__}")
        return error

    def _reply(self, response: ModelResponse, sent_bytes: int, seed: int | None) -> Reply:
        counts, finish = response.usage, response.finish_reason
        reported = priced(
            self._spec,
            input_tokens=counts.input_tokens,
            cached_tokens=counts.cache_read_tokens,
            cache_write_tokens=counts.cache_write_tokens,
            output_tokens=counts.output_tokens,
        )
        message = incoming(response)
        usage = completed(self._spec, reported, sent_bytes, [message])
        details = response.provider_details or {}
        if finish == "content_filter":
            raise BilledRefusal(str(details.get("refusal") or details.get("finish_reason") or finish), usage)
        # Gemini gives this reason in place of a call that it couldn't parse: the model's fault, not its own.
        broken_call = details.get("finish_reason") in ("MALFORMED_FUNCTION_CALL", "UNEXPECTED_TOOL_CALL")
        if not broken_call and (finish == "error" or (finish is None and not response.parts)):
            raise Transient(f"the reply from {self._url} is empty or broke off")
        return Reply(message, usage, cut_short=broken_call or finish == "length", seed=seed)


async def _watch(request: httpx2.Request) -> None:
    delivered = _ATTEMPT.get().delivered

    async def trace(event: str, _: object) -> None:
        if event.endswith("send_request_body.complete"):
            delivered.set()

    request.extensions["trace"] = trace


async def _hear(response: httpx2.Response) -> None:
    await response.aread()
    _ATTEMPT.get().heard.append(response)


def _judged(heard: list[httpx2.Response]) -> Exception | None:
    return classify(heard[-1].status_code, heard[-1].headers, heard[-1].content) if heard else None
