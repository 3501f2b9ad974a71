"""Hunks that quote their lines at another depth than the file has."""

import json

import pytest

from applypatch import apply_to_files
from support import codes, patched, refused

GO = 'func f() {\n\tswitch p {\n\tcase "a":\n\t\tone()\n\t}\n}\n'
STEPS = "steps:\n- name: Lint\n  run: lint\n"
CALL = "def f():\n    go(\n        a,\n    )\n    stop()\n"
IF = "function f() {\n  a()\n  if (b) {\n    c()\n  }\n}\n"
JOB = "class J:\n    def a(self):\n        go(\n            1)\n\n    def c(self):\n        pass\n"


def hunk(text, after, shift):
    """The change from `text` to `after`, whose quoted lines are `shift` deeper."""
    old, new = text.splitlines(), after.splitlines()
    top = next((n for n, line in enumerate(old) if line != new[n]), len(old))
    kept = next(n for n in range(len(old) - top, -1, -1) if not n or old[-n:] == new[-n:])
    rows = [" " + shift + line for line in old[max(top - 2, 0) : top]]
    rows += ["-" + shift + line for line in old[top : len(old) - kept]]
    rows += ["+" + line for line in new[top : len(new) - kept]]
    rows += [" " + shift + line for line in old[len(old) - kept :][:1]]
    return [row if row[1:].strip() else row[0] for row in rows]


EDITS = [
    (GO, GO.replace("\t}", '\tcase "b":\n\t\ttwo()\n\t}'), "\t"),
    (STEPS, STEPS + "- name: Test\n  run: test\n", "  "),
    (CALL, CALL.replace("a,\n", "a,\n        b,\n"), "    "),
    (IF, IF.replace("(b) {", "(b ||\n      d) {"), "  "),
    (IF, IF.replace("c()\n", "c()\n  }\n  if (d) {\n    e()\n"), "  "),
    (JOB, JOB.replace("    def c", "    def b(self):\n        pass\n\n    def c"), "    "),
]


@pytest.mark.parametrize(("text", "after", "shift"), EDITS)
def test_a_whole_hunk_a_level_off_is_moved(text, after, shift):
    rows = hunk(text, after, shift)
    rows = ["+" + shift + row[1:] if row[0] == "+" and row[1:] else row for row in rows]
    assert patched(text, "\n".join(rows) + "\n", "f") == after


@pytest.mark.parametrize(("text", "after", "shift"), [EDITS[2], EDITS[4]])
def test_added_lines_at_their_real_depth_stay_there(text, after, shift):
    assert patched(text, "\n".join(hunk(text, after, shift)) + "\n", "f") == after


@pytest.mark.parametrize("count", [2, 5])
def test_a_line_that_fits_inside_and_after_an_unquoted_block_is_refused(count):
    calls = [f"step{n}()\n" for n in range(count)]
    text = "def f():\n    if x:\n        log(1)\n" + "".join("    " + call for call in calls)
    rows = "+    log(2)\n" + "".join(" " + call for call in calls)
    assert codes(refused(patched, text, rows)) == ["indentation"]


def test_a_move_that_would_take_the_next_line_into_a_new_block_is_refused():
    text = "def f():\n    for a in b:\n        one()\n        two()\n"
    rows = "             one()\n+        for c in d:\n+            go()\n             two()\n"
    assert codes(refused(patched, text, rows)) == ["indentation"]


def test_new_text_that_shares_the_depth_of_the_one_line_that_is_off_is_refused():
    text = "/**\n */\nf() {\n\tgo()\n\tstop()\n}\n"
    old = "     */\nf() {\n\tgo()\n\tstop()\n}"
    new = old + "\n/**\n     */\ng() {\n\tif (a)\n\t\tb()\n}"
    edit = {"path": "f", "old_string": old, "new_string": new}
    assert codes(refused(apply_to_files, json.dumps(edit), {"f": text})) == ["indentation"]


def test_a_long_hunk_is_not_moved_when_its_new_line_also_fits_as_written():
    lines = ["a:", "  one", "b:", "  two", "c:", "  three"]
    text = "top:\n" + "".join(f"  {line}\n" for line in lines)
    rows = "".join(f"     {line}\n" for line in lines) + "+    four\n"
    assert codes(refused(patched, text, rows, "f")) == ["indentation"]


def test_an_indentation_that_another_hunk_shows_to_be_wrong_is_not_written():
    text = "class A {\n  a: {\n    x: 1;\n  };\n}\nclass B {\n  b: 1;\n}\n"
    hunks = "     a: {\n-        x: 1;\n+        x: 2;\n@@\n class B {\n+    c: 1;\n"
    assert codes(refused(patched, text, hunks, "f.ts")) == ["indentation"]
