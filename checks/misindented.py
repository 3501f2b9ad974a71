#!/usr/bin/env python3
"""Real edits between two releases, each sent with a slip in its indentation.

    misindented.py pypi:django:5.0:5.1 npm:svelte:5.1.0:5.16.0

A refusal is no error. Read each wrong result: an edit that is only a part of re-indenting a block
leaves its file badly nested, and cannot be told from a sound edit with a slip.
"""

import argparse
import random
import sys
from collections import Counter, defaultdict
from dataclasses import replace

import applypatch
from make_drift import edits, indent

CONTEXT = ((0, 0), (1, 0), (0, 1), (1, 1), (2, 1), (2, 2), (3, 3))


def level_of(lines):
    if any(line.startswith("\t") for line in lines):
        return "\t"
    return "  " if any(indent(line) == 2 for line in lines) else "    "


def slips(hunk, level):
    deeper = hunk.map(lambda line: level + line if line.strip() else line)
    shallower = hunk.map(lambda line: line.removeprefix(level))
    yield "all a level deeper", deeper
    yield "a tab more", hunk.map(lambda line: "\t" + line if line.strip() else line)
    yield "quoted lines deeper", replace(deeper, new=hunk.new)
    if hunk.old:
        yield "removed lines deeper", replace(hunk, old=deeper.old)
    if hunk.lead:
        yield "one line deeper", replace(hunk, lead=deeper.lead[:1] + hunk.lead[1:])
    if all(line.startswith(level) for line in hunk.quoted + hunk.new if line.strip()):
        yield "all a level shallower", shallower
        yield "quoted lines shallower", replace(shallower, new=hunk.new)


def verdict(edit, patch):
    try:
        result = applypatch.apply_to_files(patch, {edit.path: edit.before})[edit.path]
    except applypatch.PatchError:
        return "refused"
    return "right" if result == edit.after else "WRONG"


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("releases", nargs="+", metavar="REGISTRY:NAME:OLD:NEW")
    parser.add_argument("--most", type=int, default=1000, help="edits")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    chance, verdicts = random.Random(args.seed), defaultdict(Counter)
    pool = [replace(e, hunks=[h]) for spec in args.releases for e in edits(spec) for h in e.hunks]
    for edit in chance.sample(pool, min(args.most, len(pool))):
        hunk = edit.hunks[0].cut(*chance.choice(CONTEXT))
        if len(edit.places(hunk.quoted)) != 1:
            continue
        for name, slipped in slips(hunk, level_of(edit.lines)):
            found = verdict(edit, edit.sent([slipped]))
            verdicts[name][found] += 1
            if found == "WRONG":
                print(f"WRONG, {name}:\n{edit.sent([slipped])}")
    for name, counts in verdicts.items():
        print(f"{name:23}", ", ".join(f"{n} {found}" for found, n in counts.most_common()))
    return int(any(counts["WRONG"] for counts in verdicts.values()))


if __name__ == "__main__":
    sys.exit(main())
