"""Random trees, and a patch between two of them in each dialect."""

import difflib

from hypothesis import strategies as st

from applypatch.values.text import lines_of

NAMES = ["a.txt", "b c.txt", "d/e.txt", "d/f/g.txt", "é.md"]
WORDS = ["alpha", "  beta", "", "}", "-- x", "++ y", "@@ z", "*** End Patch", "naïve", "\tt", "+"]
DIALECTS = ["codex", "pi", "roo", "unified"]


@st.composite
def tree_pairs(draw):
    """Two trees. Most lines are distinct, so that three lines of context settle every hunk."""
    serial = iter(range(10**6))

    def lines():
        words = draw(st.lists(st.sampled_from(WORDS), max_size=6))
        return [line for word in words for line in (f"{word}\n", f"line {next(serial)}\n")]

    before, after = {}, {}
    for name in draw(st.lists(st.sampled_from(NAMES), min_size=1, max_size=4, unique=True)):
        old = [f"top of {name}\n", *lines(), *lines()]
        fate = draw(st.sampled_from(["add", "delete", "edit", "edit", "keep"]))
        new = list(old)
        for _ in range(draw(st.integers(1, 3)) if fate == "edit" else 0):
            at = draw(st.integers(0, len(new)))
            new[at : at + draw(st.integers(0, 3))] = [f"new {next(serial)}\n", *lines()]
        if fate != "add":
            before[name] = "".join(old)
        if fate != "delete":
            after[name] = "".join(new)
    if before == after:
        after["new.txt"] = "new\n"
    return before, after


def write(dialect, before, after):
    sections = []
    for name in sorted(before | after):
        old, new = before.get(name), after.get(name)
        if old == new:
            continue
        names = f"a/{name}" if old else "/dev/null", f"b/{name}" if new else "/dev/null"
        diff = list(difflib.unified_diff(lines_of(old or ""), lines_of(new or ""), *names))
        header = f"*** {'Update' if old and new else 'Add' if new else 'Delete'} File: {name}\n"
        bare = ["@@\n" if row.startswith("@@") else row for row in diff[2:]]
        if dialect == "unified":
            sections += diff
        elif dialect == "roo":
            sections += [header, *(diff if new else []), "\n"]
        elif dialect == "pi" and old and new:
            sections += [f"*** Move File: {name} -> moved\n", *bare]
            sections += [f"*** Move File: moved -> {name}\n"]
        else:
            sections += [header, *(bare if old and new else bare[1:] if new else [])]
    text = "".join(sections)
    return f"*** Begin Patch\n{text}*** End Patch\n" if dialect in ("codex", "pi") else text


FRAGMENTS = [
    *("*** Begin Patch\n", "*** End Patch\n", " *** End Patch\n", "*** End of File\n"),
    *("*** Move to: d\n", "*** Add File: a.txt/x\n", "*** Delete File: d\n", "*** Resume: 1\n"),
    *(
        "@@\n",
        "@@ alpha\n",
        "@@ -0,0 +1 @@\n",
        "@@ -99 +1,0 @@\n",
        "\\ No newline at end of file\n",
    ),
    *("--- a/a.txt\n", "+++ /dev/null\n", "diff --git a/a.txt b/d\n", "index 1..2\n"),
    *("rename from a.txt\n", "rename to d\n", "copy from a.txt\n", "new mode 100755\n"),
    *("\r", "\n", "\ufeff", "\x00", "\x1b[2J", "\udcff", "\ud800", '"', "{", "```\n", "../", " "),
]


@st.composite
def mutated(draw, patch):
    for _ in range(draw(st.integers(1, 4))):
        pieces = lines_of(patch) if draw(st.integers(0, 3)) else list(patch)
        at, count = draw(st.integers(0, len(pieces))), draw(st.integers(0, 2))
        pieces[at : at + count] = draw(st.lists(st.sampled_from(FRAGMENTS + pieces), max_size=2))
        patch = "".join(pieces)
    return patch
