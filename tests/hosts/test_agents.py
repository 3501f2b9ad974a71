"""The real Agents SDK runner, against a scripted model."""

import asyncio
import threading

import pytest
from agents import (
    Agent,
    ApplyPatchTool,
    OpenAIResponsesModel,
    Runner,
    RunState,
    set_tracing_disabled,
)
from agents.editor import ApplyPatchOperation
from openai import AsyncOpenAI

from applypatch import Memory
from applypatch.agents import Editor, apply_patch_tool
from applypatch.tool import GRAMMAR
from hosts import scene
from hosts.scripted_model import ScriptedModel, builtin_call, custom_call, say
from support import lay, read, update

pytestmark = pytest.mark.anyio
set_tracing_disabled(True)


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def model(ws):
    lay(ws, scene.BEFORE)
    with ScriptedModel() as model:
        yield model


def agent_with(tool, model):
    client = AsyncOpenAI(base_url=model.url, api_key="none", max_retries=0)
    return Agent("coder", tools=[tool], model=OpenAIResponsesModel("gpt-5.5", client))


async def told(tool, model, call):
    """What the model hears of one call."""
    model.script(call, say("Done."))
    assert (await Runner.run(agent_with(tool, model), "Go.")).final_output == "Done."
    return model.requests[-1].last_output


async def approved(agent, paused, **how):
    state = paused.to_state()
    state.approve(*paused.interruptions, **how)
    return await Runner.run(agent, state)


@pytest.mark.parametrize("stream", [False, True])
async def test_a_failed_patch_is_mended_from_its_recovery_block(ws, model, stream):
    def retry(request):
        assert read(ws) == scene.BEFORE
        return custom_call(scene.retry(request.last_output))

    model.script(custom_call(scene.STALE), retry, say("Done."))
    agent = agent_with(apply_patch_tool(ws), model)
    if stream:
        assert [event async for event in Runner.run_streamed(agent, "Go.").stream_events()]
    else:
        await Runner.run(agent, "Go.")
    assert model.requests[0].tools["apply_patch"]["format"]["definition"] == GRAMMAR
    assert model.requests[-1].last_output == scene.SUCCESS
    assert read(ws) == scene.AFTER


async def test_strict(ws, model):
    tool = apply_patch_tool(ws, strict=True)
    assert "op error" in await told(tool, model, custom_call(scene.WRAPPED))


def test_an_unknown_option_is_an_error_at_once(ws):
    with pytest.raises(TypeError, match="needs_approval"):
        apply_patch_tool(ws, needs_approval=True)


@pytest.mark.parametrize("review", [False, True])
async def test_a_path_outside_needs_allow(ws, model, review):
    lay(ws.parent, scene.SECRET)
    text = await told(apply_patch_tool(ws, review=review), model, custom_call(scene.OUTSIDE_STALE))
    assert "outside the workspace" in text
    assert "swordfish" not in text
    tool = apply_patch_tool(ws, allow=[ws.parent / "secret.txt"])
    assert "Success" in await told(tool, model, custom_call(scene.OUTSIDE))


@pytest.mark.parametrize("cancelled", [False, True])
async def test_the_loop_runs_while_a_call_waits_its_turn_and_can_cancel_it(cancelled):
    memory, arrived, left = Memory(scene.BEFORE), threading.Event(), threading.Event()

    class Watched:
        def visit(self, options, paths):
            arrived.set()
            visit = memory.visit(options, paths)
            close, visit.close = visit.close, lambda: (close(), left.set())
            return visit

    operation = ApplyPatchOperation("update_file", "config.py", scene.GOOD_HUNK)
    other_writer = memory.visit({}, ())
    waiting = asyncio.create_task(Editor(Watched()).update_file(operation))
    await asyncio.to_thread(arrived.wait)
    if cancelled:
        waiting.cancel()
        await asyncio.wait([waiting])
    other_writer.close()
    await asyncio.wait([waiting])
    await asyncio.to_thread(left.wait)
    assert memory.files["config.py"] == (scene.BEFORE if cancelled else scene.AFTER)["config.py"]


@pytest.mark.parametrize("review", [False, True])
@pytest.mark.parametrize("builtin", [False, True])
async def test_a_call_still_in_progress_is_not_applied(ws, model, builtin, review):
    editor = Editor(ws, review=review)
    tool, call = apply_patch_tool(ws, review=review), custom_call(scene.NOTES)
    if builtin:
        tool = ApplyPatchTool(editor, needs_approval=review and editor.needs_approval)
        call = builtin_call("create_file", "NOTES.md", "+Waits lo")
    assert "cut off" in await told(tool, model, call | {"status": "in_progress"})
    assert read(ws) == scene.BEFORE


@pytest.mark.parametrize("end", ["", "\n"])
async def test_a_call_whose_status_cannot_be_found_must_show_its_end(ws, model, end):
    class InATask(Editor):
        async def create_file(self, operation):
            return await asyncio.create_task(super().create_file(operation))

    call = builtin_call("create_file", "NOTES.md", "+Waits" + end)
    text = await told(ApplyPatchTool(InATask(ws)), model, call)
    assert ("cut off" in text, read(ws).get("NOTES.md")) == (not end, "Waits\n" if end else None)


async def test_a_finished_diff_needs_no_last_line_break(ws, model):
    await told(ApplyPatchTool(Editor(ws)), model, builtin_call("create_file", "NOTES.md", "+Waits"))
    assert read(ws)["NOTES.md"] == "Waits\n"


@pytest.mark.parametrize(
    "carried",
    [
        {"operation": {"type": "delete_file", "path": "config.py", "diff": "ignored"}},
        {
            "operations": [
                {"type": "delete_file", "path": "missing"},
                {"type": "delete_file", "path": "config.py"},
                {"type": "create_file", "path": "unseen", "diff": "+x\n"},
            ]
        },
    ],
)
async def test_a_built_in_call_of_any_shape_writes_only_what_was_shown(ws, model, carried):
    editor = Editor(ws, review=True)
    agent = agent_with(ApplyPatchTool(editor, needs_approval=editor.needs_approval), model)
    model.script(builtin_call("delete_file", "config.py") | carried, say("Done."))
    paused = await Runner.run(agent, "Go.")
    assert (await editor.question(*paused.interruptions)).plan.paths == ("config.py",)
    await approved(agent, paused)
    assert read(ws) == {}


async def test_review_pauses_only_for_a_patch_that_fits(ws, model):
    model.script(
        custom_call("not a patch"),
        custom_call(scene.STALE),
        lambda request: custom_call(scene.retry(request.last_output)),
        say("Done."),
    )
    tool = apply_patch_tool(ws, review=True)
    agent = agent_with(tool, model)
    paused = await Runner.run(agent, "Go.")
    assert "-timeout = 60\n+timeout = 90" in str(await tool.question(*paused.interruptions))
    assert read(ws) == scene.BEFORE
    assert (await approved(agent, paused)).final_output == "Done."
    assert read(ws) == scene.AFTER


@pytest.mark.parametrize("yes", [False, True])
async def test_review_can_be_answered_inline(ws, model, yes):
    async def on_approval(context, item):
        assert (await tool.question(item)).plan.paths == ("NOTES.md", "config.py")
        return {"approve": yes, "reason": "Not today."}

    tool = apply_patch_tool(ws, review=True, on_approval=on_approval)
    text = await told(tool, model, custom_call(scene.GOOD))
    assert (text, read(ws)) == (
        (scene.SUCCESS, scene.AFTER) if yes else ("Not today.", scene.BEFORE)
    )


async def test_only_what_was_approved_is_written(ws, model):
    model.script(custom_call(scene.GOOD), say("Done."))
    agent = agent_with(apply_patch_tool(ws, review=True), model)
    paused = await Runner.run(agent, "Go.")
    lay(ws, changed := {"config.py": "retries = 9\ntimeout = 60\n"})
    paused = await Runner.run(agent, paused.to_state())  # with no answer yet
    await approved(agent, paused)
    assert "changed during the review" in model.requests[-1].last_output
    assert read(ws) == changed


async def test_always_approve_covers_later_patches(ws, model):
    later = update("NOTES.md", "-Waits longer.\n+Waits.\n")
    model.script(custom_call(scene.GOOD), custom_call(later), say("Done."))
    agent = agent_with(apply_patch_tool(ws, review=True), model)
    result = await approved(agent, await Runner.run(agent, "Go."), always_approve=True)
    assert result.final_output == "Done."
    assert read(ws) == scene.AFTER | {"NOTES.md": "Waits.\n"}


@pytest.mark.parametrize("shown_again", [False, True])
async def test_a_stored_run_needs_its_diff_shown_by_the_tool_that_writes(ws, model, shown_again):
    model.script(custom_call(scene.GOOD), say("Done."))
    paused = await Runner.run(agent_with(apply_patch_tool(ws, review=True), model), "Go.")
    tool = apply_patch_tool(ws, review=True)
    agent = agent_with(tool, model)
    state = await RunState.from_string(agent, paused.to_state().to_string())
    (item,) = state.get_interruptions()
    if shown_again:
        await tool.question(item)
    state.approve(item)
    await Runner.run(agent, state)
    assert ("not known to this process" in model.requests[-1].last_output) != shown_again
    assert read(ws) == (scene.AFTER if shown_again else scene.BEFORE)


async def test_the_editor_mends_a_failed_diff(ws, model):
    lay(ws, {"old": "x\n"})
    model.script(
        builtin_call("update_file", "config.py", scene.STALE_HUNK),
        lambda request: [
            builtin_call("update_file", "config.py", scene.hunk_from(request.last_output)),
            builtin_call("create_file", "NOTES.md", "+Waits longer.\n"),
            builtin_call("delete_file", "old"),
        ],
        say("Done."),
    )
    await Runner.run(agent_with(ApplyPatchTool(Editor(ws)), model), "Go.")
    statuses = [item["status"] for item in model.requests[-1].outputs]
    assert statuses == ["failed", "completed", "completed", "completed"]
    assert read(ws) == scene.AFTER


async def test_the_editor_moves_a_file(ws):
    operation = ApplyPatchOperation("update_file", "a", "@@\n-x\n+y\n", move_to="b")
    lay(ws, {"a": "x\n"})
    await Editor(ws).update_file(operation)
    assert read(ws) == {"b": "y\n"}


async def test_the_editor_under_review(ws, model):
    editor = Editor(ws, review=True)
    call = builtin_call("update_file", "config.py", scene.GOOD_HUNK)
    assert "nobody to ask" in await told(ApplyPatchTool(editor), model, call)

    model.script(call, say("Done."))
    agent = agent_with(ApplyPatchTool(editor, needs_approval=editor.needs_approval), model)
    paused = await Runner.run(agent, "Go.")
    assert "+timeout = 90" in str(await editor.question(*paused.interruptions))
    assert read(ws) == scene.BEFORE
    await approved(agent, paused)
    assert read(ws) == {"config.py": scene.AFTER["config.py"]}
