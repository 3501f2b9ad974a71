"""Several calls in one response, under review, in the real Agents SDK."""

import itertools

import pytest
from agents import (
    Agent,
    ApplyPatchTool,
    OpenAIResponsesModel,
    Runner,
    RunState,
    set_tracing_disabled,
)
from openai import AsyncOpenAI

from applypatch import Memory
from applypatch.agents import Editor, apply_patch_tool
from applypatch.hosting.builtin import opening
from hosts.scripted_model import ScriptedModel, builtin_call, custom_call, say
from support import lay, read

pytestmark = pytest.mark.anyio
set_tracing_disabled(True)

TEXT = "one\ntwo\nthree\nfour\n"
DELETE, CREATE = ("delete_file", "f"), ("create_file", "f", "+new\n")
FIRST = "update_file", "f", "@@\n-one\n+1\n+1.5\n"
LAST = "update_file", "f", "@@\n-three\n+3\n"
ANSWERS = list(itertools.product([True, False], repeat=2))


@pytest.fixture
def anyio_backend():
    return "asyncio"


class Review:
    """A run that pauses on one response."""

    def __init__(self, model, root, builtin):
        self.model, self.root, self.builtin = model, root, builtin
        self.start_process()

    def start_process(self, **options):
        if self.builtin:
            self.tool = Editor(self.root, review=True, **options)
            tool = ApplyPatchTool(self.tool, needs_approval=self.tool.needs_approval)
        else:
            tool = self.tool = apply_patch_tool(self.root, review=True, **options)
        client = AsyncOpenAI(base_url=self.model.url, api_key="none", max_retries=0)
        self.agent = Agent("coder", tools=[tool], model=OpenAIResponsesModel("gpt-5.5", client))

    async def send(self, *operations):
        """What the person is shown of each call."""
        self.calls = [self._call(*operation) for operation in operations]
        self.model.script(self.calls, say("Done."))
        self.state = (await Runner.run(self.agent, "Go.")).to_state()
        return await self.shown()

    async def shown(self):
        return [str(await self.tool.question(item)) for item in self.state.get_interruptions()]

    async def answer(self, *answers):
        """None leaves a call waiting."""
        for item, yes in zip(self.state.get_interruptions(), answers, strict=True):
            if yes is not None:
                (self.state.approve if yes else self.state.reject)(item)
        self.state = (await Runner.run(self.agent, self.state)).to_state()

    @property
    def told(self):
        outputs = {item["call_id"]: item["output"] for item in self.model.requests[-1].outputs}
        return [outputs[call["call_id"]] for call in self.calls]

    def _call(self, *operation):
        call = builtin_call(*operation)
        lines = [*opening(call["operation"]), call["operation"].get("diff", "") + "*** End Patch"]
        return call if self.builtin else custom_call("\n".join(lines))


@pytest.fixture(params=["editor", "grammar"])
def review(request, ws):
    lay(ws, {"f": TEXT})
    with ScriptedModel() as model:
        yield Review(model, ws, builtin=request.param == "editor")


@pytest.mark.parametrize(("deletes", "creates"), ANSWERS)
async def test_a_file_is_replaced_by_two_calls(ws, review, deletes, creates):
    deletion, creation = await review.send(DELETE, CREATE)
    assert "deleted file" in deletion and "new file" in creation
    assert read(ws) == {"f": TEXT}
    await review.answer(deletes, creates)
    assert read(ws) == ({"f": TEXT} if not deletes else {"f": "new\n"} if creates else {})
    assert [text.startswith("Success") for text in review.told] == [deletes, deletes and creates]


@pytest.mark.parametrize(("first", "last"), ANSWERS)
async def test_each_approved_edit_of_a_file_lands(ws, review, first, last):
    await review.send(FIRST, LAST)
    await review.answer(first, last)
    expected = TEXT.replace("one", "1\n1.5" if first else "one")
    assert read(ws) == {"f": expected.replace("three", "3" if last else "three")}


async def test_a_chain_of_calls_in_memory(review):
    review.root = memory = Memory({"d": "a file\n"})
    review.start_process()
    edit = "update_file", "d/f", "@@\n-new\n+newer\n"
    await review.send(("delete_file", "d"), ("create_file", "d/f", "+new\n"), edit)
    await review.answer(True, True, True)
    assert memory.files == {"d/f": "newer\n"}


async def test_edits_answered_out_of_order_both_land(ws, review):
    await review.send(FIRST, LAST)
    await review.answer(None, True)
    await review.answer(True)
    assert read(ws) == {"f": "1\n1.5\ntwo\n3\nfour\n"}


async def test_a_deletion_is_not_made_once_its_replacement_has_been_refused(ws, review):
    await review.send(DELETE, CREATE)
    await review.answer(None, True)
    await review.answer(True)
    assert read(ws) == {"f": TEXT}
    assert "send both again" in review.told[0]


async def test_an_edit_that_would_land_elsewhere_is_refused(ws, review):
    lay(ws, before := {"f": "x\none\ntwo\nthree\nfour\n"})
    await review.send(
        ("update_file", "f", "@@\n-x\n one\n@@\n three\n+x\n"), ("update_file", "f", "@@\n-x\n+y\n")
    )
    await review.answer(False, True)
    assert "differ from the one approved" in review.told[1]
    assert read(ws) == before


@pytest.mark.parametrize("first", [True, False])
async def test_someone_else_s_change_refuses_them_all(ws, review, first):
    await review.send(FIRST, LAST)
    lay(ws, changed := {"f": TEXT + "five\n"})
    await review.answer(first, True)
    assert "changed during the review" in review.told[1]
    assert read(ws) == changed


async def test_a_call_that_will_not_fit_is_refused_without_a_question(ws, review):
    assert len(await review.send(FIRST, ("update_file", "f", "@@\n-one\n+uno\n"))) == 1
    await review.answer(True)
    assert "as the earlier calls will leave them" in review.told[1]
    assert read(ws) == {"f": TEXT.replace("one", "1\n1.5")}


async def test_a_run_that_was_left_waiting_does_not_touch_the_next(ws, review):
    review.model.script(review._call(*DELETE))
    await Runner.run(review.agent, "Go.")
    await review.send(LAST)
    await review.answer(True)
    assert read(ws) == {"f": TEXT.replace("three", "3")}


@pytest.mark.parametrize(
    ("calls", "text"), [((DELETE, CREATE), "new\n"), ((FIRST, LAST), "1\n1.5\ntwo\n3\nfour\n")]
)
async def test_a_stored_run_keeps_its_order(ws, review, calls, text):
    await review.send(*calls)
    review.start_process()
    review.state = await RunState.from_string(review.agent, review.state.to_string())
    assert "None" not in await review.shown()
    await review.answer(True, True)
    assert read(ws) == {"f": text}


async def test_a_stored_run_replaces_a_file_that_it_could_also_overwrite(ws, review):
    review.start_process(overwrite=True)
    await review.send(DELETE, CREATE)
    review.start_process(overwrite=True)
    review.state = await RunState.from_string(review.agent, review.state.to_string())
    await review.shown()
    await review.answer(True, True)
    assert read(ws) == {"f": "new\n"}


async def test_an_edit_lands_between_the_far_apart_hunks_of_a_rejected_one(ws, review):
    text = "".join(f"line {n}\n" for n in range(9000))
    lay(ws, {"f": text})
    both_ends = "update_file", "f", "@@\n-line 5\n+five\n@@\n-line 8990\n+nearly last\n"
    await review.send(both_ends, ("update_file", "f", "@@\n-line 4500\n+middle\n"))
    await review.answer(False, True)
    assert read(ws) == {"f": text.replace("line 4500", "middle")}
