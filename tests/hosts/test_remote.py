"""The async hosts on a remote workspace whose function belongs to the host's own loop."""

import asyncio

import pytest
from agents import Agent, ApplyPatchTool, OpenAIResponsesModel, Runner, set_tracing_disabled
from mcp import Client
from openai import AsyncOpenAI

from applypatch import Remote, log, recover
from applypatch.agents import Editor
from applypatch.mcp import make_server
from hosts import scene
from hosts.scripted_model import ScriptedModel, builtin_call, say
from support import lay, posix_only, read

pytestmark = posix_only("sh")
set_tracing_disabled(True)


class Shell:
    """Runs scripts here, and notes on which loops."""

    def __init__(self):
        self.loops, self.after_each = set(), lambda: None

    async def __call__(self, script):
        self.loops.add(asyncio.get_running_loop())
        pipe = asyncio.subprocess.PIPE
        process = await asyncio.create_subprocess_exec("sh", stdin=pipe, stdout=pipe)
        output, _ = await process.communicate(script.encode())
        self.after_each()
        return output


@pytest.fixture
def shell(ws):
    lay(ws, scene.BEFORE)
    return Shell()


def test_mcp(ws, shell):
    server = make_server(Remote(shell, ws))

    async def main():
        async with Client(server) as client:
            refusal = await client.call_tool("apply_patch", {"input": scene.STALE})
            await client.call_tool("apply_patch", {"input": scene.retry(refusal.content[1].text)})
            assert read(ws) == scene.AFTER
            await client.call_tool("undo_patch", {})
        assert shell.loops == {asyncio.get_running_loop()}

    asyncio.run(main())
    assert read(ws) == scene.BEFORE


def test_the_agents_sdk_replaces_a_file_under_review(ws, shell):
    editor = Editor(Remote(shell, ws), review=True)
    calls = [
        builtin_call("delete_file", "config.py"),
        builtin_call("create_file", "config.py", "+x"),
    ]

    async def main(url):
        model = OpenAIResponsesModel("gpt-5.5", AsyncOpenAI(base_url=url, api_key="none"))
        tool = ApplyPatchTool(editor, needs_approval=editor.needs_approval)
        agent = Agent("coder", tools=[tool], model=model)
        state = (await Runner.run(agent, "Go.")).to_state()
        for item in state.get_interruptions():
            state.approve(item)
        await Runner.run(agent, state)
        assert shell.loops == {asyncio.get_running_loop()}

    with ScriptedModel(calls, say("Done.")) as model:
        asyncio.run(main(model.url))
    assert read(ws) == {"config.py": "x\n"}


def test_a_call_cancelled_while_the_far_side_writes_leaves_files_and_history_agreed(ws, shell):
    remote = Remote(shell, ws)

    async def main():
        async with Client(make_server(remote)) as client:
            call = asyncio.create_task(client.call_tool("apply_patch", {"input": scene.GOOD}))
            shell.after_each = lambda: "NOTES.md" in read(ws) and call.cancel()
            await asyncio.wait([call])
            assert call.cancelled()
            await client.call_tool("apply_patch", {"input": scene.GOOD, "dry_run": True})

    asyncio.run(main())
    assert recover(remote) == []
    assert (read(ws), len(log(remote))) in ((scene.BEFORE, 0), (scene.AFTER, 1))
