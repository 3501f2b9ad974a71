"""The Python side alone. These need neither Node nor pi."""

import io
import json

import pytest

import applypatch
from applypatch.pi import interruption
from applypatch.pi.child import serve
from applypatch.pi.streams import Streams
from applypatch.pi.wire import Wire
from support import envelope, lay, read, update


def converse(*lines):
    """What the child says to these lines, before the line is closed."""
    incoming, outgoing = "".join(json.dumps(line) + "\n" for line in lines), io.BytesIO()
    serve(Wire(io.BytesIO(incoming.encode()), outgoing))
    return [json.loads(line) for line in outgoing.getvalue().splitlines()]


def request(ws, patch, **more):
    return {"method": "apply", "patch": patch, "cwd": str(ws), **more}


def drawn(ws, patch):
    said = converse(request(ws, patch), True)
    details = next(line["result"]["details"] for line in said if "result" in line)
    return "\n".join(text for _, text in details["expanded"] or details["short"])


def test_nothing_is_written_until_pi_has_the_intent(ws):
    (asked,) = converse(request(ws, envelope("*** Add File: a\n+new\n")))
    assert asked["ask"] == "remember" and read(ws) == {}


def test_a_bad_request_does_not_end_the_child(ws):
    bad, good = converse(request(ws / "gone", ""), {"method": "describe"})
    assert "FileNotFoundError" in bad["error"] and good["result"]["name"] == "apply_patch"


def test_rows_are_numbered_as_pi_numbers_them(ws):
    lay(ws, {"f": "".join(f"{n}\r\n" for n in range(1, 13))})
    assert drawn(ws, update("f", "@@\n 1\n+one\n@@\n-12\n+twelve\n")).split("\n") == [
        "+2 -1 f",
        *("  1 1", "+ 2 one", "  2 2", "  3 3", "  4 4"),
        "    ...",
        *("  9 9", " 10 10", " 11 11", "-12 12", "+13 twelve"),
    ]


def test_what_has_no_rows_is_said_in_words(ws):
    lay(ws, {"a": "text\n", "image": b"\0\1", "tool": "text\n"})
    moved = envelope("*** Move File: a -> b\n*** Delete File: image\n")
    assert drawn(ws, moved) == "+0 -0 b (moved from a)\n+0 -0 image (deleted, binary)"
    mode = "diff --git a/tool b/tool\nold mode 100644\nnew mode 100755\n"
    assert drawn(ws, mode) == "+0 -0 tool (now executable)"


def test_output_is_bounded_and_a_review_says_so(ws):
    sections = (f"*** Add File: {n:0200}\n" + "+x\n" * 110 for n in range(200))
    patch = envelope(f"*** Add File: wide\n+{'x' * 1_000_000}\n" + "".join(sections))
    reviewed = request(ws, patch, settings={"review": True}, attended=True)
    review, _, *progress, reply = converse(reviewed, True, True)
    assert "too long to show" in review["value"]["message"]
    assert len(progress) == 201 and len(json.dumps(progress[-1])) < 4000
    assert reply["result"]["content"][0]["text"].endswith("more files")
    assert len(json.dumps(reply["result"]["content"])) < 50_000
    assert len(json.dumps(reply)) < 150_000


def test_a_stream_is_counted_in_pieces_and_a_new_child_asks_for_its_start():
    streams = Streams()
    assert streams.count("call", "+two\n", first=False) is None
    begun = streams.count("call", "*** Begin Patch\n*** Add File: a\n+one\n+tw", first=True)
    assert begun == [("count", "+1 -0 a")]
    assert streams.count("call", "o\n", first=False) == [("count", "+2 -0 a")]


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"a": "old\n"}, "none of the patch is applied"),
        ({"b": "new\n"}, "all of the patch is applied"),
        ({"b": "edited\n"}, "do not show whether"),
        ({"a": "old\n", "b": "new\n"}, "do not show whether"),
    ],
)
def test_a_verdict_claims_only_what_the_files_show(ws, files, words):
    lay(ws, {"a": "old\n"})
    plan = applypatch.apply(update("a", "*** Move to: b\n@@\n-old\n+new\n"), ws, dry_run=True)
    intent = interruption.intent(plan, str(ws))
    (ws / "a").unlink()
    lay(ws, files)
    assert words in interruption.settle(intent)["content"][0]["text"]


@pytest.mark.parametrize("url", ["file://elsewhere/a", "file:///a%2Fb"])
def test_a_url_that_names_no_local_file_is_refused(ws, url):
    assert "does not name a file" in drawn(ws, envelope(f"*** Add File: {url}\n+new\n"))
