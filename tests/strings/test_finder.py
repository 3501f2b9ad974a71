"""Finding many texts at once gives what finding each alone would."""

import json
import random

import pytest

import applypatch
from applypatch.replacing.finder import Finder
from support import codes, refused


@pytest.mark.parametrize("seed", range(20))
def test_every_place_of_every_text_is_found(seed):
    chance = random.Random(seed)
    unit = "".join(chance.choices("ab\n", k=chance.choice((3, 300, 2000))))
    text = (unit * 2000)[:2000]
    size = chance.choice((2, 9, 40, 130, 400))
    starts = [0, len(text) - size, *chance.sample(range(len(text)), 300)]
    texts = [text[at : at + size + chance.choice((0, 0, 1, 5))] for at in starts] + ["c" * size]
    places = {one: [n for n in range(len(text)) if text.startswith(one, n)] for one in set(texts)}
    assert Finder(texts).search(text) == {one: at for one, at in places.items() if at}


def test_a_long_list_of_edits_still_sees_a_far_copy():
    text = "".join(f"setting_number_{n:03} = default_value\n" for n in range(300))
    edits = [{"old_string": line, "new_string": line + "s"} for line in text.splitlines()]
    patch = json.dumps({"path": "f", "edits": edits})
    assert applypatch.apply_to_files(patch, {"f": text}) == {"f": text.replace("\n", "s\n")}
    twice = {"f": text + "# setting_number_007 = default_value\n"}
    assert codes(refused(applypatch.apply_to_files, patch, twice)) == ["ambiguous"]
