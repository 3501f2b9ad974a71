"""Whoever comes first after a crash is told of the recovery, through any number of questions."""

import subprocess
import sys

import anyio
import pytest
from mcp import Client
from mcp.types import ElicitResult

from applypatch.mcp import make_server
from applypatch.openai import answer
from hosts.scripted_model import custom_call
from support import envelope, lay, read, run

OLD = dict.fromkeys("ab", "old\n")
OUTSIDE = envelope("*** Add File: ../new\n+new\n")
KILLED = (
    "import applypatch, os, sys; applypatch.apply(*sys.argv[1:], progress=lambda *_: os._exit(9))"
)


@pytest.fixture(autouse=True)
def crash(ws):
    lay(ws, OLD)
    patch = envelope("".join(f"*** Update File: {name}\n-old\n+new\n" for name in OLD))
    assert subprocess.run([sys.executable, "-c", KILLED, patch, ws]).returncode == 9
    assert read(ws)["a"] != read(ws)["b"]
    yield
    assert read(ws) == OLD


@pytest.mark.parametrize("review", [False, True])
@pytest.mark.parametrize("yes", [False, True])
def test_with_ask(ws, yes, review):
    output = answer(custom_call(OUTSIDE), ws, ask=lambda _: yes, review=review)["output"]
    assert (output.startswith("Success"), output.count("rolled back")) == (yes, 1)


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_over_mcp(ws, mode):
    async def yes(*_):
        return ElicitResult(action="accept", content={"approve": True})

    async def call():
        async with Client(make_server(ws, True), mode=mode, elicitation_callback=yes) as client:
            return await client.call_tool("apply_patch", {"input": OUTSIDE})

    assert anyio.run(call).content[0].text.count("rolled back") == 1


def test_under_log(ws):
    assert "rolled back" in run(ws, "log").stdout


def test_under_log_as_json(ws):
    done = run(ws, "log", "--json")
    assert (done.stdout.strip(), "rolled back" in done.stderr) == ("[]", True)
