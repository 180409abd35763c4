"""HTTP towards the provider. The key is added here, and taken out of everything that comes back."""

import json
import re
import time
from collections.abc import Generator, Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from functools import cache
from http.cookiejar import CookieJar, DefaultCookiePolicy

import httpx2

from aerbench.models.endpoint.untrusted import Json, parse
from aerbench.models.providers import Provider
from aerbench.models.retrying import Transient

_MAX_REPLY_BYTES = 128 * 2**20
_SILENCE_SECONDS = 900
_REPLY_SECONDS = 3600
_PREFIXES = {"openai": "", "anthropic": "/v1", "google": "/v1beta/openai"}
_ANTHROPIC_HEADERS = ("anthropic-version", "anthropic-beta")
_LINE_END = re.compile(rb"\r?\n")


@dataclass(frozen=True)
class ServerEvent:
    text: str
    data: str


@dataclass(frozen=True)
class Whole:
    status: int
    headers: Mapping[str, str]
    text: str


Stream = Generator[ServerEvent, None, None]
"""Raises Transient where it breaks."""


def post(provider: Provider, route: str, body: Json, agents_headers: Mapping[str, str]) -> Whole | Stream:
    url = provider.base_url + _PREFIXES[provider.name] + route
    request = _client().build_request(
        "POST", url, content=json.dumps(body).encode(), headers=_headers(provider, agents_headers)
    )
    try:
        response = _client().send(request, stream=True)
    except httpx2.HTTPError as error:
        raise _lost(provider, error) from None
    if response.is_success and "text/event-stream" in response.headers.get("content-type", ""):
        return _events(provider, response)
    with closing(response):
        text = b"".join(_chunks(provider, response)).decode(errors="replace")
    if (parsed := parse(text)) is not None:
        text = json.dumps(parsed)  # Undoes any escapes that would hide the key from redaction.
    return Whole(response.status_code, dict(response.headers), provider.redact(text))


@cache
def _client() -> httpx2.Client:
    """It follows no redirect, and keeps no cookie that could pass from one episode to another."""
    return httpx2.Client(
        timeout=httpx2.Timeout(_SILENCE_SECONDS, connect=30),
        limits=httpx2.Limits(max_connections=None),
        cookies=CookieJar(DefaultCookiePolicy(allowed_domains=[])),
    )


def _headers(provider: Provider, agents: Mapping[str, str]) -> dict[str, str]:
    if provider.name != "anthropic":
        return {"content-type": "application/json", "authorization": f"Bearer {provider.key}"}
    given = {name: agents[name] for name in _ANTHROPIC_HEADERS if agents.get(name, "").strip()}
    kept = {name: text.strip() for name, text in given.items() if text.isascii() and text.isprintable()}
    return {
        "content-type": "application/json",
        "anthropic-version": "2023-06-01",
        **kept,
        "x-api-key": provider.key,
    }


def _chunks(provider: Provider, response: httpx2.Response) -> Iterator[bytes]:
    size, deadline = 0, time.monotonic() + _REPLY_SECONDS
    try:
        for chunk in response.iter_bytes():
            size += len(chunk)
            if size > _MAX_REPLY_BYTES or time.monotonic() > deadline:
                raise Transient("the reply doesn't end")
            yield chunk
    except httpx2.HTTPError as error:
        raise _lost(provider, error) from None


def _events(provider: Provider, response: httpx2.Response) -> Stream:
    with closing(response):
        lines: list[str] = []
        for line in _lines(_chunks(provider, response)):
            if line:
                lines.append(provider.redact(line))
            elif lines:
                data = [line[5:].strip() for line in lines if line.startswith("data:")]
                yield ServerEvent("\n".join(lines) + "\n\n", "\n".join(data))
                lines = []


def _lines(chunks: Iterable[bytes]) -> Iterator[str]:
    """Only a line feed ends one: `iter_lines` also splits at characters that JSON strings may hold."""
    rest = bytearray()
    for chunk in chunks:
        rest += chunk
        if b"\n" in chunk:
            *whole, last = _LINE_END.split(rest)
            rest = bytearray(last)
            yield from (line.decode(errors="replace") for line in whole)
    yield from (rest.decode(errors="replace"), "")


def _lost(provider: Provider, error: Exception) -> Transient:
    return Transient(provider.redact(f"the connection failed: {error or type(error).__name__}"))
