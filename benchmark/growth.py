"""Time each feature at one size and at ten times that. Nothing may grow faster than its input.

./dev growth
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import applypatch
import inputs

Work = Callable[[], object]
FEATURES: dict[str, Callable[[int], Work]] = {}
LINES = 2000  # with one hunk for each hundred


class Child:
    """A module that speaks JSON lines. It ends when its input closes."""

    def __init__(self, command: list[str], cwd: Path) -> None:
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(
            [sys.executable, "-m", *command], stdin=pipe, stdout=pipe, cwd=cwd
        )
        self.is_new = True

    def send(self, message: object) -> None:
        self.is_new = False
        self._process.stdin.write(json.dumps(message).encode() + b"\n")
        self._process.stdin.flush()

    def receive(self) -> dict:
        return json.loads(self._process.stdout.readline())


def feature(make: Callable[[int], Work]) -> Callable[[int], Work]:
    FEATURES[make.__name__.replace("_", " ")] = make
    return make


def sample(lines: int, slip: Callable[[list[str]], list[str]] = list) -> inputs.Edit:
    edit = inputs.edit(lines, lines // 100, seed=1)
    return edit._replace(hunks=[slip(rows) for rows in edit.hunks])


def applies(edit: inputs.Edit, patch: str = "") -> Work:
    patch = patch or inputs.codex({"f": edit})

    def work() -> None:
        assert applypatch.apply_to_files(patch, {"f": edit.before}) == {"f": edit.after}

    return work


def refuses(text: str, body: str) -> Work:
    patch = f"*** Begin Patch\n*** Update File: f\n{body}*** End Patch\n"

    def work() -> None:
        try:
            applypatch.apply_to_files(patch, {"f": text})
        except applypatch.PatchError as error:
            assert len(str(error).encode()) <= 8192
        else:
            raise AssertionError("it applied")

    return work


@feature
def exact(lines: int) -> Work:
    return applies(sample(lines))


@feature
def unified_diff(lines: int) -> Work:
    edit = sample(lines)
    return applies(edit, inputs.unified({"f": edit}))


@feature
def roo_diff_with_wrong_numbers(lines: int) -> Work:
    edit = sample(lines)
    edit = edit._replace(starts=[start + 7 for start in edit.starts])
    return applies(edit, "*** Update File: f\n" + inputs.unified({"f": edit}))


@feature
def string_edits(lines: int) -> Work:
    edit = sample(lines)
    return applies(edit, inputs.string_edits({"f": edit}))


@feature
def loose_string_edits(lines: int) -> Work:
    edit = sample(lines, lambda rows: [rows[0] + " ", *rows[1:]])
    return applies(edit, inputs.string_edits({"f": edit}))


@feature
def crlf_file(lines: int) -> Work:
    edit = sample(lines)
    before, after = (text.replace("\n", "\r\n") for text in edit[:2])
    return applies(edit._replace(before=before, after=after))


@feature
def landmarks(lines: int) -> Work:
    return applies(sample(lines, lambda rows: [rows[0], "@@", *rows[1:]]))


@feature
def anchors(lines: int) -> Work:
    return applies(sample(lines, lambda rows: ["@@" + rows[0].partition("(")[0], *rows[1:]]))


@feature
def loose_matches(lines: int) -> Work:
    return applies(sample(lines, lambda rows: [rows[0] + " ", *rows[1:]]))


@feature
def hunks_out_of_order(lines: int) -> Work:
    edit = sample(lines)
    return applies(edit._replace(hunks=edit.hunks[::-1]))


@feature
def blank_line_repairs(lines: int) -> Work:
    return applies(sample(lines, lambda rows: [rows[0], " ", *rows[1:]]))


@feature
def misquote_repairs(lines: int) -> Work:
    return applies(sample(lines, lambda rows: [rows[0], rows[1] + "!", *rows[2:]]))


@feature
def refusing_every_hunk(lines: int) -> Work:
    edit = sample(lines, lambda rows: [*rows[:3], rows[3] + "!", *rows[4:]])
    return refuses(edit.before, edit.body())


@feature
def refusing_ambiguous_hunks(lines: int) -> Work:
    return refuses("def f():\n    x\n" * (lines // 2), "@@\n-    x\n+    y\n" * (lines // 100))


@feature
def refusing_in_one_repeated_line(lines: int) -> Work:
    return refuses("x\n" * lines, " x\n" * (lines // 10) + "-x\n+y\n")


@feature
def streaming_4_characters_at_a_time(lines: int) -> Work:
    patch = inputs.codex({"f": sample(lines)})

    def work() -> None:
        parser = applypatch.Parser()
        for at in range(0, len(patch), 4):
            parser.feed(patch[at : at + 4])
            parser.counts()
        parser.finish()

    return work


@feature
def diff_rendering(lines: int) -> Work:
    edit = sample(lines)
    result = applypatch.plan(inputs.codex({"f": edit}), {"f": edit.before}.get)
    return lambda: result.diff


def workspace(lines: int) -> tuple[Path, str]:
    edit, ws = sample(lines), Path(tempfile.mkdtemp())
    (ws / "f").write_text(edit.before)
    return ws, inputs.codex({"f": edit})


@feature
def apply_and_undo_with_a_full_history(lines: int) -> Work:
    ws, patch = workspace(lines)
    for n in range(500):
        applypatch.apply(f"*** Add File: {n}\n+x\n", ws)
    return lambda: (applypatch.apply(patch, ws), applypatch.undo(root=ws))


def round_trip(lines: int, command: list[str], call: Callable[[Child, str], None]) -> Work:
    """A patch to a running host process, and its answer."""
    ws, patch = workspace(lines)
    text, child = (ws / "f").read_text(), Child(command, ws)

    def work() -> None:
        (ws / "f").write_text(text)
        call(child, patch)

    return work


@feature
def round_trip_to_the_mcp_server(lines: int) -> Work:
    def call(child: Child, patch: str) -> None:
        if child.is_new:
            client = {"name": "benchmark", "version": "1"}
            hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client}
            child.send({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": hello})
            child.receive()
            child.send({"jsonrpc": "2.0", "method": "notifications/initialized"})
        params = {"name": "apply_patch", "arguments": {"input": patch}}
        child.send({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params})
        assert child.receive()["result"]["structuredContent"]["ok"]

    return round_trip(lines, ["applypatch", "mcp"], call)


@feature
def round_trip_to_the_pi_child(lines: int) -> Work:
    def call(child: Child, patch: str) -> None:
        child.send({"method": "apply", "patch": patch, "cwd": "."})
        while "result" not in (message := child.receive()):
            assert "error" not in message
            if "ask" in message:
                child.send(True)
        assert not message["result"]["isError"]

    return round_trip(lines, ["applypatch.pi"], call)


def milliseconds(work: Work, rounds: int = 7) -> float:
    times = []
    for _ in range(rounds):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return 1000 * statistics.median(times)


def main() -> None:
    lines = int(sys.argv[1]) if sys.argv[1:] else LINES
    print(
        f"| Feature | {lines:,} lines, ms | {10 * lines:,} lines, ms | Growth |\n|---|---|---|---|"
    )
    with tempfile.TemporaryDirectory(prefix="growth-") as tmp:
        os.environ["XDG_STATE_HOME"] = tempfile.tempdir = tmp
        for name, make in FEATURES.items():
            small, large = milliseconds(make(lines)), milliseconds(make(10 * lines))
            print(f"| {name} | {small:.2f} | {large:.1f} | {large / small:.1f} x |", flush=True)
    edit = inputs.edit(200_000, 1)
    stale = refuses(edit.before, edit.body().replace("\n-", "\n-stale "))
    print(f"\nOne failing hunk in 200,000 lines is explained in {milliseconds(stale, 3):.0f} ms.")


if __name__ == "__main__":
    main()
