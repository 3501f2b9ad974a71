"""Seeded files that look like source code, and patches to them."""

import random
from typing import NamedTuple

WORDS = "value items count result index buffer config request handler name total path cache".split()
SHAPES = (
    "    {a}_{n} = {b}.get({c!r}, {n})",
    "    {a}.append({b}({c}, limit={n}))",
    "    # Keep {a} in step with {b} ({n})",
    "    assert {a} is not None",
    "    {a} += 1",
)


class Edit(NamedTuple):
    before: str
    after: str
    hunks: list[list[str]]
    """Marked rows, with three lines of context."""
    starts: list[int]

    def body(self, numbered: bool = False) -> str:
        heads = [f"@@ -{n},7 +{n},7 @@" if numbered else "@@" for n in self.starts]
        return "".join(
            row + "\n"
            for head, rows in zip(heads, self.hunks, strict=True)
            for row in (head, *rows)
        )


def edit(lines: int, hunks: int, seed: int = 0) -> Edit:
    """A file of functions, and one changed line in each of `hunks` places spread through it."""
    chance, old = random.Random(seed), []
    for n in range(lines):
        a, b, c = chance.sample(WORDS, 3)
        shape = {0: "def {a}_{n}({b}, {c}):", 10: "    return {a}", 11: ""}.get(n % 12)
        old.append((chance.choice(SHAPES) if shape is None else shape).format(a=a, b=b, c=c, n=n))
    new, rows, starts = list(old), [], []
    for k in range(hunks):
        at = (2 * k + 1) * lines // (2 * hunks) // 12 * 12 + 3
        new[at] = f"    changed({k})"
        context = [" " + line for line in old[at - 3 : at + 4]]
        rows.append([*context[:3], "-" + old[at], "+" + new[at], *context[4:]])
        starts.append(at - 2)
    return Edit("\n".join(old) + "\n", "\n".join(new) + "\n", rows, starts)


def codex(edits: dict[str, Edit]) -> str:
    sections = "".join(f"*** Update File: {path}\n{e.body()}" for path, e in edits.items())
    return f"*** Begin Patch\n{sections}*** End Patch\n"


def unified(edits: dict[str, Edit]) -> str:
    return "".join(f"--- a/{p}\n+++ b/{p}\n{e.body(numbered=True)}" for p, e in edits.items())
