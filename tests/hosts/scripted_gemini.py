"""A model on loopback that speaks as much of Gemini's API as Gemini CLI needs.

`reply` is given the text of the latest tool result, or None at first. It returns a tool's name
and arguments, or None to end the turn.
"""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class ScriptedGemini(ThreadingHTTPServer):
    def __init__(self, reply):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.reply, self.url = reply, f"http://127.0.0.1:{self.server_port}"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


def _last_result(request):
    parts = [part for content in request["contents"] for part in content["parts"]]
    results = [part["functionResponse"]["response"] for part in parts if "functionResponse" in part]
    return "\n".join(map(str, results[-1].values())) if results else None


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        call = self.server.reply(_last_result(request)) if request.get("tools") else None
        part = {"functionCall": {"name": call[0], "args": call[1]}} if call else {"text": "Done."}
        candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
        body, streams = json.dumps({"candidates": [candidate]}), "alt=sse" in self.path
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream" if streams else "application/json")
        self.end_headers()
        self.wfile.write((f"data: {body}\n\n" if streams else body).encode())

    def log_message(self, *_):
        pass
