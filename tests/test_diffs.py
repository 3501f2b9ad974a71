"""Where a unified diff's hunks end, whether it is whole, and which file it means."""

import json

import pytest

from applypatch import apply, apply_to_files, parse
from support import codes, envelope, lay, read, refused

HUNK = "@@ -1,3 +1,3 @@\n a\n-b\n+B\n c\n"
NAMES = "--- a/f\n+++ b/f\n"
GIT = f"diff --git a/f b/f\nindex 1111111..2222222 100644\n{NAMES}"
OLD, NEW = "a\nb\nc\n\nd\n", "a\nB\nc\n\nd\n"
EPOCH = "\t1970-01-01 00:00:00.000000000 +0000"


@pytest.mark.parametrize("after", ["\n- a bullet\n", "--\nAnn\n", "---\nNotes\n", "Thanks.\n"])
def test_counts_that_add_up_end_their_hunk(after):
    assert apply_to_files(NAMES + HUNK + after, {"f": OLD}) == {"f": NEW}


@pytest.mark.parametrize("after", ["\n+1, fine\n", " \n+1, fine\n", "+1, fine\n", "--\n+1\n"])
def test_a_reply_is_never_written(after):
    assert codes(refused(parse, GIT + HUNK + after)) == ["parse_error"]


@pytest.mark.parametrize("wrap", [str, envelope])
def test_counts_that_add_up_too_early_lose_nothing(wrap):
    patch = wrap(NAMES + HUNK + "\n-d\n+D\n")
    assert apply_to_files(patch, {"f": OLD}) == {"f": "a\nB\nc\n\nD\n"}


def test_context_may_lose_its_mark_with_no_envelope():
    assert apply_to_files(NAMES + "@@\na\n-b\n+B\n\nDone.\n", {"f": OLD}) == {"f": NEW}


@pytest.mark.parametrize(
    "wrap",
    ["```diff\n{}```\n".format, "patch <<EOF\n{}EOF\n".format, json.dumps, envelope],
)
def test_a_closed_wrapper_shows_a_short_hunk_whole(wrap):
    short = NAMES + "@@ -1,7 +1,5 @@\n a\n-b\n+B\n"
    assert apply_to_files(wrap(short), {"f": OLD}) == {"f": NEW}
    assert codes(refused(parse, short)) == ["truncated"]


@pytest.mark.parametrize("body", [NAMES + "@@\n-b\n+B\n", "*** Add File: g\n+x\n"])
def test_an_open_wrapper_shows_a_patch_cut_off(body):
    assert codes(refused(parse, "```diff\n" + body)) == ["truncated"]


def test_a_hunk_short_of_new_lines_is_whole_only_if_the_file_goes_on():
    patch = NAMES + HUNK.replace("+1,3", "+1,4")
    assert apply_to_files(patch, {"f": OLD}) == {"f": NEW}
    assert codes(refused(apply_to_files, patch, {"f": "a\nb\nc\n"})) == ["truncated"]


def test_a_mail_that_stops_before_its_diff_is_cut_off():
    mail = f"From {'1' * 40} Mon Sep 17 00:00:00 2001\nSubject: x\n\n---\n 1 file changed\n\n"
    assert codes(refused(parse, mail + GIT + HUNK + "\n" + mail)) == ["truncated"]


def test_a_diff_quoted_in_a_commit_message_is_not_applied():
    mail = f"Subject: Revert\n\n{NAMES}{HUNK}\n---\n g | 2 +-\n 1 file changed\n\n{GIT}{HUNK}"
    assert "message holds a diff" in str(refused(parse, mail))


@pytest.mark.parametrize(("numbers", "line"), [("-4 +5", 5), ("-5 +5", 5), ("-4 +9", None)])
def test_a_repeated_header_counts_as_its_new_number_shows(numbers, line):
    patch = f"{NAMES}@@ -1 +1,2 @@\n a\n+b\n{NAMES}@@ {numbers} @@\n-x\n+y\n"
    assert parse(patch).operations[1].hunks[0].line == line


@pytest.mark.parametrize(
    ("old", "new", "there", "edited"),
    [
        ("a/f", "b/g", ["f"], "f"),
        ("a/f", "b/g", ["g"], "g"),
        ("f", "f.new", ["f", "f.new"], "f"),
        ("/tmp/f.1", "f", ["f"], "f"),
        ("shed/f", "shed/f", ["f"], "f"),
        ("shed/f", "shed/f", ["f", "shed/f"], "shed/f"),
        ("old/d/f", "new/d/f", ["d/f"], "d/f"),
        ("old/f", "new/f", ["old/f"], "old/f"),
        ("f" + EPOCH, "f" + EPOCH, ["f"], "f"),
        ("'my f'", "'my f'", ["my f"], "my f"),
    ],
)
def test_the_file_that_exists_is_edited(ws, old, new, there, edited):
    lay(ws, dict.fromkeys(there, OLD))
    apply(f"--- {old}\n+++ {new}\n{HUNK}", ws)
    assert read(ws) == dict.fromkeys(there, OLD) | {edited: NEW}


@pytest.mark.parametrize(
    ("patch", "there"),
    [
        (f"--- a/f.c\n+++ b/f.cc\n{HUNK}", ["f.c", "f.cc"]),
        (f"--- x/f\n+++ x/f\n{HUNK}--- x/g\n+++ x/g\n{HUNK}", ["f", "x/g"]),
        (f"--- a/x/f\n+++ b/x/f\n{HUNK}", ["f"]),
        (f"--- hidden/f\n+++ hidden/f\n{HUNK}", ["f", "hidden/f"]),
    ],
)
def test_no_other_file_is_guessed(ws, patch, there):
    lay(ws, dict.fromkeys(there, OLD) | {".applypatchignore": "hidden\n"})
    refused(apply, patch, ws)


@pytest.mark.parametrize(("there", "made"), [("f", "g"), ("old/f", "old/g"), ("new/f", "new/g")])
def test_a_new_file_of_two_folders_joins_the_one_that_exists(ws, there, made):
    lay(ws, {there: OLD})
    apply(f"--- old/g{EPOCH}\n+++ new/g\n@@ -0,0 +1 @@\n+x\n", ws)
    assert read(ws) == {there: OLD, made: "x\n"}


@pytest.mark.parametrize("line", ["- d", " d", "-- d"])
def test_low_counts_lose_no_removal_that_looks_like_prose(line):
    diff = NAMES + f"@@ -1,2 +1,2 @@\n-a\n+A\n b\n\n c\n-{line}\n e\n"
    assert apply_to_files(diff, {"f": f"a\nb\n\nc\n{line}\ne\n"}) == {"f": "A\nb\n\nc\ne\n"}


def test_in_an_envelope_a_hunk_goes_on_past_its_counts_at_a_lost_mark():
    patch = envelope("*** Update File: f\n@@ -1 +1 @@\n-a\n+A\nb\n-c\n")
    assert apply_to_files(patch, {"f": "a\nb\nc\n"}) == {"f": "A\nb\n"}


@pytest.mark.parametrize(("ending", "text"), [("", "a\nb\n"), ("\\ No newline\n", "a\nb")])
def test_a_diff_from_line_zero_makes_a_file_that_is_not_there(ending, text):
    diff = f"--- a/f\n+++ b/f\n@@ -0,0 +1,2 @@\n+a\n+b\n{ending}"
    assert apply_to_files(diff, {}) == {"f": text}
