"""Reading SEARCH/REPLACE blocks."""

import pytest

import applypatch
from support import codes, refused


def block(old="x\n", new="y\n"):
    return f"<<<<<<< SEARCH\n{old}=======\n{new}>>>>>>> REPLACE\n"


def paths(text):
    return [op.path for op in applypatch.parse(text).operations for _ in op.replacements]


def applied(text, before):
    return applypatch.apply_to_files(f"f\n{text}", {"f": before})["f"]


@pytest.mark.parametrize(
    "head",
    ["src/a.py", "`src/a.py`", "**src/a.py**", "### src/a.py", "src/a.py:", "File: src/a.py",
     "Here is the change.\n\nsrc/a.py\n```python", "```python\nsrc/a.py", "```python:src/a.py"],
)  # fmt: skip
def test_the_path_however_it_is_dressed(head):
    assert paths(f"{head}\n{block()}") == ["src/a.py"]


@pytest.mark.parametrize("path", ["Makefile", "__init__.py", "[id].tsx", "my notes.md", ".env.in"])
def test_a_path_is_kept_whole(path):
    assert paths(f"{path}\n{block()}") == [path]


def test_a_block_with_no_path_follows_the_one_before():
    text = f"a.py\n{block()}\nThen call os.path instead:\n{block()}b.py\n{block()}{block()}"
    assert paths(text) == ["a.py", "a.py", "b.py", "b.py"]


@pytest.mark.parametrize(
    "text",
    [
        f"a.py\n{block()}Now do the same in b.py, like this:\n{block()}",
        f"a.py\n{block()}Makefile:\n{block()}",
        f"Create new.py\n{block('')}",
        f"cd sub && apply_patch <<'EOF'\na.py\n{block()}EOF\n",
        f"a.py\n{block()}*** Begin Patch\n*** Delete File: b\n*** End Patch\n",
        f'a.py\n{block()}{{"path": "b", "old_string": "x", "new_string": "y"}}\n',
        f"a.py\n{block()}b.py\n<<<<<<< SEA",
        f"a.py\n<<<<<<< SEARCH\nx\n=======\ny\n{block()}",
        "a.py\n<<<<<<< SEARCH\nx\n>>>>>>> REPLACE\n",
    ],
)
def test_what_cannot_be_accounted_for_is_refused(text):
    assert codes(refused(applypatch.parse, text)) == ["parse_error"]


def test_blocks_saved_with_crlf_or_indented_read_the_same():
    text = f"a\n{block()}b\n{block('', 'new')}".replace("new", "new\n")
    indented = "".join("  " + line for line in text.splitlines(True))
    assert applypatch.parse("\ufeff" + text.replace("\n", "\r\n")) == applypatch.parse(text)
    assert applypatch.parse(indented) == applypatch.parse(text)


def test_a_patch_may_hold_a_block_as_text():
    rows = "".join(f"+{line}\n" for line in block().splitlines())
    assert applypatch.apply_to_files(f"*** Add File: a\n{rows}", {}) == {"a": block()}


def test_a_block_is_whole_lines():
    assert applied(block("x = 1\n", "x = 2\n"), "max = 1\nx = 1\n") == "max = 1\nx = 2\n"
    assert codes(refused(applied, block("f()\n", ""), "x = f()\n")) == ["no_match"]


def test_lines_like_the_divider():
    conflict = "<<<<<<< HEAD\nx\n=======\ny\n>>>>>>> topic\n"
    assert applied(block(conflict, "y\n"), conflict) == "y\n"
    assert applied(block("x\n", "Title\n=====\n"), "x\n") == "Title\n=====\n"
    assert "backslash" in str(refused(applied, block("x\n", "Glazing\n=======\n"), "x\n"))
    assert applied(block("x\n", "Glazing\n\\=======\n"), "x\n") == "Glazing\n=======\n"
    headings = "Glazing\n=======\nFirings\n=======\n"
    assert "backslash" in str(refused(applied, block(headings, "z\n"), headings))


def test_a_stated_line_is_one_of_the_original_s():
    first, second = block("top\n", "a\nb\nc\n"), block("b\n", "B\n")
    third = block(":start_line:4\n-------\nx\n")
    assert applied(first + second + third, "top\nx\n-\nx\n") == "a\nB\nc\nx\n-\ny\n"
