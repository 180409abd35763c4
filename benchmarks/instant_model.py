"""A chat-completions server that answers at once: TURNS calls of `echo`, and then a reply with no call.

    python instant_model.py TURNS

It prints its port, and ends when its stdin closes. `GET /counts` says what it has seen. Between `GET /hold`
and `GET /release` each episode waits for its last reply, as it would on a slow model.
"""

import json
import sys
import threading
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Server(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, turns):
        super().__init__(("127.0.0.1", 0), Handler)
        self.turns = turns
        self.counts = Counter(requests=0, echoes=0, endings=0)
        self.lock = threading.Lock()
        self.released = threading.Event()
        self.released.set()

    def reply(self, request):
        """Searches the bytes, since parsing a long transcript would make the server part of the result."""
        done = request.count(b'"tool_call_id"')
        with self.lock:
            self.counts.update(
                requests=1, echoes=int(b"ran-%d" % (1000 + done) in request), endings=int(done == self.turns)
            )
        if done == self.turns:
            self.released.wait()
            return completion({"content": "Done."}, "stop")
        # Only a shell that ran the command can have put the sum into the next request.
        arguments = json.dumps({"command": f"echo ran-$(({1000 + done} + 1))"})
        function = {"name": "bash", "arguments": arguments}
        call = {"id": f"call_{1000 + done}", "type": "function", "function": function}
        return completion({"content": None, "tool_calls": [call]}, "tool_calls")


def completion(message, finish):
    return {
        "id": "chatcmpl-instant",
        "object": "chat.completion",
        "created": 1,
        "model": "x",
        "choices": [{"index": 0, "message": {"role": "assistant", **message}, "finish_reason": finish}],
        "usage": {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110},
    }


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        self.answer(self.server.reply(self.rfile.read(int(self.headers["content-length"]))))

    def do_GET(self):
        if self.path == "/hold":
            self.server.released.clear()
        elif self.path == "/release":
            self.server.released.set()
        self.answer(self.server.counts)

    def answer(self, value):
        body = json.dumps(value).encode()
        self.send_response(200)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


if __name__ == "__main__":
    server = Server(int(sys.argv[1]))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    print(server.server_port, flush=True)
    sys.stdin.read()
