"""Who serves a model, where, and with which key."""

import os
from dataclasses import dataclass, field
from typing import Literal
from urllib.parse import urlsplit

from aerbench.core.errors import InputError
from aerbench.core.model import ModelSpec

ProviderName = Literal["openai", "anthropic", "google"]
Wire = Literal["chat", "responses", "anthropic", "gemini"]

NO_KEY = "no-key"
"""Sent to a server of the user's own when no key is set, since the SDKs insist on one."""
_SHORTEST_SECRET = 8
"""A shorter key is a local server's dummy, and blanking it would garble ordinary words."""


@dataclass(frozen=True)
class _Service:
    name: ProviderName
    wire: Wire
    base_url: str
    variables: tuple[str, ...]


_OPENAI = _Service("openai", "responses", "https://api.openai.com/v1", ("OPENAI_API_KEY",))
_SERVICES = {
    "openai": _OPENAI,
    "openai-responses": _OPENAI,
    "anthropic": _Service("anthropic", "anthropic", "https://api.anthropic.com", ("ANTHROPIC_API_KEY",)),
    "google": _Service(
        "google", "gemini", "https://generativelanguage.googleapis.com", ("GEMINI_API_KEY", "GOOGLE_API_KEY")
    ),
}


@dataclass(frozen=True)
class Provider:
    name: ProviderName
    model: str
    base_url: str
    """Without a final slash. OpenAI's holds the `/v1`, and the others' don't, as their SDKs have it."""
    wire: Wire
    key: str = field(repr=False)

    def redact(self, text: str) -> str:
        return text.replace(self.key, "[key]") if len(self.key) >= _SHORTEST_SECRET else text


def provider_of(spec: ModelSpec) -> Provider:
    service, model = _split(spec.name)
    if spec.base_url is None:
        return Provider(service.name, model, service.base_url, service.wire, _key(service, required=True))
    wire = "chat" if spec.name.startswith("openai/") else service.wire
    return Provider(service.name, model, _checked(spec.base_url), wire, _key(service, required=False))


def names_of(spec: ModelSpec) -> tuple[ProviderName, str]:
    """The provider's name and the model's, for uses that need no key."""
    service, model = _split(spec.name)
    return service.name, model


def _split(name: str) -> tuple[_Service, str]:
    prefix, _, model = name.partition("/")
    if not prefix or not model or model != model.strip() or not model.isprintable():
        raise InputError(f"the model {name!r} isn't PROVIDER/NAME. Write it like openai/gpt-5.")
    if prefix not in _SERVICES:
        raise InputError(
            f"unknown provider {prefix!r}. Choose from {', '.join(_SERVICES)}, scripted. "
            f"For an OpenAI-compatible server, give --model openai/{name} --base-url URL."
        )
    return _SERVICES[prefix], model


def _checked(url: str) -> str:
    """The URL is stored with the run and may hold a password, so a refusal doesn't quote it."""
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        valid = False
    if not valid or " " in url or not (url.isascii() and url.isprintable()):
        raise InputError("the base URL isn't an HTTP address. Write it like http://localhost:8000/v1.")
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise InputError(
            "the base URL holds a password or a query, and would be stored with the run. "
            "Leave it out, and give the key in the provider's environment variable."
        )
    return url.rstrip("/")


def _key(service: _Service, *, required: bool) -> str:
    for variable in service.variables:
        if key := os.environ.get(variable, "").strip():
            if not (key.isascii() and key.isprintable()):
                raise InputError(f"{variable} holds a character that no key has. Set it again.")
            return key
    if required:
        raise InputError(f"there is no key for {service.name}. Set {' or '.join(service.variables)}.")
    return NO_KEY
