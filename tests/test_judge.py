"""The guards, the liberties' codes, and what a refusal says of a slip."""

import typing

import pytest

from applypatch import apply_to_files, plan
from applypatch.placing import place
from applypatch.planning.misses import problems_of
from applypatch.values.liberties import LibertyCode
from applypatch.values.patch import Hunk
from applypatch.values.remedies import Voice
from support import PROJECT, codes, envelope, patched, refused, update

LOAD = """\
def load(path):
    data = read(path)
    if not data:
        return None
    return data
"""

# A file, hunks, the result, and the liberties in it.
TAKEN = [
    (
        "say(\u201chi\u201d)\n",
        '-say("hi")\n+cry("hi")\n',
        "cry(\u201chi\u201d)\n",
        "loose_match own_characters",
    ),
    ("a\n\tb\n", " a\n     b\n+    c\n", "a\n\tb\n\tc\n", "loose_match reindented"),
    ("a\nb\n", " a\n-b\n-\n", "a\n", "end_of_file"),
    ("a\n", " a\n+b\n\n+c\n", "a\nb\n\nc\n", "lost_mark"),
    ("a\nb\nc\n", "-a\n ...\n-c\n", "b\n", "skipped_lines"),
    ("a\nb\nc\n", "-a\n+x\n-c\n+y\n", "x\nb\ny\n", "split_hunk"),
    ("a\nb\n", "@@\n-x\n+x\n@@\n-b\n", "a\n", "idle_hunk"),
    ("a\n  x\nb\n  x\n", "@@\n a\n@@\n-  x\n+  y\n", "a\n  y\nb\n  x\n", "same_block"),
    ("a\n  x\nb\n  x\n", "@@ -9 +9 @@ b\n-  x\n+  y\n", "a\n  x\nb\n  y\n", "same_block"),
    ("a:\n  x\nc\n", "@@ a:\n+b:\n+  y\n", "a:\n  x\nb:\n  y\nc\n", "after_block"),
    ("f(\n  a,\n)\n", "@@ f(\n+  b,\n", "f(\n  b,\n  a,\n)\n", ""),
    (
        "a {\n\tb {\n\t\tx\n\t}\n}\n",
        " \t\t\tx\n+\t\t}\n+\t\tc {\n \t\t}\n",
        "a {\n\tb {\n\t\tx\n\t}\n\tc {\n\t}\n}\n",
        "loose_match reindented",
    ),
]


@pytest.mark.parametrize(("text", "hunks", "after", "taken"), TAKEN)
def test_each_liberty_is_reported_with_its_code(text, hunks, after, taken):
    result = plan(update("f.js", hunks), {"f.js": text}.get)
    assert result.files[0].after.text == after
    assert [liberty["code"] for liberty in result.to_dict()["liberties"]] == taken.split()


def test_the_manual_lists_every_liberty_of_placing():
    page, names = (PROJECT / "docs/placement.md").read_text("utf-8"), typing.get_args(LibertyCode)
    placing = names[names.index("loose_match") : names.index("after_block") + 1]
    assert [name for name in placing if f"`{name}`" not in page] == []


def test_a_literal_hunk_is_not_moved_by_another_hunk_s_slip():
    hunks = "@@\n-a\n+b\n@@\n     c(\n+            d,\n"
    assert patched("    a\n    c(\n", hunks, "f.js") == "    b\n    c(\n            d,\n"


def test_a_hunk_sent_twice_does_not_skip_down_from_a_twin_to_its_own_result():
    text, hunk = "old\none\ntwo\nx\nnew\none\ntwo\nend\n", "-old\n+new\n one\n two\n end\n"
    assert codes(refused(patched, text, hunk, "f")) == ["already_applied"]


def test_spaces_that_align_stay_spaces_when_tabs_shift():
    assert patched("\t\ta\n", "-\ta\n+\tb(c,\n+\t  d)\n", "f") == "\t\tb(c,\n\t\t  d)\n"


# A file, hunks, and what the refusal must say.
SAID = [
    (LOAD, "-    data = read(file)\n     if not data:\n-        return {}\n", "Line 4 differs"),
    (LOAD, " def load(path):\n+    x()\n         return None\n", "Lines 2 to 3 are not quoted"),
    (LOAD, " def load(path):\n-    while busy:\n-        sleep(10)\n", "stand nowhere"),
    (LOAD + "\n" * 20 + "last(1)\n", " def load(path):\n+    x\n last(1)\n", "apart, at line 26"),
    (LOAD, "-class Zebra(Quux):\n", "Nothing like these lines"),
    (LOAD, "@@\n def load(path):\n@@\n+    x()\n", "and so does the file"),
    (LOAD, "-2 |     data = read(path)\n", "a listing's line numbers"),
    (LOAD, "-def load(path):\n-    ...\n-    return data\n", "Dots cannot stand"),
    (LOAD, "-    data = read(\n", "Only the start of a line"),
    ("le caf\xe9 noir\n", "-le caf\xc3\xa9 noir\n", "mojibake"),
    ("le caf\xe9 noir\nfin\n", " le caf? noir\n fin\n+th?.\n", "may share the slip"),
    ("x" * 400 + " end\n", "-" + "x" * 400 + " fin\n", ">> 1 | ..." + "x" * 39 + " end"),
    ("a = [\n  first,\n  second\n]\n", "   first,\n   second,\n+  third\n", "has no comma"),
    ("a\nb  c\nd\n", "@@\n-a\nb c\n-d\n", "a line with no mark"),
]


@pytest.mark.parametrize(("text", "hunks", "words"), SAID)
def test_a_refusal_holds_what_the_retry_needs(text, hunks, words):
    assert words in str(refused(patched, text, hunks, "f.js"))


def test_a_result_elsewhere_is_not_called_already_applied():
    error = refused(patched, "a {\n  x = 1\n}\nb {\n  x = 2\n}\n", "-x = 1\n+  x = 2\n", "f.js")
    assert "already" not in str(error)


def test_a_string_edit_is_offered_old_text_and_no_marker():
    placement = place("a\nx\nb\nx\n", [Hunk(("-x", "+y"))])
    (problem,) = problems_of(placement, Voice("edit"), False, 1)
    assert problem.recovery.count("the old text") == 2
    assert "@@" not in problem.recovery


@pytest.mark.parametrize(
    "comment",
    [
        "// ... existing code ...",
        "/* rest of the function remains the same */",
        "{/* \u2026 other props \u2026 */}",
        "<!-- ... unchanged ... -->",
        "# rest of the code",
    ],
)
def test_a_placeholder_refuses_a_hunk_and_an_overwrite(comment):
    assert codes(refused(patched, "a\nb\n", f"-a\n-b\n+{comment}\n", "f")) == ["placeholder"]
    add = envelope(f"*** Add File: f\n+{comment}\n")
    assert codes(refused(apply_to_files, add, {"f": "a\nb\n"}, overwrite=True)) == ["placeholder"]


@pytest.mark.parametrize("line", ["...rest,", "...existing", "# Keep the same order.", "[...rest]"])
def test_code_and_plain_comments_are_no_placeholders(line):
    assert patched("a\nb\n", f"-a\n-b\n+{line}\n", "f") == line + "\n"
