"""Undo, in a file that has been edited since."""

import pytest

import applypatch
from support import codes, envelope, refused, update

TEXT = "".join(f"line {n}\n" for n in range(20))
TWO = "def a():\n    x = 1\n    return None\n\n\ndef b():\n    x = 1\n    return 2\n\n\nz = 1\n"
TO_LIST = "-    return None\n+    return []\n"


def edited(text, hunks, *later, path="f.py"):
    """A workspace after a patch, and then some replacements by hand."""
    memory = applypatch.Memory({path: text})
    applypatch.apply(update(path, hunks), memory)
    for old, new in later:
        assert old in memory.files[path]
        memory.files[path] = memory.files[path].replace(old, new, 1)
    return memory


def undone(*scene, **options):
    memory = edited(*scene, **options)
    applypatch.undo(root=memory)
    (text,) = memory.files.values()
    return text


def stuck(*scene, **options):
    return refused(applypatch.undo, root=edited(*scene, **options))


@pytest.mark.parametrize("later", ["line 0\n", "line 9\n", "line 11\n", "line 19\n"])
def test_later_edits_are_kept(later):
    for mine in ("mine\nand more\n", "", later + "mine\n", "mine\n" + later):
        assert undone(TEXT, "-line 10\n+edit\n", (later, mine)) == TEXT.replace(later, mine)


@pytest.mark.parametrize(
    "later",
    [
        [("return []", "return [x]"), ("return 2", "return []")],
        [("return []\n", "return [x]\n\n\ndef c():\n    x = 1\n    return []\n")],
        [("def a", "def old_a"), ("z = 1\n", "z = 1\n\n\ndef a():\n    return [0]\n")],
        [("def a():\n    x = 1\n    return []\n\n\n", ""), ("return 2", "return []")],
    ],
)
def test_a_like_line_in_another_function_is_left_alone(later):
    assert codes(stuck(TWO, TO_LIST, *later)) == ["overlap"]


def test_a_twin_is_not_taken_for_lines_that_are_gone():
    body = "".join(f"    step({n})\n" for n in range(10))
    one = "def {}():\n" + body + "    return {}\n" + body
    text = one.format("a", 2) + one.format("b", 1)
    later = one.format("b", 2), ""
    assert codes(stuck(text, "-    return 1\n+    return 2\n", later)) == ["overlap"]


def test_a_like_line_in_a_new_section_is_left_alone():
    later = "port = 2\n", "port = 3\n[b]\nport = 2\n"
    assert codes(stuck("[a]\nport = 1\n[z]\n", "-port = 1\n+port = 2\n", later, path="f.ini")) == [
        "overlap"
    ]


def test_a_copy_made_since_keeps_the_change():
    copy = "def c():\n    x = 1\n    return []\n\n\n"
    assert undone(TWO, TO_LIST, ("def a", copy + "def a")) == copy + TWO


def test_a_change_taken_back_by_hand_is_passed_over():
    memory = edited("import os\nimport re\nx = 1\n", "-x = 1\n+x = 2\n")
    applypatch.apply(update("f.py", "-import os\n import re\n"), memory)
    memory.files["f.py"] = "import os\nimport re\nx = 2\n"
    assert applypatch.undo(root=memory).unchanged == ("f.py",)
    applypatch.undo(root=memory)
    assert memory.files["f.py"] == "import os\nimport re\nx = 1\n"


@pytest.mark.parametrize("hunk", ["-line 10\n", "-line 10\n+edit\n"])
@pytest.mark.parametrize("above", ["line 0\n", "line 8\n", "line 11\n", "line 19\n"])
def test_a_line_put_back_elsewhere_is_not_doubled(hunk, above):
    assert "twice" in str(stuck(TEXT, hunk, (above, above + "line 10\n")))


def test_a_removed_line_may_be_used_in_another_function():
    later = "return 2", "return None"
    assert undone(TWO, TO_LIST, later) == TWO.replace(*later)


def test_lines_added_to_a_new_function_are_not_left_to_another():
    hunk = "+def c():\n+    y = 1\n z = 1\n"
    assert "added since" in str(stuck(TWO, hunk, ("y = 1\n", "y = 1\n    y += 1\n")))


def test_a_loose_undo_does_not_break_the_syntax():
    later = '"a": 1\n', '"a": 1\n  ,"b": 2\n'
    assert codes(stuck("{\n}\n", ' {\n+  "a": 1\n', later, path="f.json")) == ["syntax"]


@pytest.mark.parametrize(
    "save", [lambda text: text.replace("\n", "\r\n"), "\ufeff".__add__, str.rstrip]
)
@pytest.mark.parametrize("n", [0, 10, 19])
def test_a_file_saved_in_another_way_keeps_that_way(save, n):
    memory = edited(TEXT, f"-line {n}\n+edit\n")
    memory.files["f.py"] = save(memory.files["f.py"])
    applypatch.undo(root=memory)
    assert memory.files["f.py"] == save(TEXT)


def test_a_large_file_is_searched_only_as_far_as_it_was_checked():
    block = "".join(f"row {n}\n" for n in range(40_000))
    text = block.replace("row 7\n", "edit\n") + block
    hunk = "-row 7\n+edit\n"
    assert undone(text, hunk, ("row 0\n", "")) == text.removeprefix("row 0\n")
    assert codes(stuck(text, hunk, (text[: len(block) - 1], ""))) == ["overlap"]


def test_a_deleted_file_that_was_put_back_is_left_as_it_is():
    memory = applypatch.Memory({"f": "f\n", "g": "g\n"})
    applypatch.apply(envelope("*** Delete File: f\n*** Delete File: g\n"), memory)
    memory.files["f"] = "f\n"
    assert applypatch.undo(root=memory).paths == ("g",)


def test_a_stuck_undo_names_the_patch_before():
    memory = edited(TEXT, "-line 1\n+one\n")
    applypatch.apply(update("f.py", "-line 10\n+edit\n"), memory)
    memory.files["f.py"] = memory.files["f.py"].replace("edit", "mine")
    error = refused(applypatch.undo, root=memory)
    earlier = error.problems[0].remedy.subject
    assert earlier in str(error)
    assert "apply_patch log" not in str(error)
    applypatch.undo(earlier, memory)
    assert memory.files["f.py"] == TEXT.replace("line 10", "mine")
