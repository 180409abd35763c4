"""A provider on the loopback that speaks all three wires, streamed or not."""

import json
import threading
from collections import deque
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "sk-real-key-0123456789"
TEXT = "Look\u2028around."
ARGUMENTS = '{"command": "ls"}'


def chat(body):
    call = {"id": "c1", "type": "function", "function": {"name": "bash", "arguments": ARGUMENTS}}
    usage = {"prompt_tokens": 100, "completion_tokens": 20, "total_tokens": 120}
    usage["prompt_tokens_details"] = {"cached_tokens": 40}
    if not body.get("stream"):
        message = {"role": "assistant", "content": TEXT, "reasoning_content": "Hm.", "tool_calls": [call]}
        return {"choices": [{"index": 0, "message": message, "finish_reason": "tool_calls"}], "usage": usage}
    deltas = [
        {"role": "assistant", "reasoning_content": "Hm.", "content": TEXT[:3]},
        {"content": TEXT[3:]},
        {"tool_calls": [{**call, "index": 0, "function": {"name": "bash", "arguments": ARGUMENTS[:4]}}]},
        {"tool_calls": [{"index": 0, "function": {"arguments": ARGUMENTS[4:]}}]},
    ]
    chunks = [{"choices": [{"index": 0, "delta": delta}]} for delta in deltas]
    chunks.append({"choices": [{"index": 0, "delta": {}, "finish_reason": "tool_calls"}]})
    if body["stream_options"]["include_usage"]:
        chunks.append({"choices": [], "usage": usage})
    return [*({"id": "r", "object": "chat.completion.chunk", **chunk} for chunk in chunks), "[DONE]"]


def responses(body):
    output = [
        {"type": "reasoning", "id": "t", "summary": [{"type": "summary_text", "text": "Hm."}]},
        {
            "type": "message",
            "id": "m",
            "role": "assistant",
            "content": [{"type": "output_text", "text": TEXT}],
        },
        {"type": "function_call", "call_id": "c1", "name": "bash", "arguments": ARGUMENTS},
    ]
    usage = {"input_tokens": 100, "output_tokens": 20, "input_tokens_details": {"cached_tokens": 40}}
    whole = {"id": "r", "status": "completed", "error": None, "output": output, "usage": usage}
    if not body.get("stream"):
        return whole
    return [
        {"type": "response.created", "response": {"id": "r", "output": [], "error": None}},
        *(
            {"type": "response.output_item.done", "output_index": n, "item": it}
            for n, it in enumerate(output)
        ),
        {"type": "response.completed", "response": whole},
    ]


def messages(body):
    thinking = {"type": "thinking", "thinking": "Hm.", "signature": "signed"}
    use = {"type": "tool_use", "id": "c1", "name": "bash", "input": json.loads(ARGUMENTS)}
    usage = {"input_tokens": 50, "cache_read_input_tokens": 40, "cache_creation_input_tokens": 10}
    head = {"id": "r", "type": "message", "role": "assistant", "model": body["model"]}
    if not body.get("stream"):
        content = [thinking, {"type": "text", "text": TEXT}, use]
        return {
            **head,
            "content": content,
            "stop_reason": "tool_use",
            "usage": {**usage, "output_tokens": 20},
        }
    blocks = [
        ({**thinking, "thinking": ""}, {"type": "thinking_delta", "thinking": "Hm."}),
        ({"type": "text", "text": ""}, {"type": "text_delta", "text": TEXT}),
        ({**use, "input": {}}, {"type": "input_json_delta", "partial_json": '{"command":"ls"}'}),
    ]
    events = [
        {"type": "message_start", "message": {**head, "content": [], "usage": {**usage, "output_tokens": 1}}}
    ]
    for index, (block, delta) in enumerate(blocks):
        events.append({"type": "content_block_start", "index": index, "content_block": block})
        events.append({"type": "content_block_delta", "index": index, "delta": delta})
        events.append({"type": "content_block_stop", "index": index})
    ending = {"type": "message_delta", "delta": {"stop_reason": "tool_use"}, "usage": {"output_tokens": 20}}
    return [*events, ending, {"type": "message_stop"}]


ROUTES = {
    "completions": chat,
    "responses": responses,
    "messages": messages,
    "count_tokens": lambda _: {"input_tokens": 7},
}


class Provider(ThreadingHTTPServer):
    """Each entry of `script` turns one good reply into another: JSON, a status with JSON, events, or None."""

    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.script = deque()
        self.bodies, self.headers, self.paths = [], [], []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.bodies.append(body)
        self.server.headers.append({name.lower(): value for name, value in self.headers.items()})
        self.server.paths.append(self.path)
        reply = ROUTES[self.path.rpartition("/")[2]](body)
        if self.server.script:
            reply = self.server.script.popleft()(reply)
        with suppress(OSError):
            if isinstance(reply, dict | tuple):
                self.send_whole(*(reply if isinstance(reply, tuple) else (200, reply)))
            elif reply is not None:
                self.send_events(reply)

    def send_whole(self, status, reply):
        self.send_response(status)
        self.send_header("content-type", "application/json")
        self.send_header("x-echo", KEY)
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    def send_events(self, events):
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        for event in events:
            name = f"event: {event['type']}\r\n" if "type" in event else ""
            data = event if isinstance(event, str) else json.dumps(event, ensure_ascii=False)
            self.wfile.write(f"{name}data: {data}\r\n\r\n".encode())

    def log_message(self, *_):
        pass
