#!/usr/bin/env python3
"""Known edits to real source, written as thinly as models write them, and judged by the truth.

    ./dev thin [--seed 2] [--dump wrong.jsonl]

make_drift.py keeps only the cases whose right result is beyond doubt; this keeps them all, so a
refusal is never an error here. A result that is not the truth is one of two things:

    literal   the patch, read exactly as its format says, has that one result
    GUESSED   the result needed a tolerance or a judgement, and that went wrong

The edits are random, so many break their file. One that also needs a liberty must be refused, and
is counted apart, as unparsable. Slips are drawn evenly, so the totals are no field rates.
"""

import argparse
import json
import os
import random
import re
import sys
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import dataclass, field, replace

import applypatch
from make_drift import release

LANGUAGES = {
    ".py": "py", ".js": "js", ".ts": "ts", ".c": "c", ".h": "c", ".yml": "yaml", ".yaml": "yaml",
    ".json": "json", ".md": "md",
}  # fmt: skip
WEIGHTS = {"py": 5, "js": 3, "ts": 2, "c": 2, "yaml": 1, "json": 1, "md": 1}
SLIPS = (
    "none", "reorder", "stale-target", "stale-context", "drop-blank", "skip-lines", "misquote",
    "dedent-all", "indent-quoted-only", "twice", "reindented-file", "requoted-file", "numbers-off",
)  # fmt: skip
VERDICTS = ("right", "refused", "unparsable", "literal", "GUESSED")
DEFINITION = re.compile(r"\s*(async |export |static )*(def|class|function)\b|#+ |\S.*[{:]\s*$")


@dataclass
class Edit:
    at: int  # the first line removed, or the line that the new ones go before
    removed: int
    added: list[str]
    above: int = 0  # lines of context
    below: int = 0
    landmark: str | None = None
    rows: list[str] = field(default_factory=list)
    number: int | None = None


def indent(line):
    return line[: len(line) - len(line.lstrip())]


def as_yaml(value, pad=""):
    items = value.items() if isinstance(value, dict) else [(None, item) for item in value]
    for key, item in items:
        head = f"{pad}-" if key is None else f"{pad}{key}:"
        if isinstance(item, dict | list) and item:
            yield head
            yield from as_yaml(item, pad + "  ")
        else:
            yield f"{head} {json.dumps(item)}"


def load(specs, rng, most=300):
    """Up to `most` files of each language, as (name, lines). YAML is also made from JSON."""
    corpus = defaultdict(list)
    for spec in specs:
        for path, data in sorted(release(*spec.split(":"), tuple(LANGUAGES)).items()):
            text = data.decode(errors="replace")
            lines = text.split("\n")
            plain = not re.search("[\r\0\f\ufeff\ufffd]", text) and lines.pop() == ""
            if plain and 30 <= len(lines) <= 1200 and max(map(len, lines)) < 250:
                corpus[LANGUAGES[os.path.splitext(path)[1]]].append((os.path.basename(path), lines))
    for _, lines in corpus["json"]:
        with suppress(ValueError):
            made = list(as_yaml(json.loads("\n".join(lines))))
            corpus["yaml"] += [("made.yaml", made)] if len(made) >= 20 else []
    return {k: rng.sample(files, min(most, len(files))) for k, files in corpus.items() if files}


def reworded(line, rng, suffix):
    word = rng.choice(list(re.finditer(r"[^\W_]+", line)))
    return line[: word.end()] + suffix + line[word.end() :]


def has_words(line):
    return any(map(str.isalnum, line))


def head_above(lines, at):
    """The nearest enclosing line that reads like a definition or a heading."""
    depth = len(indent(lines[at]))
    for line in reversed(lines[:at]):
        if line.startswith("#") and DEFINITION.match(line) and not depth:
            return line
        if line.strip() and len(indent(line)) < depth:
            if DEFINITION.match(line):
                return line
            depth = len(indent(line))
    return None


def make_edits(lines, rng):
    solid = [n for n, line in enumerate(lines) if has_words(line) and 3 <= n < len(lines) - 6]
    centre = rng.choice(solid)
    pool = solid if rng.random() < 0.5 else [n for n in solid if abs(n - centre) < 40]
    edits = []
    for at in sorted(rng.sample(pool, min(len(pool), rng.choice((1, 2, 2, 3, 4))))):
        if edits and at < edits[-1].at + 9:
            continue
        line, kind = lines[at], rng.choice(("change",) * 3 + ("grow", "delete", "insert", "insert"))
        new = reworded(line, rng, f"New{len(edits)}")
        edit = {
            "change": Edit(at, 1, [new]),
            "grow": Edit(at, 1, [new, line] if rng.random() < 0.5 else [line + " x", new]),
            "delete": Edit(at, rng.choice((1, 1, 2)), []),
            "insert": Edit(at + rng.choice((0, 1)), 0, [new]),
        }[kind]
        edit.above, edit.below = rng.choice((0, 0, 1, 2)), rng.choice((0, 0, 0, 1, 2))
        if not edit.removed and not (edit.above or edit.below) and rng.random() < 0.97:
            edit.above, edit.below = (1, 0) if edit.at > at else (0, 1)
        edit.landmark = head_above(lines, at - edit.above) if rng.random() < 0.2 else None
        edits.append(edit)
    return edits


def write_rows(edit, lines):
    end = edit.at + edit.removed
    edit.rows = [
        *(" " + line for line in lines[max(edit.at - edit.above, 0) : edit.at]),
        *("-" + line for line in lines[edit.at : end]),
        *("+" + line for line in edit.added),
        *(" " + line for line in lines[end : end + edit.below]),
    ]


def edited(lines, edits):
    lines = list(lines)
    for edit in sorted(edits, key=lambda edit: -edit.at):
        lines[edit.at : edit.at + edit.removed] = edit.added
    return lines


def slip_up(slip, lines, edits, rng):
    """Spoil the patch or the file. Gives the file as patched and the right result (None if only a
    refusal is right), or nothing at all if this slip cannot be made here."""
    one, now, after = rng.choice(edits), list(lines), edited(lines, edits)
    if slip in ("drop-blank", "skip-lines"):
        one.above = rng.choice((2, 3))
        write_rows(one, lines)
    context = [n for n, row in enumerate(one.rows) if row[0] == " " and has_words(row)]
    if slip == "reorder":
        if len(edits) < 2:
            return None
        edits.insert(0, edits.pop(rng.randrange(1, len(edits))))
    elif slip == "stale-target":  # someone else has changed the line that the hunk removes
        if not one.removed:
            return None
        now[one.at], after = reworded(now[one.at], rng, "Other"), None
    elif slip == "stale-context":
        if not context:
            return None
        k = rng.choice(context)
        n = one.at - one.above + k - (len(one.added) if k >= one.above else 0)
        now[n] = reworded(now[n], rng, "Other")
        after = edited(now, edits)
    elif slip == "drop-blank":
        inner = [n for n in range(1, len(one.rows) - 1) if one.rows[n] == " "]
        inner = [n for n in inner if n - 1 in context and n + 1 in context]
        if not inner:
            return None
        del one.rows[inner[0]]
    elif slip == "skip-lines":
        one.rows[0] = " " + lines[max(one.at - one.above - rng.randint(1, 6), 0)]
    elif slip == "misquote":
        if not context:
            return None
        k = rng.choice(context)
        one.rows[k] = reworded(one.rows[k], rng, "s")
    elif slip in ("dedent-all", "indent-quoted-only"):
        pad = min((indent(row[1:]) for row in one.rows if row[1:].strip()), key=len)
        if not pad:
            return None
        cut, marks = (
            min(len(pad), rng.choice((1, 2, 4, 4))),
            " -+" if slip == "dedent-all" else " -",
        )
        one.rows = [row[0] + row[1 + cut :] if row[0] in marks else row for row in one.rows]
    elif slip == "twice":
        now = after
    elif slip in ("reindented-file", "requoted-file"):
        unit = rng.choice(("  ", "\t"))

        def formatted(line):
            if slip == "requoted-file":
                return line.replace("'", '"')
            return indent(line).replace("    ", unit) + line.lstrip()

        now = list(map(formatted, lines))
        restyle = str if slip == "requoted-file" else formatted
        after = edited(now, [replace(e, added=list(map(restyle, e.added))) for e in edits])
        if all(lines[edit.at] == now[edit.at] for edit in edits):
            return None
    elif slip == "numbers-off":  # a unified diff whose line numbers the model has miscounted
        for edit in edits:
            edit.number = max(edit.at - edit.above + 1 + rng.randint(-8, 8), 1)
            edit.landmark = None
    return now, after


def patch_text(name, edits):
    out = ["*** Begin Patch", f"*** Update File: {name}"]
    for edit in edits:
        old, new = (sum(row[0] != mark for row in edit.rows) for mark in "+-")
        head = f"@@ -{edit.number},{old} +{edit.number},{new} @@" if edit.number else "@@"
        out += ["@@", f" {edit.landmark}"] * bool(edit.landmark) + [head, *edit.rows]
    return "\n".join([*out, "*** End Patch", ""])


def is_literal(lines, edits):
    """Whether exact matching, with file order and line numbers, leaves the patch one reading."""

    def places(quoted):
        return [n for n in range(len(lines)) if lines[n : n + len(quoted)] == quoted]

    steps = []  # for each landmark and hunk: its places, its size, and whether it changes anything
    for edit in edits:
        quoted = [row[1:] for row in edit.rows if row[0] != "+"]
        if not quoted:  # at its line number, or appended if it is alone and not indented
            if edit.number or (len(edits) == 1 and not edit.landmark and not indent(edit.added[0])):
                continue
            return False
        found = places(quoted)
        if edit.landmark:
            steps.append((places([edit.landmark]), 1, False))
        steps.append(
            (
                [edit.number - 1] if edit.number and edit.number - 1 in found else found,
                len(quoted),
                True,
            )
        )
    if all(len(found) == 1 for found, _, _ in steps):
        return True
    earliest, floor = [], 0
    for found, size, _ in steps:
        earliest.append(next((at for at in found if at >= floor), None))
        if earliest[-1] is None:
            return False
        floor = earliest[-1] + size
    limit = len(lines)
    for (found, size, changes), first in zip(reversed(steps), reversed(earliest), strict=True):
        limit = max(at for at in found if at + size <= limit)
        if changes and limit != first:
            return False
    return True


def trial(corpus, slip, rng):
    language = rng.choices(list(corpus), [WEIGHTS[language] for language in corpus])[0]
    name, lines = rng.choice(corpus[language])
    if not any(map(has_words, lines[3:-6])):
        return None
    edits = make_edits(lines, rng)
    for edit in edits:
        write_rows(edit, lines)
    if not (spoiled := slip_up(slip, lines, edits, rng)):
        return None
    before, after = (part and "\n".join(part) + "\n" for part in spoiled)
    case = {
        "slip": slip,
        "name": name,
        "patch": patch_text(name, edits),
        "before": before,
        "after": after,
    }
    try:
        got = applypatch.apply_to_files(case["patch"], {name: before})[name]
    except applypatch.PatchError as error:
        only_syntax = all(problem.code == "syntax" for problem in error.problems)
        return case | {"verdict": "unparsable" if only_syntax else "refused"}
    verdict = "right" if got == after else "literal" if is_literal(spoiled[0], edits) else "GUESSED"
    return case | {"verdict": verdict, "got": got}


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("releases", nargs="+", help="pypi:NAME:VERSION or npm:NAME:VERSION")
    parser.add_argument("--trials", type=int, default=1000, help="for each slip")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--slip", choices=SLIPS, action="append")
    parser.add_argument("--dump", help="write the guessed results here, as JSON lines")
    parser.add_argument(
        "--most", type=float, default=0.05, help="percent that may be guessed wrong"
    )
    parser.add_argument("--least", type=float, default=0, help="percent that must be right")
    args = parser.parse_args()
    corpus = load(args.releases, random.Random(args.seed))
    guessed, total = [], Counter()
    for slip in args.slip or SLIPS:
        rng, verdicts = random.Random(f"{args.seed}{slip}"), Counter()
        while verdicts.total() < args.trials:
            if case := trial(corpus, slip, rng):
                verdicts[case["verdict"]] += 1
                guessed += [case] * (case["verdict"] == "GUESSED")
        total += verdicts
        print(
            f"{slip:19}",
            *(f"{verdicts[v]:5} {v}" for v in VERDICTS),
        )
    if args.dump:
        with open(args.dump, "w") as file:
            file.writelines(json.dumps(case) + "\n" for case in guessed)
    right, wrong = (100 * total[v] / total.total() for v in ("right", "GUESSED"))
    print(f"{right:.1f}% right, {total['GUESSED']} of {total.total()} guessed wrong ({wrong:.2f}%)")
    print(f"{100 * total['unparsable'] / total.total():.1f}% refused only as unparsable")
    return int(wrong > args.most or right < args.least)


if __name__ == "__main__":
    sys.exit(main())
