"""However a resume's answers are mixed, each change lands where it was meant, or it is refused.

Every function has the same few lines, so an answer that is given to the wrong failure still fits.
"""

import random
from typing import NamedTuple

import pytest

import applypatch
from support import envelope, refused

HEADER = "*** Update File: f.py\n"
NAMES = ["alpha", "beta", "gamma", "delta", "omega"]


class Failure(NamedTuple):
    name: str
    old: str
    new: str
    sent: str
    answer: str


def body(name):
    return f"def {name}():\n    t = load_{name}()\n    log(t)\n    return t\n\n"


def failure(name, chance):
    old = chance.choice(["    log(t)\n", "    return t\n"])
    new = f"{old[:-1]} + {chance.choice(['1', name])}\n"
    rows, anchor, landmark = f"-{old}+{new}", f"@@ def {name}():\n", f"@@\n def {name}():\n"
    answers = [anchor + rows, landmark + "@@\n" + rows]
    if chance.random() < 0.4:
        sent, more = f"{anchor}-    gone_{name}(u)\n+{new}", ["@@\n" + rows]
    else:
        sent, more = "@@ def nowhere():\n" + rows, [anchor, landmark]
    return Failure(name, old, new, sent, chance.choice(answers + more))


def is_right_or_refused(seed):
    """True, False, or None for a refusal."""
    chance, bodies = random.Random(seed), {name: body(name) for name in NAMES}
    memory = applypatch.Memory({"f.py": "".join(bodies.values())})
    failures = [failure(name, chance) for name in sorted(chance.sample(NAMES, 3), key=NAMES.index)]
    first = envelope("*** Add File: n\n+n\n" + HEADER + "".join(it.sent for it in failures))
    id = refused(applypatch.apply, first, memory).resume
    answers = [it.answer for it in failures if chance.random() < 0.95]
    if sum("\n+" not in answer for answer in answers) < 2 and chance.random() < 0.3:
        chance.shuffle(answers)  # only order tells two guides apart
    sent = HEADER + chance.choice([HEADER, ""]).join(answers)
    try:
        applypatch.apply(envelope(f"*** Resume: {id}\n{sent}"), memory)
    except applypatch.PatchError:
        return None
    for it in failures:
        bodies[it.name] = bodies[it.name].replace(it.old, it.new)
    return memory.files["f.py"] == "".join(bodies.values())


@pytest.mark.parametrize("batch", range(5))
def test_no_change_is_lost_or_misplaced(batch):
    outcomes = {seed: is_right_or_refused(seed) for seed in range(batch * 100, batch * 100 + 100)}
    assert [seed for seed, outcome in outcomes.items() if outcome is False] == []
    assert sum(map(bool, outcomes.values())) >= 65
