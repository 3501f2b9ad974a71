"""A random change to a tree, and what git, diff, svn and hg each write for it."""

import os
import random
import shutil
import subprocess
from typing import NamedTuple

from support import git, lay

NAMES = [
    *("f", "f.orig", "a/f", "b/g", "d/e/f.txt", "d/b c.txt", "é.md", "語/x", 'q"uote', "it's"),
    *("-dash", "$HOME", "ends ", "x b/y", "back\\slash", "tab\there", "Index: z", "--- n"),
]
LINES = [
    *("", " ", "}", "- item", "-", "-- ", "-- a/f", "++ b/f", "+", "@@ -1 +1 @@", "\\ x", "\tt"),
    *("*** End Patch", "*** Begin Patch", "diff --git a/f b/f", "```", "naïve", "\x0c", "EOF"),
]
MESSAGES = [
    "Plain",
    "Flags\n\n-Wall is on\n+1 from me\n- a bullet\n@@ here",
    "Quoting\n\n*** Begin Patch\n*** Delete File: f\n*** End Patch\ncd d",
    "Naïve\n\nOnly in tests: a thing.\nIndex: none\ncommit 1234567",
]


class Change(NamedTuple):
    before: dict[str, bytes]
    after: dict[str, bytes]
    copies: dict[str, str]
    """Where each moved or copied file came from."""
    executable: set[str]
    message: str

    @property
    def paths(self):
        return {p for p in self.before | self.after if self.before.get(p) != self.after.get(p)}

    @property
    def empty(self):
        """The empty files that come or go."""
        return {p for p in self.paths if not self.before.get(p) and not self.after.get(p)}

    @property
    def has_binary(self):
        touched = self.paths | set(self.copies.values())
        return any(b"\0" in tree.get(p, b"") for p in touched for tree in (self.before, self.after))


def draw(seed, names=NAMES):
    chance = random.Random(seed)

    def lines(most, ending):
        texts = (chance.choice([*LINES, *[f"line {chance.random()}"] * 12]) for _ in range(most))
        return [text.encode() + ending for text in texts][: chance.randint(1, most)]

    def content():
        kind = chance.random()
        if kind < 0.1:
            return b"" if kind > 0.02 else b"\0\1binary" + chance.randbytes(9)
        text = b"".join(lines(25, b"\r\n" if kind < 0.2 else b"\n"))
        return text[:-1] if kind > 0.9 else b"caf\xe9\n" + text if kind > 0.87 else text

    def edited(text):
        rows = text.splitlines(keepends=True)
        crlf = (b"\r" in text) != (chance.random() < 0.05)
        for _ in range(chance.randint(1, 3)):
            at = chance.randint(0, len(rows))
            new = lines(3, b"\r\n" if crlf else b"\n") if chance.random() < 0.8 else []
            rows[at : at + chance.randint(0, 2)] = new
        return b"".join(rows)

    free = chance.sample(names, len(names))
    before = {free.pop(): content() for _ in range(chance.randint(1, 4))}
    after, copies = {free.pop(): content() for _ in range(chance.randint(0, 1))}, {}
    for name, text in before.items():
        fate = chance.choice(["edit", "edit", "edit", "keep", "delete", "move", "copy", "rewrite"])
        if fate in ("move", "copy"):
            copies[target := free.pop()] = name
            after[target] = chance.choice([text, edited(text)])
        if fate not in ("delete", "move"):
            after[name] = {"keep": text, "rewrite": content()}.get(fate, edited(text))
    executable = {name for name in after if chance.random() < 0.1}
    return Change(before, after, copies, executable, chance.choice(MESSAGES))


def by_git(change, top):
    git(top, "init", "-q")
    lay(top, change.before)
    git(top, "add", "-A")
    git(top, "commit", "-qm", "Before")
    _become(top, change)
    for name in change.executable:
        (top / name).chmod(0o755)
    git(top, "add", "-A")
    git(top, "commit", "--allow-empty", "-qm", change.message)
    forms = [
        *(f"diff {flags} HEAD~ HEAD" for flags in ("--no-renames", "-C -C", "-B -M", "-U0", "-U1")),
        *(f"diff {flags} HEAD~ HEAD" for flags in ("--no-prefix", "--binary", "-W", "--stat -p")),
        *("diff -R HEAD HEAD~", "diff --word-diff HEAD~ HEAD", "show --color"),
        "format-patch -1 --stdout --cover-letter --thread",
        "diff --src-prefix=old/ --dst-prefix=newer/ --full-index HEAD~ HEAD",
        "-c core.quotePath=false -c diff.suppressBlankEmpty=true diff HEAD~ HEAD",
        *("show", "show --format=fuller --raw -p --summary", "log -1 -p --stat", "show --oneline"),
        *(f"format-patch -1 --stdout {flag}" for flag in ("", "--attach", "--inline", "--no-stat")),
        "format-patch -1 --stdout --base=HEAD~ --signature=Ann",
    ]
    return {form: git(top, *form.split()) for form in forms}


def by_diff(change, top):
    for folder, files in {"a": change.before, "b": change.after}.items():
        for name in (folder, {"a": "old", "b": "new"}[folder]):
            (top / name).mkdir()
            lay(top / name, files)
    forms = ["-ruN a b", "-ruN old new", "-rN -U0 a b", "-ru a b", "-rcN a b", "-rN a b"]
    return {form: _run(top, "diff", *form.split(), fine=(0, 1)) for form in forms}


def by_svn(change, top):
    _run(top, "svnadmin", "create", "repository")
    _run(top, "svn", "checkout", (top / "repository").as_uri(), "work")

    def svn(*args):
        return _run(top / "work", "svn", "--config-dir", top / "config", *args)

    lay(top / "work", change.before)
    svn("add", "--force", ".")
    svn("commit", "-m", "Before")
    for target, source in change.copies.items():
        svn("copy", "--parents", "--", source, target)
    for name in change.before.keys() - change.after.keys():
        svn("delete", "--", name)
    lay(top / "work", change.after)
    svn("add", "--force", ".")
    forms = ["", "--patch-compatible", "--git", "--git --show-copies-as-adds"]
    return {form: svn("diff", *form.split()) for form in forms}


def by_hg(change, top):
    _run(top, "hg", "init")
    lay(top, change.before)
    _run(top, "hg", "commit", "-Aqm", "Before")
    _become(top, change)
    for target, source in change.copies.items():
        verb = "copy" if source in change.after else "rename"
        _run(top, "hg", verb, "--after", "--", source, target)
    _run(top, "hg", "commit", "-Aqm", change.message, "--config", "ui.allowemptycommit=1")
    forms = ["diff -c .", "diff --git -c .", "export", "export --git", "log -pv -r ."]
    return {form: _run(top, "hg", *form.split()) for form in forms}


def _become(top, change):
    for name in change.before:
        (top / name).unlink()
    lay(top, change.after)


def _run(cwd, program, *args, fine=(0,)):
    env = os.environ | {"LC_ALL": "C.UTF-8", "HGRCPATH": "", "HGUSER": "test", "TZ": "EST5"}
    done = subprocess.run([shutil.which(program), *args], cwd=cwd, env=env, capture_output=True)
    assert done.returncode in fine, done.stderr
    return done.stdout
