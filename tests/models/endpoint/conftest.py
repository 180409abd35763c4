import os
import socket
import ssl
import threading
from contextlib import ExitStack, closing
from itertools import count
from types import SimpleNamespace

import anthropic
import httpx2
import openai
import pytest
from models.endpoint.scripted import KEY, Provider

from aerbench.core.budget import Budget, Meter
from aerbench.core.evidence import Evidence
from aerbench.core.ledger import Ledger, read_ledger
from aerbench.core.model import ModelSpec
from aerbench.core.sandbox import View
from aerbench.core.session import Session
from aerbench.models.endpoint import PORT, environment, serving
from aerbench.sandbox import open_sandbox

NO_CERTIFICATES = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
"""Loading the usual ones for each client would take most of these tests' time."""
HELLO = [{"role": "user", "content": "Hello"}]


class Rig:
    """An endpoint between the real SDKs and a scripted provider. With `mounts` it serves a real sandbox."""

    def __init__(self, stack, path, wire, *, tokens=10**6, cost=None, mounts=None, purse=None, **settings):
        self.wire, self.path = wire, path
        self.provider = stack.enter_context(closing(Provider()))
        name, prefix = ("anthropic/the-model", "") if wire == "anthropic" else ("openai/the-model", "/v1")
        spec = ModelSpec(**{"name": name, "base_url": self.provider.url + prefix, **settings})
        self.stopped = threading.Event()
        if mounts is None:
            sandbox, stop = None, self.stopped.set
            listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
            self._connect(stack, listener.getsockname())
        else:
            view = View(mounts=mounts, environment=environment(spec), port=PORT)
            sandbox = stack.enter_context(closing(open_sandbox(view)))
            listener, stop = sandbox.listener(), sandbox.stop
        ledger = stack.enter_context(closing(Ledger(path)))
        self.session = Session(
            brief="",
            environment=SimpleNamespace(tools=()),
            workspace=sandbox,
            meter=Meter(Budget(100, tokens, 100, 1, cost)),
            evidence=Evidence(ledger),
            ledger=ledger,
            purse=purse,
            seeds=count(70),
        )
        self._endpoint = stack.enter_context(serving(listener, spec, self.session, stop))

    def _connect(self, stack, address):
        self.address, url = address, f"http://127.0.0.1:{address[1]}"
        self.http = stack.enter_context(httpx2.Client(base_url=url, verify=NO_CERTIFICATES, timeout=30))
        self.openai = openai.OpenAI(base_url=f"{url}/v1", api_key="agents-key", http_client=self.http)
        self.anthropic = anthropic.Anthropic(base_url=url, api_key="agents-key", http_client=self.http)

    def ask(self, messages=HELLO, **options):
        options["model"] = "agents-choice"
        if self.wire == "chat":
            return self.openai.chat.completions.create(messages=messages, **options)
        if self.wire == "responses":
            return self.openai.responses.create(input=messages, **options)
        return self.anthropic.messages.create(messages=messages, **{"max_tokens": 4000, **options})

    def calls(self):
        return [event for event in read_ledger(self.path) if event["kind"] == "model"]

    def finish(self):
        self._endpoint.raise_failure()


@pytest.fixture
def start(tmp_path, monkeypatch):
    for name in list(os.environ):
        if name.startswith(("OPENAI_", "ANTHROPIC_", "GEMINI_", "GOOGLE_")):
            monkeypatch.delenv(name)
    for name in "OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GEMINI_API_KEY":
        monkeypatch.setenv(name, KEY)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("AER_RETRY_SECONDS", "0")
    with ExitStack() as stack:
        yield lambda wire="chat", **options: Rig(stack, tmp_path / "ledger.jsonl", wire, **options)


@pytest.fixture(params=["chat", "responses", "anthropic"])
def wire(request):
    return request.param
