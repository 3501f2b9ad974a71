"""Far machines that lack something, and machines that are copies of one another."""

import os
import shutil
import subprocess
import tempfile
from itertools import count
from pathlib import Path

import pytest

import applypatch
import shells
from remote.far import BEFORE, PATCH, Wire, killed_at
from support import codes, envelope, lay, read, refused, snapshot, update

pytestmark = pytest.mark.skipif(os.name == "nt" or os.getuid(), reason="chroot needs root")


@pytest.fixture
def machine():
    """A tree with only busybox in it, and so with no /proc. Its workspace is /ws."""
    shells.need("busybox", "chroot", "ldd")
    with tempfile.TemporaryDirectory() as name:
        top, busybox = Path(name), shutil.which("busybox")
        linked = subprocess.run(["ldd", busybox], capture_output=True, text=True).stdout.split()
        for path in (busybox, *(word for word in linked if word.startswith("/"))):
            (top / path[1:]).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(path, top / path[1:])
        lay(top, {"dev/null": ""})
        for folder in ("tools", "tmp", "ws"):
            (top / folder).mkdir()
        for path, mode in {".": 0o755, "dev/null": 0o666, "tmp": 0o1777}.items():
            (top / path).chmod(mode)
        subprocess.run(["chroot", top, busybox, "--install", "-s", "/tools"], check=True)
        yield top


def into(machine, user=0):
    return ["env", "PATH=/tools", shutil.which("chroot"), f"--userspec={user}:{user}", machine]


def test_undo_sees_only_the_patches_that_this_copy_of_a_machine_has_had(machine):
    def become(name, leaving):
        """Each copy has the same root, by path and by inode."""
        shutil.copytree(machine / "tmp", machine / leaving)
        shutil.rmtree(machine / "tmp")
        shutil.copytree(machine / name, machine / "tmp")

    remote = applypatch.Remote(into(machine), "/ws")
    lay(machine / "ws", {"f": "a\n"})
    shared = applypatch.apply(envelope("*** Add File: early\n+x\n"), remote).id
    shutil.copytree(machine / "tmp", machine / "second")
    theirs = applypatch.apply(update("f", "-a\n+b\n"), remote).id

    become("second", leaving="first")  # where someone has made the same edit by hand
    assert [entry.id for entry in applypatch.log(remote)] == [shared]
    assert codes(refused(applypatch.undo, theirs, root=remote)) == ["undo"]
    applypatch.undo(root=remote)
    assert read(machine / "ws") == {"f": "b\n"}

    become("first", leaving="aside")
    log = [(entry.id, entry.undone) for entry in applypatch.log(remote)]
    assert log == [(theirs, False), (shared, False)]


@pytest.mark.parametrize("is_fresh_each_time", [False, True])
def test_undo_needs_no_lasting_temporary_folder(machine, is_fresh_each_time):
    def run(script):
        shutil.rmtree(machine / "tmp", ignore_errors=True)
        if is_fresh_each_time:
            (machine / "tmp").mkdir()
        return Wire(into(machine), "/ws").run(script)

    lay(machine / "ws", BEFORE)
    applypatch.apply(PATCH, remote := applypatch.Remote(run, "/ws"))
    applypatch.undo(root=remote)
    assert read(machine / "ws") == BEFORE


def test_a_dead_writer_s_turn_ends_where_there_is_no_proc(machine):
    lay(machine / "ws", BEFORE)
    wire = Wire(into(machine), "/ws")
    # The writer alone dies, so that its parent reaps it whatever init does.
    dying = "mv() { kill -9 $process; }\n"
    wire.faults[3] = lambda script: wire.run(dying + script)
    assert codes(refused(applypatch.apply, PATCH, wire.remote, wait=1)) == ["interrupted"]
    assert read(machine / "ws") == BEFORE


def test_a_root_that_is_not_writable_is_patched_and_recovered(machine):
    ws, trees = machine / "ws", []
    lay(ws, {"top": "a\nlong\n", "open/f": "a\n"})
    for path in ("top", "open", "open/f"):
        os.chown(ws / path, 1234, 1234)
    patch = envelope("*** Update File: top\n-long\n*** Move File: open/f -> open/g\n")
    wire = Wire(into(machine, 1234), "/ws")
    for act in (
        lambda: applypatch.apply(patch, wire.remote),
        lambda: applypatch.undo(root=wire.remote),
    ):
        act()
        trees.append(snapshot(ws))
    assert [tree["top"][0] for tree in trees] == [b"a\n", b"a\nlong\n"]
    for step in count(1, 2):
        wire.mend()
        dying = killed_at(step).replace("kill -9 0", "kill -9 $process")
        wire.faults[3] = lambda script, dying=dying: wire.run(dying + script)
        wire.go_down_after(3)
        assert codes(refused(applypatch.apply, patch, wire.remote)) == ["recovery"]
        wire.mend()
        (note,) = applypatch.recover(wire.remote)
        assert snapshot(ws) == trees["rolled back" in note]
        if "completed" in note:
            break
    assert step > 5


def test_a_moved_file_that_cannot_keep_its_group_gives_ours_nothing(machine):
    lay(machine / "ws", {"f": "a\n"})
    os.chown(machine / "ws", 1234, 1234)
    os.chown(machine / "ws/f", 1234, 5678)
    (machine / "ws/f").chmod(0o660)
    remote = applypatch.Remote(into(machine, 1234), "/ws")
    applypatch.apply(update("f", "*** Move to: g\n-a\n+b\n"), remote)
    assert (machine / "ws/g").stat().st_mode & 0o777 == 0o600


def test_a_file_in_a_closed_folder_is_not_said_to_be_missing(machine):
    lay(machine / "ws", {"d/e/f": "a\n"})
    (machine / "ws/d").chmod(0o700)
    remote = applypatch.Remote(into(machine, 1234), "/ws")
    assert "Permission denied" in str(refused(applypatch.apply, update("d/e/f", "-a\n"), remote))
