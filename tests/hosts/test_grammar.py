"""The grammar, judged by llguidance, which is what enforces it while a model writes."""

import random

import pytest
from llguidance import LLMatcher, LLTokenizer

import applypatch
from applypatch.tool import GRAMMAR
from support import envelope, update

LARK = LLMatcher.grammar_from_lark(GRAMMAR)
FRESH = LLMatcher(LLTokenizer("byte"), LARK, log_level=0)

# Bytes drawn evenly would never spell anything that the parser could mistake.
PIECES = [
    *("*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move File: ", " -> "),
    *("*** Move to: x", "*** Resume: ", "*** End of File", "*** End Patch", "*** Begin Patch"),
    *("*** Drop: op[1] hunk 2\n", "*** Resume: 1\n"),
    *("@@", "@@ ", "@@ -1,2 +1,2 @@", "@@ -3 +3,0 @@", " -1,0 +1,0 @@", "-1 +1", " ***", "***"),
    *("--- a/x\n", "+++ b/x\n", "+++ b/y\n", "--- /dev/null\n", "-- \n", "diff --git a/x b/x"),
    *("\\ No newline at end of file", "```", "\r", "\t", "\x1c", "\x85", "\xa0", "\ufeff", "語"),
    *["\n", "\n", " ", "+", "-", "x"] * 4,
]


def allows(text):
    matcher = FRESH.deep_copy()
    return matcher.consume_tokens(list(text.encode())) and matcher.is_accepting()


def draw(seed):
    """A text that llguidance lets through, piece by piece."""
    chance, matcher, text = random.Random(seed), FRESH.deep_copy(), b""
    while not matcher.is_accepting():
        piece = list(chance.choice(PIECES).encode())
        if chance.random() < 0.03 or matcher.compute_ff_bytes():
            allowed = [byte for byte, bias in enumerate(matcher.compute_logit_bias()[:255]) if bias]
            piece = [chance.choice(allowed)]
        if matcher.validate_tokens(piece) == len(piece):
            assert matcher.consume_tokens(piece)
            text += bytes(piece)
    return text.decode()


def test_llguidance_accepts_the_grammar():
    assert LLMatcher.validate_grammar(LARK) == ""


def test_every_text_drawn_from_the_grammar_parses():
    # The parser refuses a last added line of the end marker, which the grammar leaves to it.
    texts = [text for text in map(draw, range(600)) if "\n+*** End Patch" not in text]
    patches = list(map(applypatch.parse, texts))
    operations = [operation for patch in patches for operation in patch.operations]
    hunks = [hunk for operation in operations for hunk in operation.hunks if hunk.rows]
    assert {operation.kind for operation in operations} == {"add", "update", "move", "delete"}
    assert any(patch.resume and patch.drops for patch in patches)
    for feature in ("anchors", "line", "at_end", "is_landmark"):
        assert any(getattr(hunk, feature) for hunk in hunks)


@pytest.mark.parametrize(
    "body",
    [
        "*** Add File: empty\n",
        "*** Add File: C:\\my notes\\語.md\n+*** End Patch\n+\n",
        "*** Update File: a\n-first @@ left out\n",
        "*** Update File: a\n@@ class A:\n@@     def f():\n-x\n@@ - item\n+++i;\n",
        "*** Update File: a\n@@ -12,1 +12,1 @@\n-x\n+y\n",
        "*** Update File: a\n@@\n+++ x\n--- x\n---\n+++\n--- y\n*** End of File\n",
        "*** Update File: a\n*** Move to: b\n",
        "*** Move File: a -> b\n@@\n-x\n",
        "*** Resume: 5f3a9c1e\n*** Delete File: a\n",
        "*** Resume: 5f3a9c1e\n*** Drop: op[1] hunk 2\n*** Update File: a\n",
        "*** Resume: 5f3a9c1e\n*** Update File: a\n@@ -3,1 +3,2 @@\n@@\n-x\n@@ def f():\n",
    ],
)
def test_the_grammar_allows(body):
    assert allows(envelope(body))
    assert allows(envelope(body).rstrip("\n"))
    assert applypatch.parse(envelope(body)).operations


@pytest.mark.parametrize(
    "text",
    [
        envelope(""),
        envelope("*** Add File: ***\n"),
        envelope("*** Add File: \xa0\n"),
        envelope("*** Move File: a -> b -> c\n"),
        envelope("*** Delete File: a\n*** Resume: 1\n"),
        update("a", ""),
        update("a", "@@\n"),
        update("a", "@@ -1,2 +1,2 @@\n@@\n-x\n"),
        update("a", "@@ def f():\n"),
        envelope("*** Drop: op[0]\n"),
        update("a", "@@\n--- x\n+++ x\n@@\n-y\n"),
        update("a", "--- x\n+++ x\n-y\n"),
        "*** Begin Patch\n*** Delete File: a\n",
    ],
)
def test_the_grammar_forbids_what_the_parser_refuses(text):
    assert not allows(text)
    with pytest.raises(applypatch.PatchError):
        applypatch.parse(text)
