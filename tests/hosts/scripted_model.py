"""A model on loopback that speaks the Responses API, plain and streamed, from a script.

    with ScriptedModel(custom_call(patch), lambda request: say(request.last_output)) as model:
        ...  # point a client at model.url, then look at model.requests

Each request takes the next reply: an item, a list of items, a `Reply`, or a callable that makes
one of those from the `Request`.
"""

import itertools
import json
import threading
import traceback
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PATIENCE = 60  # seconds; only a failing test waits this long

_CALLS = ("custom_tool_call", "function_call", "apply_patch_call")
_STREAMED = {
    "custom_tool_call": ("input", "response.custom_tool_call_input"),
    "function_call": ("arguments", "response.function_call_arguments"),
}
_USAGE = {
    "input_tokens": 1,
    "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
    "output_tokens": 1,
    "output_tokens_details": {"reasoning_tokens": 0},
    "total_tokens": 2,
}
_numbers = itertools.count(1)


def say(text):
    content = [{"type": "output_text", "text": text, "annotations": []}]
    return _item("message", "msg", role="assistant", content=content)


def custom_call(text, name="apply_patch"):
    return _item("custom_tool_call", "ctc", name=name, input=text)


def function_call(arguments, name="apply_patch"):
    """`arguments` is a dict, or text to send as it is."""
    text = arguments if isinstance(arguments, str) else json.dumps(arguments)
    return _item("function_call", "fc", name=name, arguments=text)


def builtin_call(kind, path, diff=None):
    """A call of OpenAI's own tool: `create_file`, `update_file` or `delete_file`."""
    operation = {"type": kind, "path": path} | ({} if diff is None else {"diff": diff})
    return _item("apply_patch_call", "apc", operation=operation)


def _item(kind, prefix, **fields):
    number = next(_numbers)
    call = {"call_id": f"call_{number}"} if kind in _CALLS else {}
    return {"type": kind, "id": f"{prefix}_{number}", "status": "completed", **call, **fields}


class Hold:
    """Stops a stream just after the text `after`, until `release()` or the end of the test."""

    def __init__(self, after):
        self.after = after
        self._reached, self._released = threading.Event(), threading.Event()

    def wait(self):
        """Return once the stream has got this far."""
        assert self._reached.wait(PATIENCE), f"the stream never reached {self.after!r}"

    def release(self):
        self._released.set()

    def _stop(self):
        self._reached.set()
        self._released.wait(PATIENCE)


class Reply:
    """Items that stream `size` characters at a time, `pause` seconds apart, stopping at `holds`."""

    def __init__(self, *items, size=16, pause=0, holds=(), streams_diffs=True):
        self.streams_diffs = streams_diffs
        self.items, self.size, self.pause, self.holds = items, size, pause, holds


@dataclass
class Request:
    body: dict

    @property
    def model(self):
        return self.body["model"]

    @property
    def items(self):
        sent = self.body.get("input", [])
        return [{"role": "user", "content": sent}] if isinstance(sent, str) else sent

    @property
    def tools(self):
        """By name, or by type if nameless. For the newest models they travel in the input."""
        added = [item for item in self.items if item.get("type") == "additional_tools"]
        tools = [tool for holder in (self.body, *added) for tool in holder.get("tools") or ()]
        return {tool.get("name", tool["type"]): tool for tool in tools}

    @property
    def prompt(self):
        """The instructions, wherever the client put them."""
        items = [item for item in self.items if item.get("role") in ("system", "developer")]
        texts = [_text(item.get("content")) for item in items]
        return "\n".join([self.body.get("instructions") or "", *texts])

    @property
    def outputs(self):
        """The items that answer tool calls."""
        return [item for item in self.items if item.get("type", "").endswith("_call_output")]

    @property
    def last_output(self):
        return _text(self.outputs[-1].get("output"))

    def unanswered(self):
        answered = {(item["type"], item["call_id"]) for item in self.outputs}
        calls = [item for item in self.items if item.get("type") in _CALLS]
        return [
            c["call_id"] for c in calls if (c["type"] + "_output", c["call_id"]) not in answered
        ]


def _text(content):
    if isinstance(content, list):
        return "\n\n".join(part.get("text", "") for part in content)
    return content or ""


class ScriptedModel:
    def __init__(self, *replies):
        self.requests = []
        self._replies, self._holds, self._faults = list(replies), [], []
        self._closed = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.model = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"

    def script(self, *replies):
        self._replies += replies

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closed.set()
        for hold in self._holds:
            hold.release()
        self._server.shutdown()
        self._server.server_close()
        assert not self._faults, "the script failed:\n" + "\n".join(self._faults)

    def _reply_to(self, request):
        assert self._replies, "a request came after the last reply"
        reply = self._replies.pop(0)
        reply = reply(request) if callable(reply) else reply
        if not isinstance(reply, Reply):
            reply = Reply(*reply) if isinstance(reply, list) else Reply(reply)
        self._holds += reply.holds
        return reply

    def _events(self, reply, response):
        yield "response.created", {"response": response | {"status": "in_progress", "output": []}}
        for index, item in enumerate(reply.items):
            yield from self._item_events(reply, index, item)
            yield "response.output_item.done", {"output_index": index, "item": item}
        yield "response.completed", {"response": response}

    def _item_events(self, reply, index, item):
        where = {"output_index": index, "item_id": item["id"]}
        begun = {"output_index": index, "item": item | {"status": "in_progress"}}
        if item["type"] == "message":
            (part,) = item["content"]
            where |= {"content_index": 0, "logprobs": []}
            yield "response.output_item.added", begun | {"item": begun["item"] | {"content": []}}
            yield "response.content_part.added", where | {"part": part | {"text": ""}}
            for delta in self._deltas(reply, part["text"]):
                yield "response.output_text.delta", where | {"delta": delta}
            yield "response.output_text.done", where | {"text": part["text"]}
            yield "response.content_part.done", where | {"part": part}
        elif item["type"] in _STREAMED:
            field, event = _STREAMED[item["type"]]
            yield "response.output_item.added", begun | {"item": begun["item"] | {field: ""}}
            for delta in self._deltas(reply, item[field]):
                yield f"{event}.delta", where | {"delta": delta}
            yield f"{event}.done", where | {field: item[field]}
        elif reply.streams_diffs and "diff" in (operation := item.get("operation", {})):
            empty = begun["item"] | {"operation": operation | {"diff": ""}}
            yield "response.output_item.added", begun | {"item": empty}
            for delta in self._deltas(reply, operation["diff"]):
                yield "response.apply_patch_call_operation_diff.delta", where | {"delta": delta}
        else:
            yield "response.output_item.added", begun

    def _deltas(self, reply, text):
        stops = {text.index(h.after) + len(h.after): h for h in reply.holds if h.after in text}
        cuts = sorted({*range(0, len(text), reply.size), *stops, len(text)})
        for start, end in itertools.pairwise(cuts):
            yield text[start:end]
            if end in stops:
                stops[end]._stop()
            self._closed.wait(reply.pause)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        model = self.server.model
        request = Request(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        model.requests.append(request)
        # A call without its output is a broken conversation, so no test may get by with one.
        if unanswered := request.unanswered():
            return self._refuse(f"no output answers the call {unanswered[0]}")
        try:
            assert self.path.endswith("/responses"), self.path
            reply = model._reply_to(request)
        except Exception:
            model._faults.append(traceback.format_exc())
            return self._refuse("the script failed")
        response = {
            "id": f"resp_{next(_numbers)}",
            "object": "response",
            "created_at": 0,
            "status": "completed",
            "model": request.model,
            "output": list(reply.items),
            "parallel_tool_calls": True,
            "tool_choice": "auto",
            "tools": [],
            "usage": _USAGE,
        }
        if not request.body.get("stream"):
            return self._send(200, "application/json", [json.dumps(response)])
        events = (
            f"event: {kind}\ndata: {json.dumps({'type': kind, 'sequence_number': n, **fields})}\n\n"
            for n, (kind, fields) in enumerate(model._events(reply, response))
        )
        return self._send(200, "text/event-stream", events)

    def _refuse(self, message):
        error = {"error": {"type": "invalid_request_error", "message": message}}
        self._send(400, "application/json", [json.dumps(error)])

    def _send(self, status, content_type, chunks):
        try:
            self.send_response(status)
            self.send_header("Content-Type", content_type)
            self.end_headers()
            for chunk in chunks:
                self.wfile.write(chunk.encode())
        except ConnectionError:
            pass  # the client aborted, which is what some tests are about

    def log_message(self, *_):
        pass
