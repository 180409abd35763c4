"""OpenAI's chat completions, which Google and most local servers speak too."""

from dataclasses import replace

from aerbench.core.model import Message, ModelSpec, ToolCall
from aerbench.models.endpoint.refusals import Refusal, refuse_fields, refuse_links, refuse_tool
from aerbench.models.endpoint.untrusted import Json, count, mapping, mappings, string, text_of
from aerbench.models.endpoint.wires.contract import Counts, Reading, openai_error, without

_OUTSIDE = ("web_search_options", "search_parameters", "enable_search", "plugins", "models", "background")
_LIMITS = ("max_completion_tokens", "max_tokens")


class Chat:
    name = "chat"
    route = "/chat/completions"

    def check(self, body: Json) -> None:
        refuse_fields(body, _OUTSIDE)
        refuse_links(body.get("messages"))
        if body.get("n") not in (None, 1):
            raise Refusal("the ledger keeps one reply for each call. Leave out `n`, and call again for more.")
        for tool in mappings(body.get("tools")):
            if (kind := string(tool.get("type"))) not in ("function", "custom"):
                raise refuse_tool(kind)

    def conversation(self, body: Json) -> list[Message]:
        return [message_of(message) for message in mappings(body.get("messages"))]

    def reading(self, body: Json) -> Reading:
        return _Reading(shows_usage=bool(mapping(body.get("stream_options")).get("include_usage")))

    def decoding(self, body: Json, spec: ModelSpec) -> Json:
        body = without(body, "service_tier", "best_of", "n_predict")
        if body.get("stream"):
            body["stream_options"] = {**mapping(body.get("stream_options")), "include_usage": True}
        if spec.reasoning:
            body["reasoning_effort"] = spec.reasoning
        return body

    def output_limit(self, body: Json) -> int:
        return max(count(body.get(name)) for name in _LIMITS)

    def limited(self, body: Json, tokens: int) -> Json:
        """Under the agent's own name for it, since some models take only one of the two."""
        name = next((name for name in _LIMITS if body.get(name)), _LIMITS[0])
        return {**without(body, *_LIMITS), name: tokens}

    def error(self, status: int, message: str) -> Json:
        return openai_error(status, message)


class _Reading:
    def __init__(self, *, shows_usage: bool) -> None:
        self.counts = Counts()
        self.complete = self.filtered = False
        self._shows_usage = shows_usage
        self._text: list[str] = []
        self._reasoning: list[str] = []
        self._calls: dict[int, ToolCall] = {}

    def take_whole(self, reply: Json) -> None:
        self.take_event(reply)
        self.complete = bool(mappings(reply.get("choices")))

    def take_event(self, event: Json) -> bool:
        choices = mappings(event.get("choices"))
        for choice in choices[:1]:
            self._add(mapping(choice.get("delta") or choice.get("message")))
            self.complete |= bool(choice.get("finish_reason"))
            self.filtered |= choice.get("finish_reason") == "content_filter"
        if usage := mapping(event.get("usage")):
            self.counts = _counts(usage)
        return self._shows_usage or bool(choices) or not usage

    def message(self) -> Message:
        calls = tuple(self._calls.values())
        return Message("assistant", "".join(self._text), calls, reasoning="".join(self._reasoning))

    def _add(self, delta: Json) -> None:
        piece = message_of({**delta, "role": "assistant"})
        self._text.append(piece.text)
        self._reasoning.append(piece.reasoning)
        for raw, call in zip(mappings(delta.get("tool_calls")), piece.calls, strict=True):
            index = count(raw.get("index"))
            begun = self._calls.get(index)
            if begun is None:
                self._calls[index] = call
            elif call.id in ("", begun.id) and "index" in raw:
                self._calls[index] = replace(begun, arguments=begun.arguments + call.arguments)
            else:  # A whole reply numbers no call, and Google's stream gives each the same number.
                self._calls[max(self._calls) + 1] = call


def message_of(message: Json) -> Message:
    text = text_of(message.get("content")) or string(message.get("refusal"))
    match message.get("role"):
        case "system" | "developer":
            return Message("system", text)
        case "tool" | "function":
            return Message("tool", text, answers=ToolCall(string(message.get("tool_call_id")), "", ""))
        case "assistant":
            calls = tuple(map(_call, mappings(message.get("tool_calls"))))
            reasoning = string(message.get("reasoning_content") or message.get("reasoning"))
            return Message("assistant", text, calls, reasoning=reasoning)
    return Message("user", text)


def _call(call: Json) -> ToolCall:
    function = mapping(call.get("function") or call.get("custom"))
    arguments = string(function.get("arguments") or function.get("input"))
    return ToolCall(string(call.get("id")), string(function.get("name")), arguments)


def _counts(usage: Json) -> Counts:
    """Google counts thinking in the total alone."""
    taken, details = count(usage.get("prompt_tokens")), mapping(usage.get("prompt_tokens_details"))
    given = max(count(usage.get("completion_tokens")), count(usage.get("total_tokens")) - taken)
    return Counts(taken, count(details.get("cached_tokens")), count(details.get("cache_write_tokens")), given)
