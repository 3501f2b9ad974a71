"""After an abort or a kill the tree is whole, the model is told how it stands, and pi goes on."""

import os
import signal

import pytest

import applypatch
from hosts.scripted_model import Hold, Reply, custom_call, say
from support import envelope, lay, read

OLD = dict.fromkeys("abc", "old\n")
NEW = dict.fromkeys("abc", "new\n")
PATCH = envelope("".join(f"*** Update File: {name}\n@@\n-old\n+new\n" for name in OLD))
NONE, ALL = "none of the patch is applied", "all of the patch is applied"


@pytest.fixture(autouse=True)
def tree(ws):
    lay(ws, OLD)


def go_on(session, model, ws):
    """Show that the next prompt works, and return its first request."""
    model.script(custom_call(envelope("*** Add File: next\n+next\n")), say("done"))
    session.prompt()
    assert read(ws)["next"] == "next\n"
    return model.requests[-2]


def test_an_abort_while_the_patch_streams(pi, model, ws):
    hold = Hold("*** Update File: c")
    model.script(Reply(custom_call(PATCH), holds=[hold]))
    session = pi.rpc()
    session.begin()
    hold.wait()
    session.abort()
    assert read(ws) == OLD
    assert go_on(session, model, ws).outputs == []


def test_an_abort_while_files_are_written(pi, model, ws):
    stall = pi.stall("b")
    model.script(custom_call(PATCH))
    session = pi.rpc()
    session.begin()
    stall.wait()
    assert read(ws)["a"] == "new\n"
    session.abort()
    assert read(ws) == OLD
    told = go_on(session, model, ws).last_output
    assert NONE in told and "the user aborted it" in told


def test_an_abort_during_a_review(pi, model, ws):
    pi.configure(applypatch={"review": True})
    model.script(custom_call(PATCH))
    session = pi.rpc()
    session.begin()
    session.question()
    session.abort()
    model.script(say("done"))
    session.prompt()
    assert "No file was changed" in model.requests[-1].last_output and read(ws) == OLD


@pytest.mark.parametrize(("where", "tree_after", "words"), [("b", OLD, NONE), ("reply", NEW, ALL)])
def test_the_child_is_killed(pi, model, ws, where, tree_after, words):
    stall = pi.stall(where)
    model.script(custom_call(PATCH), say("done"))
    session = pi.rpc()
    session.begin()
    os.kill(stall.wait(), signal.SIGKILL)
    session.finish()
    told = model.requests[-1].last_output
    assert words in told and "SIGKILL" in told
    assert read(ws) == tree_after
    go_on(session, model, ws)


@pytest.mark.parametrize(
    ("where", "child_too", "tree_after", "words"),
    [("b", True, OLD, NONE), ("b", False, OLD, NONE), ("reply", True, NEW, ALL)],
)
def test_pi_is_killed_and_resumed(pi, model, ws, where, child_too, tree_after, words):
    stall = pi.stall(where)
    model.script(custom_call(PATCH))
    killed = pi.rpc()
    killed.begin()
    child = stall.wait()
    killed.close()
    if child_too:
        os.kill(child, signal.SIGKILL)
    else:
        stall.release()
        assert applypatch.recover(ws) == []  # it waits for the child, which rolls itself back

    session = pi.rpc("--continue")
    session.command("get_state")
    assert read(ws) == tree_after
    told = go_on(session, model, ws).last_output
    assert words in told

    # The answer is about that moment, whatever happens to the files later.
    lay(ws, {"a": "edited\n"})
    model.script(say("done"))
    session.prompt()
    assert model.requests[-1].outputs[0]["output"] == told
