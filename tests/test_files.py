"""Operations on real files, and the bytes and metadata that they leave alone."""

import os

import pytest

import applypatch
from support import (
    codes,
    envelope,
    git,
    lay,
    needs_links,
    posix_only,
    read,
    refused,
    snapshot,
    update,
)

BYTES = {
    "insert in crlf": (b"a\r\nb\r\n", "+x\n a\n", b"x\r\na\r\nb\r\n"),
    "mixed replace": (b"a\r\nb\nc\r\n", "-a\n-b\n+x\n+y\n+z\n", b"x\r\ny\nz\nc\r\n"),
    "append unended crlf": (b"a\r\nb", " b\n+c\n", b"a\r\nb\r\nc"),
    "delete unended last": (b"a\r\nb", "-b\n", b"a"),
    "delete everything": (b"a\n", "-a\n", b""),
    "fill empty": (b"", "+a\n", b"a\n"),
    "insert above mark": (b"\xef\xbb\xbfa\n", "+x\n a\n", b"\xef\xbb\xbfx\na\n"),
    "delete first under mark": (b"\xef\xbb\xbfa\nb", "-a\n", b"\xef\xbb\xbfb"),
    "mark alone": (b"\xef\xbb\xbf", "+a\n", b"\xef\xbb\xbfa\n"),
    "mark quoted": (b"\xef\xbb\xbfa\n", "-\ufeffa\n+\ufeffb\n", b"\xef\xbb\xbfb\n"),
    "other separators": (b"a\x0cb\rc\nd\n", "-d\n+e\n", b"a\x0cb\rc\ne\n"),
    "gain final newline": (b"a", "-a\n\\ No newline at end of file\n+a\n", b"a\n"),
    "utf-32": ("\ufeffa\n".encode("utf-32-le"), "-a\n+é\n", "\ufeffé\n".encode("utf-32-le")),
    "utf-16-be": ("\ufeffa\n".encode("utf-16-be"), "-a\n+é\n", "\ufeffé\n".encode("utf-16-be")),
}


@pytest.mark.parametrize("case", BYTES)
def test_only_the_changed_bytes_change(ws, case):
    before, hunk, after = BYTES[case]
    lay(ws, {"f": before})
    result = applypatch.apply(update("f", hunk), ws)
    assert (ws / "f").read_bytes() == after
    applypatch.undo(root=ws)
    assert (ws / "f").read_bytes() == before
    if not case.startswith("utf-"):
        git(ws, "apply", input=result.diff.encode())
        assert (ws / "f").read_bytes() == after


def test_a_named_encoding_is_used_and_none_is_guessed(ws):
    lay(ws, {"f": b"caf\xe9\nx\n"})
    assert "its encoding" in str(refused(applypatch.apply, update("f", "-x\n+é\n"), ws))
    assert "set the encoding" in str(refused(applypatch.apply, update("f", "-café\n"), ws))
    assert codes(refused(applypatch.apply, update("f", "+語\n"), ws, encoding="cp1252")) == [
        "encoding"
    ]
    applypatch.apply(update("f", " café\n-x\n+é\n").encode(), ws, encoding="cp1252")
    assert (ws / "f").read_bytes() == b"caf\xe9\n\xe9\n"


@pytest.mark.parametrize("patch_codec", ["utf-8", "cp1252"])
def test_a_new_file_takes_the_named_encoding(ws, patch_codec):
    patch = envelope("*** Add File: f\n+é\n").encode(patch_codec)
    applypatch.apply(patch, ws, encoding="cp1252")
    assert (ws / "f").read_bytes() == b"\xe9\n"


def test_a_patch_names_its_codec_by_its_mark_only(ws):
    patch = envelope("*** Add File: f\n+é\n")
    assert codes(refused(applypatch.apply, patch.encode("cp1252"), ws)) == ["encoding"]
    applypatch.apply(patch.encode("utf-16"), ws)
    assert read(ws) == {"f": "é\n"}


def test_a_binary_file_moves_but_is_not_edited(ws):
    lay(ws, {"f": b"a\n\0\xff"})
    assert codes(refused(applypatch.apply, update("f", "-a\n"), ws)) == ["binary"]
    applypatch.apply(envelope("*** Move File: f -> g\n"), ws)
    assert (ws / "g").read_bytes() == b"a\n\0\xff"


def test_another_hard_link_keeps_the_old_content(ws):
    lay(ws, {"f": "a\n"})
    os.link(ws / "f", ws.parent / "store")
    applypatch.apply(update("f", "-a\n+b\n"), ws)
    assert ((ws / "f").read_text(), (ws.parent / "store").read_text()) == ("b\n", "a\n")


@pytest.mark.parametrize(
    "body",
    [
        "*** Update File: f\n-a\n+b\n",
        "*** Move File: f -> d/g\n-a\n+b\n",
        "*** Delete File: f\n*** Add File: f\n+b\n",
    ],
)
@pytest.mark.skipif(not hasattr(os, "setxattr"), reason="only Linux has os.setxattr")
def test_mode_owner_and_attributes_stay(ws, body):
    lay(ws, {"f": "a\n"})
    owner = (1234, 1234) if os.geteuid() == 0 else (os.geteuid(), os.getegid())
    os.chown(ws / "f", *owner)
    (ws / "f").chmod(0o750)
    os.setxattr(ws / "f", "user.note", b"kept")
    (change,) = applypatch.apply(envelope(body), ws).files
    info = (ws / change.path).stat()
    assert (info.st_uid, info.st_gid, info.st_mode & 0o777) == (*owner, 0o750)
    assert os.getxattr(ws / change.path, "user.note") == b"kept"


@pytest.mark.parametrize(
    "make", ["read-only", pytest.param("fifo", marks=posix_only("FIFOs")), "folder"]
)
def test_what_is_not_a_writable_file_is_refused(ws, make):
    path = ws / "f"
    makers = {"fifo": lambda: os.mkfifo(path), "folder": path.mkdir}
    makers.get(make, lambda: path.touch(0o444))()
    error = refused(applypatch.apply, envelope("*** Delete File: f\n"), ws)
    assert codes(error) == ["read_only" if make == "read-only" else "not_a_file"]


@needs_links
def test_a_move_takes_the_link_and_not_its_target(ws):
    lay(ws, {"t": "a\n"})
    (ws / "l").symlink_to("t")
    applypatch.apply(envelope("*** Move File: l -> m\n-a\n+b\n"), ws)
    assert (os.readlink(ws / "m"), read(ws)) == ("t", {"t": "b\n", "m": "b\n"})


@needs_links
def test_an_edit_through_a_link_and_one_to_its_target_both_count(ws):
    lay(ws, {"t": "a\nb\n"})
    (ws / "l").symlink_to("t")
    applypatch.apply(envelope("*** Update File: l\n-a\n+x\n*** Update File: t\n-b\n+y\n"), ws)
    assert (ws / "t").read_text() == "x\ny\n"


@needs_links
def test_nothing_is_written_through_a_link_that_the_patch_removes(ws):
    lay(ws, {"d/f": "a\n"})
    (ws / "l").symlink_to("d")
    error = refused(applypatch.apply, envelope("*** Delete File: l\n*** Add File: l/g\n+x\n"), ws)
    assert codes(error) == ["bad_path"]


def test_nothing_goes_inside_a_file():
    patch = envelope("*** Add File: a\n*** Add File: a/b\n*** Add File: c/d\n*** Add File: c\n")
    assert codes(refused(applypatch.apply_to_files, patch, {})) == ["not_a_file"] * 2


@posix_only("modes")
def test_git_can_swap_files_and_folders_and_undo_brings_them_back(ws, tmp_path):
    before = {"a": "1\n", "b/c": "2\n", "gone/x": "3\n", "p": "p\n" * 20, "q": "q\n" * 20}
    after = {"a/c": "4\n", "b": "5\n", "p": "q\n" * 20, "q": "p\n" * 20}
    lay(tmp_path / "old", before)
    lay(tmp_path / "new", after)
    git(tmp_path, "init", "-q")
    git(tmp_path, "add", "old", "new")
    top = git(tmp_path, "write-tree").strip().decode()
    lay(ws, before)
    (ws / "gone").chmod(0o700)
    applypatch.apply(git(tmp_path, "diff", "-B", "-M", f"{top}:old", f"{top}:new"), ws)
    assert snapshot(ws) == snapshot(tmp_path / "new")
    applypatch.undo(root=ws)
    assert snapshot(ws) == snapshot(tmp_path / "old")
    assert (ws / "gone").stat().st_mode & 0o777 == 0o700


def test_a_result_counts_each_file_net(ws):
    lay(ws, {"f": "a\nb\nc\n", "g": "x\n", "same": "s\n"})
    body = (
        "*** Delete File: g\n*** Update File: f\n-a\n+1\n*** Move File: f -> h\n-1\n+2\n+3\n"
        "*** Add File: n\n+n\n*** Update File: same\n s\n"
    )
    result = applypatch.apply(envelope(body), ws)
    assert [(c.kind, c.old_path, c.path, c.added, c.removed) for c in result.files] == [
        ("delete", None, "g", 0, 1),
        ("move", "f", "h", 2, 1),
        ("add", None, "n", 1, 0),
    ]
    assert str(result) == (
        "Success. Updated the following files:\nA n\nM h\nD g\nnote: same: unchanged"
    )


def test_in_memory_leaves_its_input_alone_and_keeps_its_keys():
    files = {"./f": "a\n"}
    assert applypatch.apply_to_files(update("f", "-a\n+b\n"), files) == {"./f": "b\n"}
    assert files == {"./f": "a\n"}
