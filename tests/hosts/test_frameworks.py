"""The examples in docs/frameworks.md, in real agents. The model is refused once, and resumes."""

import re

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.utils.function_calling import convert_to_openai_tool
from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models.function import FunctionModel

from applypatch.tool import EDIT_SCHEMA
from support import PROJECT, lay, read

BEFORE = {"a.py": "x = 1\n", "b.py": "y = 2\n"}
AFTER = {"a.py": "x = 3\n", "b.py": "y = 4\n"}


def edit(path, old, new):
    return {"path": path, "old_string": old, "new_string": new}


def next_call(said):
    """The arguments that follow the last message, or None once it tells of success."""
    if said.startswith("Success"):
        return None
    if resume := re.search(r'"resume": "(\w+)"', said):
        return {"edits": [edit("b.py", "y = 2", "y = 4")], "resume": resume[1]}
    assert said == "Go."
    return {"edits": [edit("a.py", "1", "3"), edit("b.py", "y = 7", "y = 4")]}


def make_agent(n, model, ws):
    lay(ws, BEFORE)
    page, names = (PROJECT / "docs/frameworks.md").read_text("utf-8"), {}
    exec(re.findall(r"(?ms)^```python\n(.*?)^```$", page)[n], names)
    return names["make_agent"](model, ws)


class Scripted(BaseChatModel):
    _llm_type = "scripted"

    def bind_tools(self, tools, **_):
        (tool,) = map(convert_to_openai_tool, tools)
        assert tool["function"]["parameters"]["properties"] == EDIT_SCHEMA["properties"]
        return self

    def _generate(self, messages, stop=None, run_manager=None, **_):
        arguments = next_call(messages[-1].content)
        calls = [{"name": "edit", "args": arguments, "id": str(len(messages))}] if arguments else []
        return ChatResult(generations=[ChatGeneration(message=AIMessage("", tool_calls=calls))])


def test_langchain(ws):
    make_agent(0, Scripted(), ws).invoke({"messages": [("user", "Go.")]})
    assert read(ws) == AFTER


def test_pydantic_ai(ws):
    def model(messages, info):
        assert info.function_tools[0].parameters_json_schema == EDIT_SCHEMA
        arguments = next_call(messages[-1].parts[-1].content)
        return ModelResponse([ToolCallPart("edit", arguments) if arguments else TextPart("Done.")])

    make_agent(1, FunctionModel(model), ws).run_sync("Go.")
    assert read(ws) == AFTER
