"""Each provider's SDK, set up with its own retries off. Only the one that is needed is imported."""

import base64
from collections.abc import Callable
from functools import cache
from typing import Any

import httpx2
from pydantic.alias_generators import to_camel
from pydantic_ai.models import Model
from pydantic_ai.settings import ModelSettings

from aerbench.core.model import ModelSpec
from aerbench.models.backend import REPLY_SECONDS
from aerbench.models.providers import Provider

_ANTHROPIC_OUTPUT_TOKENS = 32_000
"""Anthropic requires a limit. This one leaves room for thinking, and can be written in REPLY_SECONDS."""
_camel = cache(to_camel)


def connect(provider: Provider, http: httpx2.AsyncClient) -> Model:
    return {"openai": _openai, "anthropic": _anthropic, "google": _google}[provider.name](provider, http)


def settings_of(spec: ModelSpec) -> ModelSettings:
    settings = ModelSettings(cache=True, timeout=REPLY_SECONDS)
    if spec.temperature is not None:
        settings["temperature"] = spec.temperature
    if spec.reasoning is not None:
        settings["thinking"] = spec.reasoning
        settings["thinking_summary"] = True
    if spec.max_output_tokens is not None:
        settings["max_tokens"] = spec.max_output_tokens
    return settings


def _openai(provider: Provider, http: httpx2.AsyncClient) -> Model:
    from openai import AsyncOpenAI
    from pydantic_ai.models.openai import OpenAIResponsesModel, OpenAIResponsesModelSettings
    from pydantic_ai.providers.openai import OpenAIProvider

    client = AsyncOpenAI(api_key=provider.key, base_url=provider.base_url, max_retries=0, http_client=http)
    _send_input_unwalked(client.responses)
    return OpenAIResponsesModel(
        provider.model,
        provider=OpenAIProvider(openai_client=client),
        settings=OpenAIResponsesModelSettings(openai_store=False),
    )


def _anthropic(provider: Provider, http: httpx2.AsyncClient) -> Model:
    from anthropic import AsyncAnthropic
    from pydantic_ai.models.anthropic import AnthropicModel
    from pydantic_ai.providers.anthropic import AnthropicProvider

    client = AsyncAnthropic(api_key=provider.key, base_url=provider.base_url, max_retries=0, http_client=http)
    return AnthropicModel(
        provider.model,
        provider=AnthropicProvider(anthropic_client=client),
        settings=ModelSettings(max_tokens=_ANTHROPIC_OUTPUT_TOKENS),
    )


def _google(provider: Provider, http: httpx2.AsyncClient) -> Model:
    from pydantic_ai.models.google import GoogleModel
    from pydantic_ai.providers.google import GoogleProvider

    google = GoogleProvider(api_key=provider.key, base_url=provider.base_url, http_client=http)
    _send_contents_unwalked(google.client.aio.models)
    return GoogleModel(provider.model, provider=google)


def _send_input_unwalked(resource: Any) -> None:
    """The SDK walks each parameter against its type hints, except what comes in `extra_body`."""
    create: Callable[..., object] = resource.create

    def create_unwalked(**parameters: Any) -> object:
        extra = {**(parameters.get("extra_body") or {}), "input": parameters["input"]}
        return create(**{**parameters, "input": [], "extra_body": extra})

    resource.create = create_unwalked


def _send_contents_unwalked(resource: Any) -> None:
    """The same for Google's SDK, which validates and copies every part several times."""
    generate: Callable[..., object] = resource.generate_content

    def generate_unwalked(*, model: str, contents: list[Any], config: dict[str, Any]) -> object:
        written = [{**content, "parts": list(map(_gemini_part, content["parts"]))} for content in contents]
        options = {**config["http_options"], "extra_body": {"contents": written}}
        return generate(model=model, contents="replaced", config={**config, "http_options": options})

    resource.generate_content = generate_unwalked


def _gemini_part(part: dict[str, object]) -> dict[str, object]:
    """For text, calls and their results, whose inner keys are single words."""
    return {
        _camel(name): base64.urlsafe_b64encode(value).decode() if isinstance(value, bytes) else value
        for name, value in part.items()
        if value is not None
    }
