#!/usr/bin/env python3
"""Turn one release of a package into another by a real diff, and compare byte for byte.

    releases.py pypi:django:5.0:5.1 npm:svelte:5.1.0:5.16.0 --run "$PWD/.venv/bin/apply_patch"

Each pair goes through `git diff -M` and `diff -ruN`, and is then undone. Binary files are left
out. Published code is taken to be sound, so any syntax note is counted as false.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from make_drift import release
from score import lay, read


def output(*command: str | Path, cwd: Path, data: bytes = b"") -> bytes:
    env = os.environ | {
        "XDG_STATE_HOME": str(cwd.parent / "state"),
        "GIT_CONFIG_GLOBAL": os.devnull,
    }
    return subprocess.run(command, cwd=cwd, input=data, env=env, capture_output=True).stdout


def check(spec: str, command: str, top: Path) -> bool:
    registry, name, *versions = spec.split(":")
    top.mkdir()
    for side, version in zip("ab", versions, strict=True):
        files = release(registry, name, version, suffixes=("",))
        lay(top / side, {path: ("file", data) for path, data in files.items() if b"\0" not in data})
    output("git", "init", "-q", cwd=top)
    output("git", "add", "-f", "a", "b", cwd=top)
    tree = output("git", "write-tree", cwd=top).decode().strip()
    diffs = {
        "git diff -M": output("git", "diff", "-M", f"{tree}:a", f"{tree}:b", cwd=top),
        "diff -ruN": output("diff", "-ruN", "a", "b", cwd=top),
    }
    old, new, held = read(top / "a"), read(top / "b"), True
    for tool, diff in diffs.items():
        ws = shutil.copytree(top / "a", top / tool)
        answer = json.loads(output(command, "--json", "--root", ".", cwd=ws, data=diff))
        if not answer["ok"]:
            print(answer["text"])
        now = read(ws)
        # diff writes nothing at all about an empty file that comes or goes.
        unsaid = {p for p in old.keys() ^ new.keys() if not (old | new)[p][1] and tool[0] == "d"}
        same = all(now.get(p) == new.get(p) for p in (now.keys() | new.keys()) - unsaid)
        output(command, "undo", "--root", ".", cwd=ws)
        undone = read(ws) == old
        edited = Counter(
            Path(f["path"]).suffix for f in answer.get("files", ()) if f["kind"] == "update"
        )
        notes = [note for note in answer["notes"] if "parsed before" in note]
        print(
            f"{spec}, {tool}: {len(answer.get('files', ()))} files, "
            f"{'same' if same else 'DIFFERENT'}, {'undone' if undone else 'NOT UNDONE'}; "
            f"{len(notes)} syntax notes; most edited: {dict(edited.most_common(4))}",
            *notes,
            sep="\n    ",
        )
        held &= same and undone
    return held


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("releases", nargs="+", metavar="REGISTRY:NAME:OLD:NEW")
    parser.add_argument("--run", required=True, help="the command, by absolute path or PATH")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="releases-") as tmp:
        held = [check(spec, args.run, Path(tmp, str(n))) for n, spec in enumerate(args.releases)]
    return int(not all(held))


if __name__ == "__main__":
    sys.exit(main())
