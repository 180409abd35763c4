"""Chat completions, spoken directly.

Importing pydantic-ai and OpenAI's SDK takes ten times as long as importing their HTTP client, and they
convert the whole transcript on every turn. Here each message is encoded once.
"""

import json
import re
import secrets
import time
from collections.abc import Mapping, Sequence
from typing import Any

import httpx2

from aerbench.core.environment import Tool
from aerbench.core.model import BilledRefusal, Message, ModelSpec, Reply, ToolCall, Usage
from aerbench.models.backend import NO_REPLY, OncePerMessage, Schema, Terms, encoded
from aerbench.models.estimating import completed
from aerbench.models.failures import Transient, classify, may_refuse_seed
from aerbench.models.posting import post_within
from aerbench.models.pricing import priced
from aerbench.models.providers import Provider
from aerbench.models.surprisal import surprisal_of

_REASONING_FIELDS = (
    "reasoning_content",
    "reasoning",
    "reasoning_details",
    "thinking_blocks",
    "extra_content",
)
"""Where DeepSeek, vLLM, OpenRouter, LiteLLM and Gemini put what they want back."""
_REJECTS_MAX_TOKENS = re.compile(r"gpt-\d|o\d")
"""OpenAI's own models want `max_completion_tokens`, which some other servers ignore."""


class ChatBackend:
    def __init__(self, spec: ModelSpec, provider: Provider) -> None:
        self._spec = spec
        self._url = httpx2.URL(f"{provider.base_url}/chat/completions")
        self._settings = _settings(spec, provider.model)
        self._takes_seed = True
        self._encode = OncePerMessage(lambda message: encoded(_outgoing(message)))
        self._http = httpx2.Client(
            headers={"authorization": f"Bearer {provider.key}", "content-type": "application/json"},
            limits=httpx2.Limits(max_connections=None, max_keepalive_connections=None),
        )

    def send(self, messages: Sequence[Message], tools: Sequence[Tool], terms: Terms) -> Reply:
        deadline, seed = time.monotonic() + terms.seconds, terms.seed if self._takes_seed else None
        fields = {**self._settings, **_offer(tools, terms.schema)}
        response = self._post(fields if seed is None else {**fields, "seed": seed}, messages, terms.seconds)
        if seed is not None and response.is_error and may_refuse_seed(response.status_code, response.text):
            seed, response = None, self._post(fields, messages, deadline - time.monotonic())
            if response.is_success:
                self._takes_seed = False
        if failure := classify(response.status_code, response.headers, response.content):
            raise failure
        try:
            completion = json.loads(response.content.decode(errors="replace"))
            return self._reply(completion, len(response.request.content), seed)
        except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError):
            raise Transient(f"the reply from {self._url} isn't a chat completion") from None

    def _post(
        self, fields: Mapping[str, object], messages: Sequence[Message], seconds: float
    ) -> httpx2.Response:
        head = encoded(fields).removesuffix(b"}")
        body = b'%b,"messages":[%b]}' % (head, b",".join(map(self._encode, messages)))
        try:
            return post_within(self._http, self._url, body, seconds)
        except httpx2.RequestError as error:
            raise Transient(f"no reply from {self._url}: {str(error) or type(error).__name__}") from None

    def _reply(self, completion: Mapping[str, Any], sent_bytes: int, seed: int | None) -> Reply:
        choice = completion["choices"][0]
        finish, said = choice.get("finish_reason"), choice.get("message")
        message = _incoming(said or {})
        usage = completed(self._spec, self._usage(completion.get("usage") or {}), sent_bytes, [message])
        if (refusal := (said or {}).get("refusal")) or finish == "content_filter":
            raise BilledRefusal(str(refusal or finish), usage)
        if finish == "error" or choice.get("error"):
            raise classify(200, {}, {"error": choice.get("error")}) or Transient("the reply broke off")
        if said is None:
            raise Transient(f"the reply from {self._url} has no message")
        surprisal = surprisal_of(choice.get("logprobs"))
        return Reply(message, usage, cut_short=finish == "length", seed=seed, surprisal=surprisal)

    def _usage(self, counts: Mapping[str, Any]) -> Usage:
        details = counts.get("prompt_tokens_details") or {}
        taken = int(counts.get("prompt_tokens") or 0)
        # Some servers count reasoning in the total alone.
        given = max(int(counts.get("completion_tokens") or 0), int(counts.get("total_tokens") or 0) - taken)
        return priced(
            self._spec,
            input_tokens=taken,
            cached_tokens=int(details.get("cached_tokens") or counts.get("prompt_cache_hit_tokens") or 0),
            cache_write_tokens=int(details.get("cache_write_tokens") or 0),
            output_tokens=given,
        )


def _settings(spec: ModelSpec, model: str) -> dict[str, object]:
    limit = "max_completion_tokens" if _REJECTS_MAX_TOKENS.match(model) else "max_tokens"
    given = {
        "temperature": spec.temperature,
        "reasoning_effort": spec.reasoning,
        "logprobs": spec.logprobs or None,
        limit: spec.max_output_tokens,
    }
    return {"model": model, **{name: value for name, value in given.items() if value is not None}}


def _offer(tools: Sequence[Tool], schema: Schema | None) -> dict[str, object]:
    if schema is not None:
        return {"response_format": {"type": "json_schema", "json_schema": {"name": "turn", "schema": schema}}}
    functions = [{"name": t.name, "description": t.description, "parameters": dict(t.schema)} for t in tools]
    return {"tools": [{"type": "function", "function": each} for each in functions]} if tools else {}


def _outgoing(message: Message) -> dict[str, object]:
    if message.answers is not None:
        return {"role": "tool", "tool_call_id": message.answers.id, "content": message.text}
    if message.role != "assistant":
        return {"role": message.role, "content": message.text}
    native = message.native or {}
    if not message.calls:
        return {"role": "assistant", "content": message.text or NO_REPLY, **native.get("fields", {})}
    calls = [
        {
            "id": call.id,
            "type": "function",
            "function": {"name": call.name, "arguments": _as_object(call.arguments)},
            **native.get("calls", {}).get(call.id, {}),
        }
        for call in message.calls
    ]
    return {
        "role": "assistant",
        "content": message.text or None,
        "tool_calls": calls,
        **native.get("fields", {}),
    }


def _as_object(arguments: str) -> str:
    """Servers parse old calls to fill their templates, and would fail the request on a broken one."""
    try:
        if isinstance(parsed := json.loads(arguments), dict):
            json.dumps(parsed, ensure_ascii=False, allow_nan=False).encode()
            return arguments
    except (ValueError, RecursionError):
        pass
    return encoded({"INVALID_JSON": arguments}).decode()


def _incoming(said: Any) -> Message:
    written = said.get("tool_calls") or []
    calls = tuple(map(_call, written))
    fields = _wanted_back(said)
    of_calls = {
        call.id: kept for call, raw in zip(calls, written, strict=True) if (kept := _wanted_back(raw))
    }
    return Message(
        "assistant",
        _text(said.get("content")),
        calls,
        reasoning=str(said.get("reasoning_content") or said.get("reasoning") or ""),
        native={"fields": fields, "calls": of_calls} if fields or of_calls else None,
    )


def _wanted_back(part: Mapping[str, Any]) -> dict[str, Any]:
    return {name: part[name] for name in _REASONING_FIELDS if part.get(name)}


def _call(raw: Mapping[str, Any]) -> ToolCall:
    function = raw.get("function") or {}
    arguments = function.get("arguments", "")
    return ToolCall(
        str(raw.get("id") or f"call_{secrets.token_hex(6)}"),
        str(function.get("name") or "unnamed"),
        arguments if isinstance(arguments, str) else json.dumps(arguments),
    )


def _text(content: object) -> str:
    if isinstance(content, list):
        return "".join(part.get("text") or "" for part in content)
    return str(content or "")
