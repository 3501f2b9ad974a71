import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count

import pytest

import applypatch
from applypatch.workspaces.local.lock import Lock
from support import PROJECT, codes, envelope, lay, read, refused, run, snapshot, update

OLD = {"a": "a\n", "b": "b\n", "from": "m\n", "becomes-folder": "f\n"}
NEW = {"a": "A\n", "b": "B\n", "d/e/to": "m\n", "becomes-folder/in": "n\n"}
PATCH = envelope(
    "*** Update File: a\n-a\n+A\n*** Update File: b\n-b\n+B\n*** Move File: from -> d/e/to\n"
    "*** Delete File: becomes-folder\n*** Add File: becomes-folder/in\n+n\n"
)
JOURNAL = ".applypatch-journal"


def struck(ws, faults, *args):
    command = [sys.executable, PROJECT / "tests/crashing.py", faults, *(args or [PATCH])]
    return subprocess.run(command, cwd=ws, capture_output=True).returncode


def reset(ws, files=OLD):
    for entry in ws.iterdir():
        shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
    lay(ws, files)
    return snapshot(ws)


def crash_when(ws, condition):
    """Kill the commit at the first step at which `condition` holds, and return that step."""
    for n in count(1):
        reset(ws)
        assert struck(ws, f"{n}:SIGKILL") == 9
        if condition(read(ws)):
            return n
    return None


def half_done(files):
    return (files["a"], files["b"]) == ("A\n", "b\n")


@pytest.fixture
def trees(ws):
    """The only two states allowed. A first patch sets up the history folder."""
    applypatch.apply(envelope("*** Add File: first\n"), ws)
    return {"completed": reset(ws, NEW), "rolled back": reset(ws)}


def test_a_kill_at_every_step_leaves_old_or_new_and_recovery_says_which(ws, trees):
    outcomes = []
    for n in count(1):
        reset(ws)
        logged = len(applypatch.log(ws))
        if struck(ws, f"{n}:SIGKILL") == 0:
            break
        said = " ".join(applypatch.recover(ws))
        outcomes.append("completed" if "completed" in said else "rolled back")
        assert snapshot(ws) == trees[outcomes[-1]], n
        assert len(applypatch.log(ws)) == logged + (outcomes[-1] == "completed")
    assert outcomes == sorted(outcomes, reverse=True)
    assert set(outcomes) == set(trees)


def test_a_kill_at_every_step_of_a_single_edit(ws, trees):
    for n in count(1):
        reset(ws)
        status = struck(ws, f"{n}:SIGKILL", update("a", "-a\n+A\n"))
        applypatch.recover(ws)
        assert read(ws) in (OLD, OLD | {"a": "A\n"})
        if status == 0:
            break
    assert n > 8


def test_a_kill_at_every_step_of_a_rollback(ws, trees):
    last = crash_when(ws, lambda files: "becomes-folder/in" in files)
    for n in count(last + 1):
        reset(ws)
        status = struck(ws, f"{last}:EIO,{n}:SIGKILL")
        applypatch.recover(ws)
        assert snapshot(ws) == trees["rolled back"], n
        if status == 1:
            break
    assert n > last + 10


def test_a_kill_at_every_step_of_recovery(ws, trees):
    last = crash_when(ws, lambda files: "becomes-folder/in" in files)
    for n in count(1):
        reset(ws)
        struck(ws, f"{last}:SIGKILL")
        status = struck(ws, f"{n}:SIGKILL", "recover")
        applypatch.recover(ws)
        assert snapshot(ws) == trees["rolled back"], n
        if status == 0:
            break
    assert n > 10


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_a_signal_rolls_back_with_no_recovery(ws, trees, name):
    step = crash_when(ws, half_done)
    reset(ws)
    assert struck(ws, f"{step}:{name}") != 0
    assert snapshot(ws) == trees["rolled back"]


def test_the_next_patch_recovers_first(ws, trees):
    crash_when(ws, half_done)
    assert "rolled back" in run(ws, PATCH).stdout
    assert snapshot(ws) == trees["completed"]


@pytest.mark.parametrize(("edited", "rest"), [("a", NEW), ("b", OLD)])
def test_a_file_edited_after_the_crash_keeps_the_tree_that_it_was_edited_in(
    ws, trees, edited, rest
):
    crash_when(ws, half_done)
    (ws / edited).write_text("mine\n")
    applypatch.recover(ws)
    assert read(ws) == rest | {edited: "mine\n"}


def test_edits_on_both_sides_of_a_crash_lose_nothing(ws, trees):
    crash_when(ws, half_done)
    lay(ws, {"a": "mine\n", "b": "also mine\n"})
    said = str(refused(applypatch.recover, ws))
    (original,) = ws.glob("a.*.orig")
    assert read(ws) == OLD | {"a": "mine\n", "b": "also mine\n", original.name: "a\n"}
    assert "edited since: a" in said


def test_a_journal_counts_only_where_it_was_written(ws, trees, tmp_path):
    crash_when(ws, half_done)
    clone = shutil.copytree(ws, tmp_path / "clone")
    cloned = read(clone)
    assert "ignored" in str(applypatch.apply(update("b", "-b\n+c\n"), clone))
    assert read(clone) == cloned | {"b": "c\n"}


@pytest.mark.parametrize("left", [b"", b'{"format": 1, "id', bytes(200)])
def test_a_journal_that_was_cut_off_is_cleared(ws, left):
    lay(ws, {JOURNAL: left})
    assert "rolled back" in applypatch.recover(ws)[0]
    assert read(ws) == {}


def write_journal(ws, text):
    (ws / JOURNAL).touch()
    inodes = [ws.stat().st_ino, (ws / JOURNAL).stat().st_ino]
    (ws / JOURNAL).write_text(text.replace('"INODES"', json.dumps(inodes)))


@pytest.mark.parametrize("path", ["../victim", "{out}/victim", "door/victim", ".git/victim", "hid"])
def test_even_a_journal_with_the_right_inodes_cannot_pass_the_gate(ws, path):
    sidecar = ".applypatch-x-0.old"
    lay(ws, {sidecar: "evil", f".git/{sidecar}": "evil", ".rooignore": "hid\n"})
    (ws / "door").symlink_to(ws.parent)
    step = {"path": path.format(out=ws.parent), "up": 0, "old": [4, 1], "new": None}
    record = {"format": 1, "id": "x", "inodes": "INODES", "steps": [step], "prune": []}
    write_journal(ws, json.dumps(record) + "\n")
    with suppress(applypatch.PatchError):
        applypatch.recover(ws)
    assert not any(p.exists() for p in (ws.parent / "victim", ws / ".git/victim", ws / "hid"))


def test_a_format_1_journal_is_recovered(ws):
    fixture = PROJECT / "tests/fixtures/journal-1"
    shutil.copytree(fixture / "tree", ws, dirs_exist_ok=True)
    write_journal(ws, (fixture / "journal").read_text())
    assert "rolled back" in applypatch.recover(ws)[0]
    assert read(ws) == OLD


def test_threads_take_turns(ws):
    lay(ws, {"f": "".join(f"line {n}\n" for n in range(40))})
    with ThreadPoolExecutor(8) as pool:
        patches = [update("f", f"-line {n}\n+edit {n}\n") for n in range(40)]
        list(pool.map(lambda patch: applypatch.apply(patch, ws), patches))
    assert read(ws) == {"f": "".join(f"edit {n}\n" for n in range(40))}


@pytest.mark.parametrize("holder", ["ws", "ws/inner"])
def test_the_wait_for_the_lock_is_bounded(ws, holder):
    lay(ws, {"inner/f": ""})
    with Lock(str(ws.parent / holder), 0):
        assert codes(refused(applypatch.apply, update("inner/f", "+x\n"), ws, wait=0)) == ["locked"]


def test_review_holds_no_lock_and_writes_only_what_was_approved(ws):
    lay(ws, {"f": "a\nb\n"})

    def approve(plan):
        assert "-a\n+x\n" in plan.diff
        return applypatch.apply(update("f", "-b\n+meanwhile\n"), ws, wait=0)

    error = refused(applypatch.apply, update("f", "-a\n+x\n"), ws, approve=approve)
    assert (codes(error), read(ws)) == (["changed"], {"f": "a\nmeanwhile\n"})


def test_a_rejected_patch_writes_nothing(ws):
    lay(ws, OLD)
    assert codes(refused(applypatch.apply, PATCH, ws, approve=lambda _: False)) == ["rejected"]
    assert read(ws) == OLD


def test_a_write_that_takes_no_lock_is_not_lost(ws):
    lay(ws, OLD)

    def save(count, done, total):
        lay(ws, {"b": "editor\n"})

    assert codes(refused(applypatch.apply, PATCH, ws, progress=save)) == ["changed"]
    assert read(ws) == OLD | {"b": "editor\n"}
