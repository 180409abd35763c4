"""A scripted loopback server that speaks chat completions, Responses, Anthropic's messages and Gemini.

with serve(in_turn(bash("ls"), Says("done"))) as server:
    open_model(server.spec("anthropic"))
"""

import json
import select
import ssl
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from aerbench.core.model import ModelSpec

MODELS = {
    "chat": "openai/gpt-6.1-sol",
    "responses": "openai-responses/gpt-6.1-sol",
    "anthropic": "anthropic/claude-sonnet-5-5",
    "gemini": "google/gemini-3.8-flash",
}
WIRES = tuple(MODELS)
KEY_VARIABLES = ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GEMINI_API_KEY", "GOOGLE_API_KEY")
KEY = "sk-fake-0123456789abcdef"
SIGNATURE = "c2lnbmVkIHJlYXNvbmluZyEh"
"""Comes with all reasoning, in the place where each provider signs or encrypts it."""


@dataclass(frozen=True)
class Request:
    number: int
    path: str
    headers: Mapping[str, str]
    """By their names in lower case."""
    raw: bytes

    @property
    def body(self) -> Any:
        return json.loads(self.raw)

    @property
    def text(self) -> str:
        return self.raw.decode()

    @property
    def wire(self) -> str:
        endings = {"completions": "chat", "responses": "responses", "messages": "anthropic"}
        return endings.get(self.path.partition("?")[0].rpartition("/")[2], "gemini")


@dataclass(frozen=True)
class Says:
    text: str = ""
    calls: tuple[tuple[str, Any], ...] = ()
    """Each a name and its arguments. A string is sent as it is, where the format has arguments as text."""
    reasoning: str = ""
    input_tokens: int = 100
    """The cached ones included."""
    cached_tokens: int = 0
    output_tokens: int = 10
    finish: str = "stop"
    """Or "length", or "filter"."""
    logprobs: tuple[Any, ...] = ()
    """Given on the chat wire, and only when they are asked for."""


@dataclass(frozen=True)
class Raw:
    status: int
    body: Any = b""
    """Bytes, or what is to be sent as JSON."""
    headers: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Drop:
    """Closes the connection without a reply."""


@dataclass(frozen=True)
class Stall:
    """Gives no reply until the client hangs up, or for 30 s."""

    blanks: bool = False
    """Keeps the connection busy meanwhile, as gateways do."""
    begun: threading.Event = field(default_factory=threading.Event)
    hung_up: threading.Event = field(default_factory=threading.Event)


Answer = Says | Raw | Drop | Stall
Script = Callable[[Request], Answer]


def bash(*commands: str, **details: Any) -> Says:
    return Says(calls=tuple(("bash", {"command": command}) for command in commands), **details)


def error(
    status: int, message: str, code: str | None = None, headers: Mapping[str, str] | None = None
) -> Raw:
    return Raw(status, {"error": {"message": message, "type": "error", "code": code}}, headers or {})


def in_turn(*answers: Answer) -> Script:
    """The last answer is repeated."""
    return lambda request: answers[min(request.number, len(answers) - 1)]


class Server(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, script: Script) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script = script
        self.requests: list[Request] = []
        self.lock = threading.Lock()
        self.url = f"http://127.0.0.1:{self.server_port}"

    def spec(self, wire: str, **options: Any) -> ModelSpec:
        url = f"{self.url}/v1" if wire in ("chat", "responses") else self.url
        return ModelSpec(options.pop("name", MODELS[wire]), url, **options)


@contextmanager
def serve(script: Script) -> Iterator[Server]:
    with Server(script) as server:
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Server

    def do_POST(self) -> None:
        raw = self.rfile.read(int(self.headers["content-length"]))
        headers = {name.lower(): value for name, value in self.headers.items()}
        with self.server.lock:
            request = Request(len(self.server.requests), self.path, headers, raw)
            self.server.requests.append(request)
        answer = self.server.script(request)
        if isinstance(answer, Says):
            body = _FORMATS[request.wire](answer, request.number)
            if answer.logprobs and request.body.get("logprobs") is True:
                tokens = [{"token": "a", "logprob": each, "top_logprobs": []} for each in answer.logprobs]
                body["choices"][0]["logprobs"] = {"content": tokens, "refusal": None}
            answer = Raw(200, body)
        if isinstance(answer, Drop):
            self.close_connection = True
        elif isinstance(answer, Stall):
            self._stall(answer)
        else:
            self._send(answer)

    def _stall(self, stall: Stall) -> None:
        self.close_connection = True
        closing = select.poll()
        closing.register(self.connection, select.POLLIN)
        stall.begun.set()
        with suppress(ConnectionError):
            if stall.blanks:
                self.wfile.write(b"HTTP/1.1 200 OK\r\ntransfer-encoding: chunked\r\n\r\n")
            for _ in range(600):
                if closing.poll(50):
                    break
                if stall.blanks:
                    self.wfile.write(b"1\r\n \r\n")
            else:
                return
        stall.hung_up.set()

    def _send(self, answer: Raw) -> None:
        body = answer.body if isinstance(answer.body, bytes) else json.dumps(answer.body).encode()
        self.send_response(answer.status)
        for name, value in {"content-type": "application/json", **answer.headers}.items():
            self.send_header(name, value)
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass


def _as_text(arguments: Any) -> str:
    return arguments if isinstance(arguments, str) else json.dumps(arguments)


def _as_object(arguments: Any) -> Any:
    return arguments if isinstance(arguments, dict) else {"unparsed": arguments}


def _chat(says: Says, number: int) -> Any:
    message: dict[str, Any] = {"role": "assistant", "content": says.text or None}
    if says.reasoning:
        signed = [{"type": "reasoning.encrypted", "data": SIGNATURE}]
        message |= {"reasoning_content": says.reasoning, "reasoning_details": signed}
    if says.calls:
        message["tool_calls"] = [
            {
                "id": f"call_{number}_{n}",
                "type": "function",
                "function": {"name": name, "arguments": _as_text(given)},
            }
            for n, (name, given) in enumerate(says.calls)
        ]
    finishes = {
        "stop": "tool_calls" if says.calls else "stop",
        "length": "length",
        "filter": "content_filter",
    }
    return {
        "id": f"chatcmpl-{number}",
        "object": "chat.completion",
        "created": 1,
        "model": "gpt-6.1-sol",
        "choices": [{"index": 0, "message": message, "finish_reason": finishes[says.finish]}],
        "usage": {
            "prompt_tokens": says.input_tokens,
            "completion_tokens": says.output_tokens,
            "total_tokens": says.input_tokens + says.output_tokens,
            "prompt_tokens_details": {"cached_tokens": says.cached_tokens},
        },
    }


def _responses(says: Says, number: int) -> Any:
    output: list[Any] = []
    if says.reasoning:
        summary = [{"type": "summary_text", "text": says.reasoning}]
        output.append(
            {"type": "reasoning", "id": f"rs_{number}", "summary": summary, "encrypted_content": SIGNATURE}
        )
    if says.text:
        content = [{"type": "output_text", "text": says.text, "annotations": []}]
        output.append(
            {
                "type": "message",
                "id": f"msg_{number}",
                "role": "assistant",
                "status": "completed",
                "content": content,
            }
        )
    for n, (name, given) in enumerate(says.calls):
        ids = {"id": f"fc_{number}_{n}", "call_id": f"call_{number}_{n}"}
        output.append({"type": "function_call", **ids, "name": name, "arguments": _as_text(given)})
    reason = {"length": "max_output_tokens", "filter": "content_filter"}.get(says.finish)
    return {
        "id": f"resp_{number}",
        "object": "response",
        "created_at": 1,
        "model": "gpt-6.1-sol",
        "status": "incomplete" if reason else "completed",
        "incomplete_details": reason and {"reason": reason},
        "error": None,
        "output": output,
        "parallel_tool_calls": True,
        "tool_choice": "auto",
        "tools": [],
        "usage": {
            "input_tokens": says.input_tokens,
            "input_tokens_details": {"cached_tokens": says.cached_tokens, "cache_write_tokens": 0},
            "output_tokens": says.output_tokens,
            "output_tokens_details": {"reasoning_tokens": 0},
            "total_tokens": says.input_tokens + says.output_tokens,
        },
    }


def _anthropic(says: Says, number: int) -> Any:
    content: list[Any] = []
    if says.reasoning:
        content.append({"type": "thinking", "thinking": says.reasoning, "signature": SIGNATURE})
    if says.text:
        content.append({"type": "text", "text": says.text})
    for n, (name, given) in enumerate(says.calls):
        content.append(
            {"type": "tool_use", "id": f"toolu_{number}_{n}", "name": name, "input": _as_object(given)}
        )
    finishes = {"stop": "tool_use" if says.calls else "end_turn", "length": "max_tokens", "filter": "refusal"}
    return {
        "id": f"msg_{number}",
        "type": "message",
        "role": "assistant",
        "model": "claude-sonnet-5-5",
        "content": content,
        "stop_reason": finishes[says.finish],
        "stop_sequence": None,
        "usage": {
            "input_tokens": says.input_tokens - says.cached_tokens,
            "cache_read_input_tokens": says.cached_tokens,
            "cache_creation_input_tokens": 0,
            "output_tokens": says.output_tokens,
        },
    }


def _gemini(says: Says, number: int) -> Any:
    parts: list[Any] = [{"text": says.text}] if says.text else []
    parts += [{"functionCall": {"name": name, "args": _as_object(given)}} for name, given in says.calls]
    if says.reasoning:
        signed = [{**part, "thoughtSignature": SIGNATURE} for part in parts[:1]]
        parts = [{"text": says.reasoning, "thought": True}, *signed, *parts[1:]]
    finish = {"stop": "STOP", "length": "MAX_TOKENS", "filter": "SAFETY"}[says.finish]
    return {
        "responseId": f"reply-{number}",
        "modelVersion": "gemini-3.8-flash",
        "candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": finish}],
        "usageMetadata": {
            "promptTokenCount": says.input_tokens,
            "cachedContentTokenCount": says.cached_tokens,
            "candidatesTokenCount": says.output_tokens,
            "totalTokenCount": says.input_tokens + says.output_tokens,
        },
    }


_FORMATS = {"chat": _chat, "responses": _responses, "anthropic": _anthropic, "gemini": _gemini}


def isolate(monkeypatch: Any) -> None:
    """Replaces the machine's keys with a fake one, keeps proxies out of the way, and shortens the waits."""
    for variable in KEY_VARIABLES:
        monkeypatch.delenv(variable, raising=False)
    for variable in KEY_VARIABLES[:3]:
        monkeypatch.setenv(variable, KEY)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("AER_RETRY_SECONDS", "0.0005")
    # No server here speaks TLS, and loading certificates for each new client takes longer than most tests.
    monkeypatch.setattr(ssl.SSLContext, "load_verify_locations", lambda *_, **__: None)
