"""The MCP server in real clients: the printed set-up, a refusal, a resume and an undo.

    ./dev clients [codex] [opencode] [gemini]

Only the model is scripted. The clients run where there is no network but loopback.
"""

import argparse
import json
import os
import re
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

import applypatch
from hosts import scene
from hosts.scripted_gemini import ScriptedGemini
from hosts.scripted_model import ScriptedModel, function_call, say
from support import COMMAND, lay, read

PATIENCE = 180


class Story:
    """The model's part. It knows only what the client shows it."""

    def __init__(self, project):
        self.project, self.shown, self.trees = project, [], []

    def next_call(self, shown=None):
        """The tool and its arguments; None at the end."""
        if shown is None:
            return "apply_patch", {"input": scene.STALE}
        self.shown.append(shown)
        self.trees.append(read(self.project))
        if len(self.shown) == 1:
            return "apply_patch", {"input": scene.retry(shown)}
        if len(self.shown) == 2:
            return "undo_patch", {"id": re.search(r"undo id: (\w+)", shown)[1]}
        return None


class Client:
    def __init__(self, name, top, programs):
        self.name, self.home, self.project = name, top / "home", top / "project"
        self.home.mkdir()
        lay(self.project, scene.BEFORE)
        self.env = {
            "PATH": os.pathsep.join([programs, os.environ["PATH"]]),
            "HOME": str(self.home),
            "XDG_STATE_HOME": os.environ["XDG_STATE_HOME"],
        }
        self.run("git", "init", "--quiet")

    def set_up(self):
        return self.run(COMMAND, "mcp", "--setup", self.name)

    def run(self, *command, **env):
        done = subprocess.run(
            command,
            cwd=self.project,
            env=self.env | env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=PATIENCE,
        )
        assert done.returncode == 0, f"{command[0]} failed:\n{done.stdout}{done.stderr}"
        return done.stdout


def responses_model(story, call_of):
    def reply(request):
        if not request.tools:  # such as for the session's title
            return say("A longer wait")
        call = story.next_call(request.last_output if request.outputs else None)
        return call_of(*call) if call else say("Done.")

    return ScriptedModel(*[reply] * 8)


def codex(client, story):
    def call_of(tool, arguments):
        return function_call(arguments, tool) | {"namespace": "mcp__applypatch"}

    with responses_model(story, call_of) as model:
        config = (
            'model = "scripted"\nmodel_provider = "scripted"\n[model_providers.scripted]\n'
            f'name = "scripted"\nbase_url = "{model.url}"\nwire_api = "responses"\n'
        )
        lay(client.home, {".codex/config.toml": config})
        client.run("sh", "-c", client.set_up())
        # Nobody is there to approve a tool that is marked as destructive.
        approve = 'mcp_servers.applypatch.default_tools_approval_mode="approve"'
        waits = "mcp_servers.applypatch.required=true"  # or it may begin before the server is up
        client.run("codex", "exec", "-c", approve, "-c", waits, "Wait longer.")


def opencode(client, story):
    with responses_model(story, lambda tool, it: function_call(it, f"applypatch_{tool}")) as model:
        options = {"baseURL": model.url, "apiKey": "none"}
        provider = {"npm": "@ai-sdk/openai", "options": options, "models": {"scripted": {}}}
        config = {"provider": {"scripted": provider}, "model": "scripted/scripted"}
        lay(client.home, {".config/opencode/opencode.json": json.dumps(config)})
        lay(client.project, {"opencode.json": client.set_up()})
        quiet = {"OPENCODE_DISABLE_AUTOUPDATE": "1", "OPENCODE_DISABLE_MODELS_FETCH": "1"}
        client.run("opencode", "run", "Wait longer.", PWD=str(client.project), **quiet)


def gemini(client, story):
    def reply(shown):
        call = story.next_call(shown)
        return call and (f"mcp_applypatch_{call[0]}", call[1])

    settings = {
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "privacy": {"usageStatisticsEnabled": False},
    }
    lay(client.home, {".gemini/settings.json": json.dumps(settings)})
    lay(client.project, {".gemini/settings.json": client.set_up()})
    with ScriptedGemini(reply) as model:
        env = {"GOOGLE_GEMINI_BASE_URL": model.url, "GEMINI_API_KEY": "none"}
        flags = "--yolo", "--model", "gemini-2.5-pro", "--prompt", "Wait longer."
        client.run("gemini", *flags, GEMINI_CLI_TRUST_WORKSPACE="true", **env)


CLIENTS = {"codex": codex, "opencode": opencode, "gemini": gemini}


def check(name, top, programs):
    os.environ["XDG_STATE_HOME"] = str(top / "state")
    client = Client(name, top, programs)
    story = Story(client.project)
    try:
        applypatch.apply(scene.STALE, applypatch.Memory(scene.BEFORE))
    except applypatch.PatchError as error:
        refusal = str(error)
    CLIENTS[name](client, story)
    trees = [{path: tree[path] for path in scene.AFTER if path in tree} for tree in story.trees]
    assert trees == [scene.BEFORE, scene.AFTER, scene.BEFORE], story.shown
    assert len(applypatch.log(client.project)) == 2, "the command does not see the server's history"
    for what, shown, text in zip(
        ("refusal", "success"), story.shown, (refusal, scene.SUCCESS), strict=False
    ):
        print(f"{name}: a {what} of {len(text)} characters is shown as {len(shown)}")
        assert len(shown) <= 1.3 * len(text) + 150, shown


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("clients", nargs="*", default=list(CLIENTS), help=", ".join(CLIENTS))
    parser.add_argument("--programs", required=True, help="the folder with the clients' commands")
    arguments = parser.parse_args()
    if unknown := set(arguments.clients) - set(CLIENTS):
        parser.error(f"no client is called {unknown.pop()}")
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        parser.error("this needs a network namespace with only loopback: use ./dev clients")
    for name in arguments.clients:
        # With its home under /tmp, Codex would not put its own `apply_patch` on the PATH.
        with tempfile.TemporaryDirectory(dir="/var/tmp") as top:
            check(name, Path(top).resolve(), os.path.abspath(arguments.programs))
    print("In each, the set-up, the refusal, the resume and the undo hold.")


if __name__ == "__main__":
    main()
