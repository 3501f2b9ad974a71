"""Ignore files hide what `git check-ignore` says, with `core.ignoreCase` on or off.

For a long run: SEEDS=3000 pytest tests/properties/test_ignore.py
"""

import os
import random
import subprocess

import pytest

from applypatch import apply_to_files
from applypatch.workspaces.ignore import Ignores
from support import codes, envelope, git, lay, posix_only, refused

PLAIN = ["a", "b", "ab", "1", ".", "-", " ", "]", "!", "#", "é", "*", "*", "?", "\\*", "\\ ", "\\!"]
CLASSES = ["[ab]", "[!a]", "[^b]", "[a-c]", "[]a]", "[z-a]", "[[:digit:]]", "[[:alpha:]-]", "[a/]"]
ODD = ["[", "[]", "[!]", "\\", "[[:nope:]]", "[[:a]", "[a-]", "[\\]]", "[+-1]", "[a-\\c]", "[é]"]
# Git folds no capital that stands alone in brackets or is escaped; we do, and so hide more.
CAPITALS = ["A", "aB", "[A-C]", "[[:upper:]]"]
NAMES = [
    "a",
    "b",
    "ab",
    "ba",
    "A",
    "Ab",
    "z",
    "1",
    "a.b",
    "a b",
    "a ",
    "-",
    "]",
    "!a",
    "#",
    "é",
    "*",
]


def pattern(chance):
    rare = chance.choice([ODD, CAPITALS])

    def name():
        if chance.random() < 0.15:
            return "**"
        pieces = chance.choices([*PLAIN * 3, *CLASSES, *rare], k=chance.randint(1, 2))
        # Some versions of git take `a**/` for `a` and then `**/`, against their own manual.
        return "".join(pieces).replace("**", "*")

    names = [
        chance.choice([name(), name(), *NAMES[:3]]) for _ in range(chance.choice([1, 1, 2, 4]))
    ]
    start, end = chance.choice(["", "", "/", "!", "!/"]), chance.choice(["", "", "", "/", "  "])
    return start + "/".join(names) + end


def hidden_by_git(top, paths, ignore_case):
    options = ["-c", f"core.ignoreCase={ignore_case}", "check-ignore", "--stdin", "-z"]
    try:
        said = git(top, *options, input="".join(f"./{path}\0" for path in paths).encode())
    except subprocess.CalledProcessError as error:
        assert error.returncode == 1, error.stderr
        return set()
    return {path.removeprefix("./") for path in said.decode().split("\0") if path}


@posix_only("odd file names")
@pytest.mark.parametrize("seed", range(int(os.environ.get("SEEDS", "60"))))
def test_we_hide_what_git_would(ws, seed):
    chance = random.Random(seed)
    ending = chance.choice(["\n", "\r\n"])
    files = {
        folder: "".join(pattern(chance) + ending for _ in range(chance.randint(1, 8)))
        for folder in ("", "a/", "a/b/")
    }
    git(ws, "init", "-q")
    lay(ws, {folder + ".gitignore": text for folder, text in files.items()})
    folders = [*NAMES[:2] * 8, *NAMES]
    paths = {
        "/".join([*chance.choices(folders, k=chance.randint(0, 4)), chance.choice(NAMES)])
        for _ in range(300)
    }
    ours = {f"/{folder}.rooignore": text.encode() for folder, text in files.items()}
    ignores = Ignores("/", ours.get)
    hidden = {path for path in paths if ignores.rule(path, (ws / path).is_dir())}
    assert hidden == hidden_by_git(ws, paths, True) | hidden_by_git(ws, paths, False), files


@pytest.mark.parametrize(
    ("rules", "path"),
    [
        ("\ufeffÉTÉ.txt\r\n", "e\u0301te\u0301.TXT"),
        ("[K]ey", "key"),
        ("*.env\n!Demo.env", "demo.env"),
    ],
)
def test_no_spelling_shows_a_hidden_file(rules, path):
    patch = envelope(f"*** Add File: {path}\n+x\n")
    assert codes(refused(apply_to_files, patch, {".rooignore": rules})) == ["ignored"]


def test_many_wildcards_do_not_hang():
    rules = "*a" * 40 + "[b]\n" + "**/a*/" * 40 + "[b]\n"
    assert Ignores("/", {"/.rooignore": rules.encode()}.get).rule("/".join(["a" * 90] * 90)) is None
