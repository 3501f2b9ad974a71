"""A model on loopback that speaks Anthropic's Messages API, from a script.

Each request takes the next reply: the input of an editor call, or a function that makes one from
the last tool result's text. When the script runs out, the model ends its turn.
"""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer


class ScriptedClaude:
    def __init__(self, *script):
        self._script, self.requests = list(script), []

    def __enter__(self):
        reply = self._reply

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                body = json.dumps(reply(request)).encode()
                self.send_response(200)
                self.send_header("Content-Type", "application/json")
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *_):
                pass

        self._server = HTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    @property
    def results(self):
        """Each tool result that came back: its text, and whether it is an error."""
        blocks = [request["messages"][-1]["content"][0] for request in self.requests[1:]]
        return [(_text(block["content"]), block.get("is_error", False)) for block in blocks]

    def _reply(self, request):
        self.requests.append(request)
        block = {"type": "text", "text": "Done."}
        if self._script:
            step = self._script.pop(0)
            block = {
                "type": "tool_use",
                "id": f"toolu_{len(self.requests)}",
                "name": "str_replace_based_edit_tool",
                "input": step(self.results[-1][0]) if callable(step) else step,
            }
        return {
            "id": f"msg_{len(self.requests)}",
            "type": "message",
            "role": "assistant",
            "model": request["model"],
            "content": [block],
            "stop_reason": "tool_use" if block["type"] == "tool_use" else "end_turn",
            "usage": {"input_tokens": 1, "output_tokens": 1},
        }


def _text(content):
    return content if isinstance(content, str) else "".join(part["text"] for part in content)
