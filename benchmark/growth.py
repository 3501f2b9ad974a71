"""Time each feature at one size and at ten times that. Nothing may grow faster than its input.

./dev growth
"""

import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import applypatch
import inputs

Work = Callable[[], object]
FEATURES: dict[str, Callable[[int], Work]] = {}
LINES = 2000  # with one hunk for each hundred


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
        with suppress(applypatch.PatchError):
            try:
                applypatch.apply_to_files(patch, {"f": text})
            except applypatch.PatchError as error:
                assert len(str(error).encode()) <= 8192
                raise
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
