"""Slips that leave one plain meaning, each beside its neighbour that does not."""

import pytest

from support import codes, patched, refused


def lines(**twins):
    """Sixty different lines, with `stop()` at the numbers given."""
    return "".join("stop()\n" if n in twins.values() else f"step({n})\n" for n in range(1, 61))


STOP = "@@ -20,1 +20,1 @@\n-stop()\n+halt()\n"


def test_a_miscounted_number_names_the_one_place_near_it():
    assert patched(lines(a=23, b=55), STOP) == lines(a=23, b=55).replace("stop", "halt", 1)


@pytest.mark.parametrize("twins", [{"a": 23, "b": 31}, {"a": 17, "b": 23}, {"a": 35, "b": 60}])
def test_a_miscounted_number_does_not_choose_between_places_alike_in_distance(twins):
    assert codes(refused(patched, lines(**twins), STOP)) == ["ambiguous"]


def test_a_number_that_was_only_close_places_no_bare_insertion():
    hunks = STOP + "@@ -40,0 +41,1 @@\n+more()\n"
    assert codes(refused(patched, lines(a=23, b=55), hunks)) == ["no_context"]


IMPORTS = 'import a from "./a";\nimport b from "./b";\nrun(a);\n'


@pytest.mark.parametrize(
    ("hunk", "after"),
    [
        ("-import b from './b';\n", 'import a from "./a";\nrun(a);\n'),
        (
            " import a from './a';\n import b from './b';\n-run(a);\n+run(a, 'b');\n",
            IMPORTS.replace("run(a)", "run(a, 'b')"),
        ),
    ],
)
def test_other_quotes_hide_neither_context_nor_a_deleted_line(hunk, after):
    assert patched(IMPORTS, hunk, "f.js") == after


def test_a_rewritten_line_must_have_the_file_s_quotes():
    hunk = "-import b from './b';\n+import { b } from './b';\n"
    assert codes(refused(patched, IMPORTS, hunk, "f.js")) == ["no_match"]


NOTES = "The small kiln is fired on Mondays.\nThe large kiln is fired on Fridays.\n"


def test_a_context_line_with_a_word_short_is_known_among_lines_merely_like_it():
    after = patched(NOTES, " The kiln is fired on Mondays.\n+Book it early.\n", "f.md")
    assert after == NOTES.replace("Mondays.\n", "Mondays.\nBook it early.\n")


def test_a_context_line_as_near_to_two_lines_is_refused():
    text, hunk = NOTES.replace("Fridays", "Mondays"), " The kiln is fired on Mondays.\n+Book it.\n"
    assert codes(refused(patched, text, hunk, "f.md")) == ["no_match"]
