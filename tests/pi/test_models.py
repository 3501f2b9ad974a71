"""Which model gets which tools."""

from pathlib import Path

import pytest

from applypatch import tool
from hosts.scripted_model import custom_call, function_call, say
from pi.driving import GRAMMAR_MODEL, PLAIN_MODEL
from support import envelope, read

PATCH = envelope("*** Add File: patched\n+new\n")
PLAN_MODE = "examples/extensions/plan-mode/index.ts"
WRITE = {"path": "written", "content": "new\n"}
OURS, THEIRS = {"read", "bash", "apply_patch"}, {"read", "bash", "edit", "write"}


def is_instructed(request):
    return tool.INSTRUCTIONS.strip() in request.prompt


@pytest.mark.parametrize("name", [GRAMMAR_MODEL, "gpt-6.1-sol"])
def test_a_grammar_model_gets_the_grammar_in_place_of_edit_and_write(pi, model, ws, name):
    model.script(function_call(WRITE, "write"), custom_call(PATCH), say("done"))
    pi.print(model=name)
    first, blocked, _ = model.requests
    assert first.tools.keys() == OURS and is_instructed(first)
    assert first.tools["apply_patch"]["format"]["definition"] == tool.GRAMMAR
    assert blocked.last_output == "write is off, and no file was changed. Use apply_patch."
    assert read(ws) == {"patched": "new\n"}


def test_a_switch_both_ways(pi, model, ws):
    session = pi.rpc()
    session.switch(PLAIN_MODEL)
    session.switch(GRAMMAR_MODEL)
    model.script(custom_call(PATCH), say("done"))
    session.prompt()
    assert session.warnings() == []

    session.switch(PLAIN_MODEL)
    model.script(function_call(WRITE, "write"), say("done"))
    session.prompt()
    (warning,) = session.warnings()
    assert warning.startswith(f"apply_patch is off for {PLAIN_MODEL}")
    assert model.requests[-1].tools.keys() == THEIRS and not is_instructed(model.requests[-1])
    assert read(ws).keys() == {"patched", "written"}

    session.switch(GRAMMAR_MODEL)
    model.script(custom_call(envelope("*** Delete File: written\n")), say("done"))
    session.prompt()
    assert model.requests[-1].tools.keys() == OURS and is_instructed(model.requests[-1])
    assert read(ws).keys() == {"patched"}


def test_every_model_can_have_it_beside_edit_and_write(pi, model, ws):
    pi.configure(applypatch={"everyModel": True})
    session = pi.rpc()
    for name, form in ((GRAMMAR_MODEL, "custom"), (PLAIN_MODEL, "function")):
        session.switch(name)
        model.script(function_call(WRITE | {"path": name}, "write"), say("done"))
        session.prompt()
        request = model.requests[-1]
        assert request.tools.keys() == OURS | THEIRS and is_instructed(request)
        assert request.tools["apply_patch"]["type"] == form
    assert read(ws).keys() == {GRAMMAR_MODEL, PLAIN_MODEL}


def test_a_session_always_has_a_way_to_edit(pi, model):
    model.script(*[say("done")] * 3)
    pi.print()
    pi.print("--continue", "--no-extensions")
    pi.print("--tools", "read,edit,write")
    assert [set(request.tools) for request in model.requests] == [OURS, THEIRS, THEIRS - {"bash"}]


def test_the_user_can_exclude_it(pi, model):
    model.script(say("done"))
    pi.print("--exclude-tools", "apply_patch")
    assert model.requests[0].tools.keys() == THEIRS


@pytest.mark.parametrize("every_model", [False, True])
def test_pi_s_plan_mode_switches_it_off_and_on(pi, model, ws, every_model):
    pi.configure(applypatch={"everyModel": every_model})
    package = Path(pi.program).resolve().parents
    plan_mode = next(path for top in package if (path := top / PLAN_MODE).exists())
    session = pi.rpc("-e", str(plan_mode))
    for is_planning in (True, False):
        session.command("prompt", message="/plan")
        model.script(custom_call(PATCH), say("done"))
        session.prompt()
        first, second = model.requests[-2:]
        assert ("apply_patch" in first.tools) == is_instructed(first) == (not is_planning)
        assert ("Editing is switched off" in second.last_output) == is_planning
        assert read(ws) == ({} if is_planning else {"patched": "new\n"})


@pytest.mark.parametrize(
    ("flags", "settings", "writes"),
    [
        (["--exclude-tools", "edit,write"], {}, False),
        (["--tools", "-edit,-write"], {}, False),
        ([], {"defaultTools": ["read", "grep"]}, False),
        (["--exclude-tools", "write"], {}, True),
        (["--tools", "read,apply_patch"], {}, True),
        (["--no-builtin-tools"], {}, True),
        ([], {"defaultTools": ["read", "apply_patch"]}, True),
    ],
)
def test_without_edit_and_write_it_writes_only_if_chosen(pi, model, ws, flags, settings, writes):
    pi.configure(**settings)
    model.script(custom_call(PATCH), say("done"))
    pi.print(*flags)
    assert ("apply_patch" in model.requests[0].tools) == bool(read(ws)) == writes
