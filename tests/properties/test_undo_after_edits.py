"""After random later edits, undo restores just the patch's own lines, or refuses.

Each line carries a tag that the file does not show, so the test knows which of two like lines is
the patch's. Bodies are drawn from a few statements, so that like lines are everywhere.
"""

import random
from itertools import count
from typing import NamedTuple

import pytest

import applypatch
from support import update

BODY = ["x = 1", "x += 1", "log(x)", "check(x)", "return x", "return None", "return []"]


class Line(NamedTuple):
    text: str
    tag: str = ""


class Scene:
    has_copy = False

    def __init__(self, seed):
        self.chance, self.names = random.Random(seed), count()
        self.lines = [line for _ in range(self.chance.randint(2, 6)) for line in self.function()]
        self.memory = applypatch.Memory({"f.py": text_of(self.lines)})

    def statement(self):
        return "    " + self.chance.choice([*BODY, *BODY, f"step_{next(self.names)}()"])

    def function(self, body=None):
        body = body or [self.statement() for _ in range(self.chance.randint(2, 7))]
        return [Line(text) for text in (f"def f{next(self.names)}():", *body, "")]

    def statements(self):
        return [n for n, line in enumerate(self.lines) if line.text.startswith(" ")]

    def patch(self):
        """Replace, add or remove a line. A removed one stays in the list, as a line of no text."""
        n = self.chance.choice(self.statements())
        old, new = self.lines[n].text, self.statement()
        while new == old:
            new = self.statement()
        self.old, self.new = self.chance.choice([([old], [new]), ([], [new]), ([old], [])])
        rows = [*("-" + text for text in self.old), *("+" + text for text in self.new)]
        rows = [" " + line.text for line in self.lines[:n]] + rows
        rows += [" " + line.text for line in self.lines[n + len(self.old) :]]
        applypatch.apply(update("f.py", "@@\n" + "\n".join(rows) + "\n"), self.memory)
        self.lines[n : n + len(self.old)] = [Line("".join(self.new), "patch")]

    def edit(self, spans):
        """One edit by hand, within one of these functions."""
        start, end = self.chance.choice(spans)
        n, lines = self.chance.randrange(start + 1, end), self.lines
        match self.chance.choice(["add", "change", "remove", "new", "copy", "delete", "like"]):
            case "add":
                lines.insert(n, Line(self.statement()))
            case "change" if lines[n].text and (text := self.statement()) != lines[n].text:
                lines[n] = Line(text)
            case "remove" if lines[n].text:
                del lines[n]
            case "new":
                lines[end:end] = self.function()
            case "copy":
                self.has_copy = True
                lines[start:start] = self.function(
                    [it.text for it in lines[start + 1 : end] if it.text]
                )
            case "delete" if len(spans) > 1 and not self.has_copy:  # that would be a rename
                del lines[start:end]
            case "like" if self.new:
                lines.insert(n, Line(self.new[0]))

    def spans(self):
        heads = [n for n, line in enumerate(self.lines) if line.text.startswith("def")]
        return list(zip(heads, [*heads[1:], len(self.lines)], strict=True))

    def own(self):
        return next((n for n, line in enumerate(self.lines) if line.tag), None)

    def undo(self):
        """The text afterwards, or None for a refusal."""
        self.memory.files["f.py"] = text_of(self.lines)
        try:
            applypatch.undo(root=self.memory)
        except applypatch.PatchError:
            return None
        return self.memory.files["f.py"]

    def restored(self):
        if (n := self.own()) is None:  # then only an added line that is gone needs no refusal
            return None if self.old else text_of(self.lines)
        return text_of([*self.lines[:n], *map(Line, self.old), *self.lines[n + 1 :]])


def text_of(lines):
    return "".join(line.text + "\n" for line in lines if line.text or not line.tag)


def functions(text):
    return {block.partition("\n")[0]: block for block in text.split("def ")}


@pytest.mark.parametrize("batch", range(10))
def test_undo_never_touches_another_function(batch):
    for seed in range(batch * 100, batch * 100 + 100):
        scene = Scene(seed)
        scene.patch()
        home = next(scene.lines[a].text[4:] for a, b in scene.spans() if a < scene.own() < b)
        for _ in range(scene.chance.randint(1, 5)):
            scene.edit(scene.spans())
        if (text := scene.undo()) is not None:
            before, after = functions(text_of(scene.lines)), functions(text)
            assert before | {home: ""} == after | {home: ""}, seed


@pytest.mark.parametrize("batch", range(10))
def test_edits_to_other_functions_seldom_stop_it_and_never_mislead_it(batch):
    undone = 0
    for seed in range(batch * 100, batch * 100 + 100):
        scene = Scene(seed)
        scene.patch()
        for _ in range(scene.chance.randint(1, 4)):
            if others := [(a, b) for a, b in scene.spans() if not a < scene.own() < b]:
                scene.edit(others)
        text = scene.undo()
        assert text in (None, scene.restored()), seed
        undone += text is not None
    assert undone >= 95


@pytest.mark.parametrize("batch", range(10))
def test_among_distinct_lines_it_restores_exactly_its_own(batch):
    for seed in range(batch * 100, batch * 100 + 100):
        scene = Scene(seed)
        scene.statement = lambda scene=scene: f"    step_{next(scene.names)}()"
        scene.lines = [line for _ in range(3) for line in scene.function()]
        scene.memory.files["f.py"] = text_of(scene.lines)
        scene.patch()
        scene.new = []  # so no later edit makes a like line in the same function
        for _ in range(scene.chance.randint(1, 5)):
            scene.edit(scene.spans())
        text = scene.undo()
        assert text in (None, scene.restored()), seed
