"""The real `openai` client, against a scripted model."""

import os
import re
import subprocess
import sys

import openai
import pytest

from applypatch.openai import LiveCounts, answer, is_patch_call, repair, tool_for, tools_for
from hosts import scene
from hosts.scripted_model import (
    Hold,
    Reply,
    ScriptedModel,
    builtin_call,
    custom_call,
    function_call,
    say,
)
from support import PROJECT, envelope, lay, read

CALL_OF = {"gpt-5.3-codex": custom_call, "gpt-4.1": lambda patch: function_call({"input": patch})}


@pytest.fixture(autouse=True)
def project(ws):
    lay(ws, scene.BEFORE)


def connect(model):
    return openai.OpenAI(base_url=model.url, api_key="none", max_retries=0).responses


def converse(model, name, ws, stream=False, form=None):
    items = [{"role": "user", "content": "Wait longer."}]
    while True:
        response = connect(model).create(
            model=name, tools=tools_for(name, form=form), input=items, stream=stream
        )
        output = (list(response)[-1].response if stream else response).output
        items += [*output, *(answer(item, ws) for item in output if is_patch_call(item))]
        if items[-1] is output[-1]:
            return


def said(item):
    output = item["output"]
    return output if isinstance(output, str) else "\n\n".join(part["text"] for part in output)


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize(("name", "form"), [("gpt-5.3-codex", "custom"), ("gpt-4.1", "function")])
def test_a_failed_patch_is_mended_from_its_recovery_block(ws, name, form, stream):
    def retry(request):
        assert read(ws) == scene.BEFORE
        return CALL_OF[name](scene.retry(request.last_output))

    with ScriptedModel(CALL_OF[name](scene.STALE), retry, say("Done.")) as model:
        converse(model, name, ws, stream)
    first, second, third = model.requests
    assert first.tools["apply_patch"]["type"] == form
    summary, recovery = second.outputs[0]["output"]
    assert summary["text"].endswith("No file was changed.")
    assert "Near line 2:" in recovery["text"]
    assert third.last_output == scene.SUCCESS
    assert read(ws) == scene.AFTER


def test_the_built_in_tool(ws):
    lay(ws, {"old": "x\n"})
    with ScriptedModel(
        builtin_call("update_file", "config.py", scene.STALE_HUNK),
        lambda request: [
            builtin_call("update_file", "config.py", scene.hunk_from(request.last_output)),
            builtin_call("create_file", "NOTES.md", "+Waits longer."),
            builtin_call("delete_file", "old"),
        ],
        say("Done."),
    ) as model:
        converse(model, "gpt-5.5", ws, form="builtin")
    assert model.requests[0].body["tools"] == [{"type": "apply_patch"}]
    statuses = [item["status"] for item in model.requests[-1].outputs]
    assert statuses == ["failed", "completed", "completed", "completed"]
    assert read(ws) == scene.AFTER


def test_the_built_in_tool_is_offered_no_resume(ws):
    diff = "@@\n-retries = 3\n+retries = 4\n" + scene.STALE_HUNK
    text = said(answer(builtin_call("update_file", "config.py", diff), ws))
    assert "hunk 2" in text
    assert "Resume" not in text


@pytest.mark.parametrize(
    ("call", "says"),
    [
        (function_call('{"input": "*** Begin'), "not whole JSON"),
        (custom_call(""), "found no change"),
        (custom_call(scene.NOTES) | {"status": "incomplete"}, "cut off"),
        (builtin_call("create_file", "new", "+half") | {"status": "in_progress"}, "cut off"),
        (builtin_call("create_file", "new", "+x\n*** Delete File: config.py"), "only its path"),
        (builtin_call("create_file", "new\n*** Delete File: config.py"), "line break"),
        (builtin_call("shred_file", "config.py"), "expected a path and one of"),
    ],
)
def test_a_bad_call_is_answered_and_changes_nothing(ws, call, says):
    assert says in said(answer(call, ws))
    assert read(ws) == scene.BEFORE


def test_another_tool_s_call_is_not_run(ws):
    with pytest.raises(ValueError, match="not a call of apply_patch"):
        answer(custom_call(scene.GOOD, name="draft"), ws)


def test_the_caller_is_copied_and_progress_is_told(ws):
    caller, told = {"type": "program", "caller_id": "call_0"}, []
    call = openai.types.responses.ResponseCustomToolCall(**custom_call(scene.GOOD), caller=caller)
    assert answer(call, ws, progress=lambda *news: told.append(news))["caller"] == caller
    assert sorted(str(count) for count, _, _ in told) == ["+1 -0 NOTES.md", "+1 -1 config.py"]


@pytest.mark.parametrize(
    ("name", "form"),
    [
        *((name, "custom") for name in ("gpt-5.2-codex", "gpt-5.3-codex-spark", "gpt-6.1-sol")),
        *((name, "function") for name in ("gpt-4.1", "o3", "gpt-35-turbo", "gpt-5.2-chat-latest")),
        ("openai/gpt-5.5", "function"),
    ],
)
def test_the_form_and_the_other_tools_follow_the_model(name, form):
    others = [{"type": "function", "name": n} for n in ("read", "edit", "write", "apply_patch")]
    *kept, ours = tools_for(name, [*others, {"type": "web_search"}])
    assert ours == tool_for(name)
    assert ours["type"] == form
    editing = ["edit", "write"] if form == "function" else []
    assert [tool.get("name") for tool in kept] == ["read", *editing, None]


def test_the_form_can_be_chosen():
    assert tool_for("my-deployment", "custom")["type"] == "custom"
    assert tool_for("gpt-5.3-codex", "function")["type"] == "function"


@pytest.mark.parametrize("name", CALL_OF)
def test_counts_are_live(name):
    hold, live, seen = Hold(after="+timeout"), LiveCounts(), []
    other = function_call({"input": envelope("*** Delete File: x\n")}, name="draft")
    with ScriptedModel(Reply(other, CALL_OF[name](scene.GOOD), size=3, holds=[hold])) as model:
        for event in connect(model).create(model=name, input="Go.", stream=True):
            if live.feed(event):
                seen.append(", ".join(map(str, live.counts)))
                if seen[-1].endswith("+0 -1 config.py"):
                    hold.release()
    assert seen == [
        "+0 -0 NOTES.md",
        "+1 -0 NOTES.md",
        *(f"+1 -0 NOTES.md, {counts} config.py" for counts in ("+0 -0", "+0 -1", "+1 -1")),
    ]


@pytest.mark.parametrize("streams", [False, True])
def test_counts_of_the_built_in_tool_are_live_and_start_afresh_with_each_response(streams):
    live = LiveCounts()
    call = builtin_call("update_file", "config.py", scene.GOOD_HUNK.rstrip())
    steps = ["+0 -0 config.py", "+0 -1 config.py", "+1 -1 config.py"]
    with ScriptedModel(Reply(call, size=3, streams_diffs=streams), say("Done.")) as model:
        for expected in (steps if streams else steps[1:], [""]):
            with connect(model).stream(model="gpt-5.5", input="Go.") as events:
                assert [" ".join(map(str, live.counts)) for e in events if live.feed(e)] == expected


def test_a_tool_of_the_same_name_in_a_namespace_is_someone_else_s(ws):
    theirs = function_call({"input": scene.GOOD}) | {"namespace": "mcp__remote"}
    live = LiveCounts()
    with ScriptedModel(theirs) as model:
        events = list(connect(model).create(model="gpt-5.5", input="Go.", stream=True))
    (call,) = events[-1].response.output
    assert not is_patch_call(call) and not any(map(live.feed, events))
    assert not is_patch_call(custom_call(scene.GOOD), namespace="mcp__remote")
    assert is_patch_call(theirs | {"namespace": "apply_patch"})
    assert said(answer(call, ws, namespace="mcp__remote")) == scene.SUCCESS


@pytest.mark.parametrize(
    ("kind", "path", "diff", "says"),
    [
        ("update_file", "config.py", "@@\n-retries = 3\n*** Oops: x\n", "line 3 `*** Oops: x`"),
        ("update_file", "config.py", "@@\n-retries = 3\n@@ def f():\n", "line 3 `@@ def f():`"),
        ("update_file", "config.py", "", "expected hunks"),
        ("update_file", "config.py", scene.GOOD, "expected hunks"),
        ("update_file", "gone.py", "@@\n-a\n+b\n", "create_file"),
        ("update_file", "../out", "@@\n-a\n+b\n", "approval"),
        ("create_file", "config.py", "+x\n", "delete_file"),
        ("create_file", "new", "@@\n-x\n", "expected only the new file's lines"),
        ("create_file", "new", "+x\n+*** End Patch\n", "line 2"),
        ("create_file", "new", "+" + "x" * 2000, "over the limit"),
        ("create_file", "new", 7, "strings"),
    ],
)
def test_the_built_in_tool_is_told_of_no_marker_or_flag(ws, kind, path, diff, says):
    text = said(answer(builtin_call(kind, path, diff), ws, max_bytes=1000))
    assert says in text
    assert not re.search(r"\*\*\*|--[a-z]|header", re.sub("`.*`", "", text))
    assert read(ws) == scene.BEFORE


def test_an_interrupted_conversation_goes_on_once_repaired(ws):
    calls = [
        custom_call(scene.GOOD),
        custom_call(scene.GOOD),
        function_call({"input": scene.GOOD}),
        builtin_call("delete_file", "config.py"),
        function_call({}, name="read"),
    ]
    with ScriptedModel(calls, say("Going on.")) as model:
        items = connect(model).create(model="gpt-5.5", input="Go.").output
        items += [answer(items[0], ws), {"role": "user", "content": "Go on."}]
        with pytest.raises(openai.BadRequestError):
            connect(model).create(model="gpt-5.5", input=items)
        assert connect(model).create(model="gpt-5.5", input=repair(items)).output_text
    outputs = {item["call_id"]: item["output"] for item in model.requests[-1].outputs}
    done, *cancelled = (outputs[call["call_id"]] for call in calls)
    assert done == scene.SUCCESS
    assert all("whether it took effect is not known" in text for text in cancelled)
    assert ["Read the files" in text for text in cancelled] == [True, True, True, False]
    assert repair(repair(items)) == repair(items)


def test_strict(ws):
    assert "op error" in said(answer(custom_call(scene.WRAPPED), ws, strict=True))
    assert said(answer(custom_call(scene.WRAPPED), ws)).startswith(scene.SUCCESS)


class Person:
    def __init__(self, *answers):
        self.answers, self.asked = list(answers), []

    def __call__(self, question):
        self.asked.append(str(question))
        return self.answers.pop(0)


def test_review_asks_only_about_a_patch_that_fits_and_keeps_the_resume_offer(ws):
    person = Person(False, True)
    refusal = said(answer(custom_call(scene.STALE), ws, review=True, ask=person))
    retry = custom_call(scene.retry(refusal))
    assert "rejected in review" in said(answer(retry, ws, review=True, ask=person))
    assert read(ws) == scene.BEFORE
    assert said(answer(retry, ws, review=True, ask=person)) == scene.SUCCESS
    assert "+Waits longer." in person.asked[1]  # the kept part is reviewed too


def test_review_with_nobody_to_ask_refuses(ws):
    assert "nobody to ask" in said(answer(custom_call(scene.GOOD), ws, review=True))
    assert read(ws) == scene.BEFORE


def test_only_what_was_approved_is_written(ws):
    changed = {"config.py": "retries = 9\ntimeout = 60\n"}

    def meddle(question):
        lay(ws, changed)
        return True

    text = said(answer(custom_call(scene.GOOD), ws, review=True, ask=meddle))
    assert "changed during the review" in text
    assert read(ws) == changed


def test_a_file_outside_is_neither_quoted_nor_written_before_a_yes(ws):
    lay(ws.parent, scene.SECRET)
    for ask in (None, Person(False)):
        text = said(answer(custom_call(scene.OUTSIDE_STALE), ws, ask=ask))
        assert "outside the workspace" in text
        assert "swordfish" not in text
    person = Person(True, True)
    assert "Success" in said(answer(custom_call(scene.OUTSIDE), ws, review=True, ask=person))
    assert (
        person.asked[0] == f"Outside the workspace:\n  {ws.parent}/secret.txt\nAllow these paths?"
    )
    assert "+and more" in person.asked[1]
    assert "outside the workspace" in said(answer(custom_call(scene.OUTSIDE_STALE), ws))


def test_asking_about_a_path_does_not_disturb_a_resume(ws):
    refusal = said(answer(custom_call(scene.STALE), ws))
    retry = scene.retry(refusal).replace("*** End", "*** Add File: ../new\n+x\n*** End")
    assert "Success" in said(answer(custom_call(retry), ws, ask=Person(True)))
    assert read(ws) == scene.AFTER
    assert (ws.parent / "new").read_text() == "x\n"


def test_the_example_agent(ws):
    lay(ws.parent, scene.SECRET)
    with ScriptedModel(
        [function_call({"path": path}, name="read") for path in ("../secret.txt", "config.py")],
        custom_call(scene.STALE),
        lambda request: custom_call(scene.retry(request.last_output)),
        say("It waits longer now."),
    ) as model:
        shown = subprocess.check_output(
            [sys.executable, PROJECT / "examples/agent.py", "--review", "Wait longer."],
            cwd=ws,
            env=os.environ | {"OPENAI_BASE_URL": model.url, "OPENAI_API_KEY": "none"},
            input="y\n",
            text=True,
        )
    outside, inside = (item["output"] for item in model.requests[1].outputs)
    assert outside.startswith("Cannot read")
    assert inside == scene.BEFORE["config.py"]
    assert "+1 -0 NOTES.md  +1 -1 config.py" in shown
    assert shown.endswith("Apply this patch? [y/N] It waits longer now.\n")
    assert read(ws) == scene.AFTER


@pytest.mark.parametrize(
    "call",
    [
        {"type": "custom_tool_call", "name": "apply_patch"},
        {"type": "apply_patch_call"},
        {"type": "apply_patch_call", "operation": "delete_file"},
        {"type": "apply_patch_call", "operation": {"type": [], "path": "f"}},
    ],
)
def test_a_malformed_call_still_gets_its_output(ws, call):
    assert "No file was changed." in answer(call | {"call_id": "1"}, ws)["output"]
