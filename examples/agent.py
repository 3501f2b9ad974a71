"""A small coding agent on the Responses API, which reads and patches files in this folder.

OPENAI_API_KEY=... python examples/agent.py --model gpt-5.5 "Fix the typo in greet.py"
"""

import argparse
import json
import sys
from pathlib import Path
from typing import Any

from openai import OpenAI

from applypatch.openai import LiveCounts, Question, answer, is_patch_call, tools_for
from applypatch.tool import INSTRUCTIONS

READ = {
    "type": "function",
    "name": "read",
    "description": "Read a text file in the working folder.",
    "parameters": {
        "type": "object",
        "properties": {"path": {"type": "string"}},
        "required": ["path"],
        "additionalProperties": False,
    },
    "strict": True,
}


def main() -> None:
    parser = argparse.ArgumentParser(description="Carry out a task in this folder.")
    parser.add_argument("task")
    parser.add_argument("--model", default="gpt-5.5")
    parser.add_argument("--review", action="store_true", help="ask before each patch")
    arguments = parser.parse_args()

    client, root = OpenAI(), Path.cwd().resolve()
    items: list[Any] = [{"role": "user", "content": arguments.task}]
    while True:
        response = respond(client, arguments.model, items)
        items += response.output
        calls = [item for item in response.output if item.type.endswith("_call")]
        if not calls:
            return print(response.output_text)
        for call in calls:
            if is_patch_call(call):
                items.append(answer(call, root, review=arguments.review, ask=ask))
            else:
                output = {"type": "function_call_output", "call_id": call.call_id}
                items.append(output | {"output": read(root, call.arguments)})


def respond(client: OpenAI, model: str, items: list[Any]) -> Any:
    """The model's next response, with the patch's counts shown as it is written."""
    live, tools = LiveCounts(), tools_for(model, [READ])
    for event in client.responses.create(
        model=model, instructions=INSTRUCTIONS, tools=tools, input=items, stream=True
    ):
        if live.feed(event):
            print("\r" + "  ".join(map(str, live.counts)), end="", flush=True)
        elif event.type == "response.completed":
            print(end="\n" if live.counts else "")
            return event.response
    sys.exit("The response ended early.")


def read(root: Path, arguments: str) -> str:
    try:
        path = Path(root, json.loads(arguments)["path"]).resolve()
        if any(part.startswith(".") for part in path.relative_to(root).parts):
            return "Hidden files are not read."
        return path.read_text(errors="replace")[:100_000]
    except (OSError, ValueError, KeyError) as error:
        return f"Cannot read that: {error}"


def ask(question: Question) -> bool:
    print(question, "[y/N] ", end="", flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


if __name__ == "__main__":
    main()
