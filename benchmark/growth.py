"""Time each feature at one size and at ten times that. Nothing may grow faster than its input.

./dev growth [LINES [WORDS IN THE NAMES OF THE FEATURES TO TIME]]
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


def functions(count: int, value: str = "g{n}(a)") -> str:
    body = "def f{n}(a):\n    x = " + value + "\n    return x\n"
    return "".join(body.format(n=n) for n in range(count))


def for_each_function(lines: int, rows: str, head: str = "*** Update File: f\n") -> Work:
    """A patch with `rows` for each function of a file, which set its `x` to its number."""
    count = lines // 10
    patch = head + "".join(rows.format(n=n) for n in range(count))
    return applies(inputs.Edit(functions(count), functions(count, "{n}"), [], []), patch)


@feature
def one_long_hunk_at_another_depth(lines: int) -> Work:
    return for_each_function(lines, " def f{n}(a):\n-  x = g{n}(a)\n+  x = {n}\n   return x\n")


@feature
def a_section_for_each_hunk(lines: int) -> Work:
    return for_each_function(lines, "*** Update File: f\n-    x = g{n}(a)\n+    x = {n}\n", "")


@feature
def a_section_for_each_loose_hunk(lines: int) -> Work:
    return for_each_function(
        lines // 5, "*** Update File: f\n-    x = g{n}(a) \n+    x = {n}\n", ""
    )


@feature
def search_and_replace_blocks(lines: int) -> Work:
    block = "<<<<<<< SEARCH\n    x = g{n}(a)\n=======\n    x = {n}\n>>>>>>> REPLACE\n"
    return for_each_function(lines, block, "f\n")


@feature
def anchors_that_name_one_class(lines: int) -> Work:
    numbers = range(lines // 10)
    texts = ("class A:\n" + "".join(f"    x{n} = {to}\n" for n in numbers) for to in "01")
    hunks = "".join(f"@@ class A:\n-    x{n} = 0\n+    x{n} = 1\n" for n in numbers)
    return applies(inputs.Edit(*texts, [], []), "*** Update File: f\n" + hunks)


@feature
def syntax_check_of_python(lines: int) -> Work:
    patch = "".join(f"@@\n-    x = g{n}(a)\n+    x = {n}\n" for n in range(lines // 10))
    files = {"f.py": functions(lines // 10)}
    return lambda: applypatch.apply("*** Update File: f.py\n" + patch, applypatch.Memory(files))


@feature
def rewriting_a_file_of_repeated_lines(lines: int) -> Work:
    old, new = ("".join(f"k{n % 101}\n{to}{n}\n" for n in range(lines // 15)) for to in "ab")
    added = "".join("+" + line for line in new.splitlines(keepends=True))
    return applies(inputs.Edit(old, new, [], []), "*** Delete File: f\n*** Add File: f\n" + added)


@feature
def string_edits_in_one_long_line(lines: int) -> Work:
    numbers = range(lines // 10)
    edits = [{"path": "f", "old_string": f"<{n}>", "new_string": f"[{n}]"} for n in numbers]
    texts = ("".join(edit[side] for edit in edits) for side in ("old_string", "new_string"))
    return applies(inputs.Edit(*texts, [], []), json.dumps({"edits": edits}))


@feature
def refusing_in_one_long_line(lines: int) -> Work:
    return refuses("ab, " * 10 * lines + "\n", "-" + "ab, " * 10 * lines + "x\n+y\n")


@feature
def resuming_every_other_hunk(lines: int) -> Work:
    edit = sample(lines)
    stale = [[*rows[:3], rows[3] + "!", *rows[4:]] for rows in edit.hunks]
    hunks = [(stale if n % 2 else edit.hunks)[n] for n in range(len(stale))]
    patch = inputs.codex({"f": edit._replace(hunks=hunks)})
    answers = edit._replace(hunks=edit.hunks[1::2], starts=edit.starts[1::2]).body()

    def work() -> None:
        memory = applypatch.Memory({"f": edit.before})
        try:
            applypatch.apply(patch, memory)
        except applypatch.PatchError as error:
            applypatch.apply(f"*** Resume: {error.resume}\n*** Update File: f\n{answers}", memory)
        assert memory.files == {"f": edit.after}

    return work


@feature
def undo_after_the_lines_have_moved(lines: int) -> Work:
    edit = sample(lines)
    patch = inputs.codex({"f": edit})

    def work() -> None:
        memory = applypatch.Memory({"f": edit.before})
        applypatch.apply(patch, memory)
        memory.files["f"] = "top\n" + edit.after
        applypatch.undo(root=memory)
        assert memory.files == {"f": "top\n" + edit.before}

    return work


@feature
def folders_that_become_files_in_memory(lines: int) -> Work:
    folders = [f"d{n}" for n in range(lines // 20)]
    files = {f"{folder}/f": "x\n" for folder in folders}
    patch = "".join(f"*** Delete File: {name}/f\n*** Add File: {name}\n+x\n" for name in folders)
    return lambda: applypatch.apply_to_files(patch, files)


def adds_and_undoes(paths: list[str], root: object) -> Work:
    patch = "".join(f"*** Add File: {path}\n+x\n" for path in paths)
    return lambda: (applypatch.apply(patch, root), applypatch.undo(root=root))


@feature
def many_files_and_as_many_ignore_patterns(lines: int) -> Work:
    numbers = range(lines // 20)
    memory = applypatch.Memory({".gitignore": "".join(f"*.e{n}\n" for n in numbers)})
    return adds_and_undoes([f"f{n}" for n in numbers], memory)


@feature
def many_files_in_one_folder(lines: int) -> Work:
    return adds_and_undoes([f"f{n}" for n in range(lines // 50)], tempfile.mkdtemp())


@feature
def many_files_in_a_remote_folder(lines: int) -> Work:
    remote = applypatch.Remote("env", tempfile.mkdtemp())
    return adds_and_undoes([f"f{n}" for n in range(lines // 400)], remote)


@feature
def deep_folders(lines: int) -> Work:
    return adds_and_undoes(["d/" * min(lines // 100, 1000) + "f"], tempfile.mkdtemp())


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
        assert child.receive()["result"]["_meta"]["applypatch"]["ok"]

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
            if " ".join(sys.argv[2:]) not in name:
                continue
            small, large = milliseconds(make(lines)), milliseconds(make(10 * lines))
            print(f"| {name} | {small:.2f} | {large:.1f} | {large / small:.1f} x |", flush=True)
    edit = inputs.edit(200_000, 1)
    stale = refuses(edit.before, edit.body().replace("\n-", "\n-stale "))
    print(f"\nOne failing hunk in 200,000 lines is explained in {milliseconds(stale, 3):.0f} ms.")


if __name__ == "__main__":
    main()
