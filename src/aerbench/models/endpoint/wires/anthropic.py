"""Anthropic's messages."""

import json
import re
from collections import defaultdict

from aerbench.core.model import Message, ModelSpec, ToolCall
from aerbench.models.endpoint.refusals import refuse_fields, refuse_links, refuse_tool
from aerbench.models.endpoint.untrusted import Json, count, mapping, mappings, parse, string, text_of
from aerbench.models.endpoint.wires.contract import Counts, Reading, without
from aerbench.models.providers import names_of

_OUTSIDE = ("mcp_servers", "container", "fallbacks", "thread", "resumption")
_AGENTS_TOOLS = re.compile(r"custom|(bash|text_editor|computer|memory)_\d+|tool_search_tool_\w+")
_LEAST_THINKING = 1024
"""The provider wants a thinking budget of at least this, and under `max_tokens`."""
_NOT_TEXT = ("tool_use", "tool_result", "thinking", "redacted_thinking")
_ERRORS = {402: "billing_error", 404: "not_found_error", 413: "request_too_large"}


class Anthropic:
    name = "anthropic"
    route = "/messages"

    def check(self, body: Json) -> None:
        refuse_fields(body, _OUTSIDE)
        refuse_links(body.get("messages"))
        for tool in mappings(body.get("tools")):
            if not _AGENTS_TOOLS.fullmatch(kind := string(tool.get("type")) or "custom"):
                raise refuse_tool(kind)

    def conversation(self, body: Json) -> list[Message]:
        messages = [Message("system", system)] if (system := text_of(body.get("system"))) else []
        for message in mappings(body.get("messages")):
            content = message.get("content")
            blocks = mappings(content) or [{"text": string(content)}]
            messages += [_assistant(blocks)] if message.get("role") == "assistant" else _user(blocks)
        return messages

    def reading(self, body: Json) -> Reading:
        return _Reading()

    def decoding(self, body: Json, spec: ModelSpec) -> Json:
        body = without(body, "service_tier", "speed")
        if not spec.reasoning:
            return body
        from pydantic_ai.profiles.anthropic import ANTHROPIC_THINKING_BUDGET_MAP, anthropic_model_profile

        body = without(body, "temperature", "top_p", "top_k")  # The provider takes none with thinking.
        if (anthropic_model_profile(names_of(spec)[1]) or {}).get("anthropic_supports_adaptive_thinking"):
            effort = {**mapping(body.get("output_config")), "effort": spec.reasoning}
            return {**body, "thinking": {"type": "adaptive"}, "output_config": effort}
        tokens = ANTHROPIC_THINKING_BUDGET_MAP[spec.reasoning]
        return {**body, "thinking": {"type": "enabled", "budget_tokens": tokens}}

    def output_limit(self, body: Json) -> int:
        return count(body.get("max_tokens"))

    def limited(self, body: Json, tokens: int) -> Json:
        thinking = mapping(body.get("thinking"))
        if count(thinking.get("budget_tokens")) < tokens:
            return {**body, "max_tokens": tokens}
        budget = max(tokens - 1, _LEAST_THINKING)
        return {**body, "max_tokens": budget + 1, "thinking": {**thinking, "budget_tokens": budget}}

    def error(self, status: int, message: str) -> Json:
        kind = _ERRORS.get(status, "invalid_request_error")
        return {"type": "error", "error": {"type": kind, "message": message}}


class _Reading:
    def __init__(self) -> None:
        self.counts = Counts()
        self.complete = self.filtered = False
        self._usage: Json = {}
        self._blocks: dict[int, Json] = {}
        self._pieces: dict[int, list[str]] = defaultdict(list)

    def take_whole(self, reply: Json) -> None:
        self._blocks = dict(enumerate(mappings(reply.get("content"))))
        self._take_usage(reply)
        self.complete = "content" in reply
        self.filtered = reply.get("stop_reason") == "refusal"

    def take_event(self, event: Json) -> bool:
        index, delta = count(event.get("index")), mapping(event.get("delta"))
        match event.get("type"):
            case "message_start":
                self._take_usage(mapping(event.get("message")))
            case "content_block_start":
                self._blocks[index] = mapping(event.get("content_block"))
            case "content_block_delta":
                piece = delta.get("text") or delta.get("thinking") or delta.get("partial_json")
                self._pieces[index].append(string(piece))
            case "message_delta":
                self._take_usage(event)
                self.filtered = delta.get("stop_reason") == "refusal"
            case "message_stop":
                self.complete = True
        return True

    def message(self) -> Message:
        blocks = list(self._blocks.items())
        return _assistant([_filled(block, "".join(self._pieces.get(index, ()))) for index, block in blocks])

    def _take_usage(self, holder: Json) -> None:
        """Later counts replace earlier ones. A compaction's tokens are listed apart from the rest."""
        self._usage |= {name: value for name, value in mapping(holder.get("usage")).items() if value}
        apart = [step for step in mappings(self._usage.get("iterations")) if step.get("type") == "compaction"]
        fresh, read, written, given = (
            sum(count(usage.get(f"{name}_tokens")) for usage in (self._usage, *apart))
            for name in ("input", "cache_read_input", "cache_creation_input", "output")
        )
        self.counts = Counts(fresh + read + written, read, written, given)


def _filled(block: Json, streamed: str) -> Json:
    if block.get("type") == "tool_use":
        whole = parse(streamed)
        return {**block, "input": streamed if whole is None else whole} if streamed else block
    name = "thinking" if block.get("type") == "thinking" else "text"
    return {**block, name: string(block.get(name)) + streamed} if streamed else block


def _assistant(blocks: list[Json]) -> Message:
    calls = tuple(
        ToolCall(string(block.get("id")), string(block.get("name")), _arguments(block.get("input")))
        for block in blocks
        if block.get("type") == "tool_use"
    )
    reasoning = "\n".join(filter(None, (string(block.get("thinking")) for block in blocks)))
    return Message("assistant", _text(blocks), calls, reasoning=reasoning)


def _user(blocks: list[Json]) -> list[Message]:
    results = [
        Message(
            "tool", text_of(block.get("content")), answers=ToolCall(string(block.get("tool_use_id")), "", "")
        )
        for block in blocks
        if block.get("type") == "tool_result"
    ]
    text = _text(blocks)
    return [*results, Message("user", text)] if text or not results else results


def _text(blocks: list[Json]) -> str:
    return text_of([block for block in blocks if block.get("type") not in _NOT_TEXT])


def _arguments(given: object) -> str:
    return given if isinstance(given, str) else json.dumps(given, ensure_ascii=False)
