"""The server as a process: how it is set up, and how it stops."""

import json
import os
import shlex
import signal
import subprocess
import sys
from contextlib import contextmanager

import anyio
import pytest
from mcp import Client, StdioServerParameters

import applypatch
from hosts import scene
from support import COMMAND, envelope, lay, read, run

posix = pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals and quoting")
CLIENTS = "claude-code claude-desktop codex cursor gemini opencode vscode".split()


@contextmanager
def server(ws):
    """The real command, after the handshake. Its stdin stays open."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([COMMAND, "mcp", "--root", ws], text=True, **pipes) as process:
        client = {"name": "test", "version": "1"}
        hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client}
        send(process, id=1, method="initialize", params=hello)
        process.stdout.readline()
        send(process, method="notifications/initialized")
        try:
            yield process
        finally:
            process.kill()


def send(process, **message):
    print(json.dumps({"jsonrpc": "2.0", **message}), file=process.stdin, flush=True)


def call(process, patch):
    params = {"name": "apply_patch", "arguments": {"input": patch}, "_meta": {"progressToken": 1}}
    send(process, id=2, method="tools/call", params=params)


@posix
@pytest.mark.parametrize("name", ["SIGTERM", "SIGINT", "SIGHUP"])
def test_a_signal_among_the_renames_rolls_them_back(ws, name):
    # Their progress is more than a pipe holds, so the commit cannot end while nobody reads it.
    before = {f"{n:0180}": "old\n" for n in range(400)}
    lay(ws, before)
    with server(ws) as process:
        call(process, envelope("".join(f"*** Update File: {f}\n-old\n+new\n" for f in before)))
        assert "notifications/progress" in process.stdout.readline()
        process.send_signal(getattr(signal, name))
        process.send_signal(getattr(signal, name))
        assert process.wait() == -getattr(signal, name)
        assert process.stderr.read() == ""
    assert read(ws) == before
    assert (applypatch.recover(ws), applypatch.log(ws)) == ([], [])


@posix
def test_a_client_that_leaves_among_the_renames_is_no_error(ws):
    before = {f"{n:0180}": "old\n" for n in range(400)}
    lay(ws, before)
    with server(ws) as process:
        call(process, envelope("".join(f"*** Update File: {f}\n-old\n+new\n" for f in before)))
        process.stdout.readline()
        process.stdout.close()
        process.stdin.close()
        assert (process.wait(), process.stderr.read()) == (0, "")
    assert read(ws) in (before, dict.fromkeys(before, "new\n"))


@posix
def test_ctrl_c_waits_neither_for_stdin_nor_for_another_writer(ws):
    def interrupt(*_):
        call(process, scene.GOOD)
        send(process, id=3, method="ping")
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert process.wait(20) == -signal.SIGINT

    lay(ws, scene.BEFORE)
    with server(ws) as process:
        applypatch.apply(envelope("*** Add File: a\n+a\n"), ws, progress=interrupt)
    assert read(ws) == scene.BEFORE | {"a": "a\n"}


def test_the_server_leaves_with_its_client(ws):
    with server(ws) as process:
        process.stdin.close()
        assert process.wait() == 0


def launch_in(set_up):
    """The command and the variables that a client would take from its set-up."""
    if set_up.startswith("{"):
        (servers,) = json.loads(set_up).values()
        entry = servers["applypatch"]
        command = [entry["command"], *entry["args"]] if "args" in entry else entry["command"]
        return command, entry.get("env") or entry["environment"]
    words = shlex.split(set_up)
    return words[words.index("--") + 1 :], dict([words[words.index("--env") + 1].split("=", 1)])


@posix
@pytest.mark.parametrize("client", CLIENTS)
def test_a_set_up_has_the_full_path_the_options_and_the_history(ws, client):
    switches = "--strict", "--no-history"
    printed = run(ws, "mcp", "--setup", client, *switches, "--root", ".", "--allow", "../it's")
    options = [*switches, "--root", str(ws), "--allow", str(ws.parent / "it's")]
    env = {"XDG_STATE_HOME": os.environ["XDG_STATE_HOME"]}
    assert launch_in(printed.stdout) == ([COMMAND, "mcp", *options], env)


def test_a_set_up_printed_by_the_module_starts_from_any_folder(ws):
    lay(ws, scene.BEFORE)
    lay(ws.parent, {"elsewhere/mcp.py": "raise SystemExit('imported from the project')\n"})
    module = [sys.executable, "-m", "applypatch", "mcp", "--setup", "claude-desktop"]
    printed = subprocess.run(module, cwd=ws, capture_output=True, text=True, check=True)
    (program, *args), env = launch_in(printed.stdout)

    async def patch():
        cwd = ws.parent / "elsewhere"
        async with Client(StdioServerParameters(command=program, args=args, env=env, cwd=cwd)) as c:
            await c.call_tool("apply_patch", {"input": scene.GOOD})

    anyio.run(patch)
    assert read(ws) == scene.AFTER
    assert len(applypatch.log(ws)) == 1


@pytest.mark.parametrize("client", ["cursor", "vscode"])
def test_an_editor_s_set_up_follows_the_folder_that_is_open(ws, client):
    command, _ = launch_in(run(ws, "mcp", "--setup", client).stdout)
    assert command[-2:] == ["--root", "${workspaceFolder}"]
