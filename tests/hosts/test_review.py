"""What a person is shown, on a terminal and in pi."""

import pytest

import applypatch
from applypatch.pi.diff import numbered
from applypatch.pipeline import Question
from support import envelope, update


def shown(before, patch):
    """The rows of the terminal's review, and pi's."""
    plan = applypatch.plan(patch, {"f": before}.get)
    rows = str(Question(plan=plan)).partition("@@\n")[2].split("\n")
    return [row for row in rows if row[0] in " +-\\"], list(numbered(plan.files[0]))


def test_a_changed_ending_on_the_last_row_is_shown():
    patch = (
        "diff --git a/f b/f\nindex 1111111..2222222 100644\n--- a/f\n+++ b/f\n"
        "@@ -1,3 +1,3 @@\n a\r\n b\r\n-c\r\n+c\n"
    )
    terminal, pi = shown("a\r\nb\r\nc\r\n", patch)
    assert terminal == [r" a\r", r" b\r", r"-c\r", "+c"]
    assert pi == [r" 1 a\r", r" 2 b\r", r"-3 c\r", "+3 c"]


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_file_s_usual_ending_is_not_shown(ending):
    assert shown("a" + ending, update("f", "-a\n+b\n")) == (["-a", "+b"], ["-1 a", "+1 b"])


def test_a_final_newline_that_comes_is_shown():
    terminal, pi = shown("a", envelope("*** Delete File: f\n*** Add File: f\n+a\n"))
    assert terminal == ["-a", r"\ No newline at end of file", "+a"]
    assert pi == ["-1 a", "   (no newline at the end)", "+1 a"]
