"""Patches through real pi."""

import re

from applypatch import tool
from hosts.scripted_model import custom_call, function_call, say
from pi.driving import GRAMMAR_MODEL, PLAIN_MODEL
from support import envelope, lay, read, update

GREETING = 'def greet(name):\n    return "Hello, " + name\n'


def add(path):
    return envelope(f"*** Add File: {path}\n+new\n")


def resuming(hunks, path):
    """A reply that takes up the offer in the last refusal."""

    def reply(request):
        offer = re.search(r"\*\*\* Resume: \w+\n?$", request.last_output)[0].strip()
        return custom_call(envelope(f"{offer}\n*** Update File: {path}\n{hunks}"))

    return reply


def outputs(model):
    """What the model was told of each call, as it was first told."""
    return [request.last_output for request in model.requests if request.outputs]


def test_a_refusal_shows_the_lines_for_a_good_retry(pi, model, ws):
    lay(ws, {"greet.py": GREETING})

    def retry(request):
        assert read(ws) == {"greet.py": GREETING}
        real = re.search(r'    return "Hello.*', request.last_output)[0]
        return custom_call(update("greet.py", f"@@\n-{real}\n+    return name\n"))

    stale = '@@\n def greet(name):\n-    return "Hallo, " + name\n+    return name\n'
    model.script(custom_call(update("greet.py", stale)), retry, say("done"))
    session = pi.rpc()
    session.prompt()

    refusal, success = (e for e in session.events if e["type"] == "tool_execution_end")
    summary, blocks = (part["text"] for part in refusal["result"]["content"])
    assert summary.startswith("apply_patch: 1 op error(s):") and "No file was changed" in summary
    assert "Near line" in blocks and ">>" in blocks
    assert (refusal["isError"], success["isError"]) == (True, False)
    assert outputs(model)[-1] == "Success. Updated the following files:\nM greet.py"
    assert read(ws) == {"greet.py": "def greet(name):\n    return name\n"}


def test_one_stale_hunk_of_thirty_is_sent_again_alone(pi, model, ws):
    def source(factor):
        return "".join(f"def f{n}(x):\n    return x * {factor} + {n}\n\n" for n in range(30))

    def hunk(n, factor=1):
        return f"@@\n def f{n}(x):\n-    return x * {factor} + {n}\n+    return x * 2 + {n}\n"

    lay(ws, {"f.py": source(1)})
    hunks = "".join(hunk(n, 7 if n == 17 else 1) for n in range(30))
    model.script(custom_call(update("f.py", hunks)), resuming(hunk(17), "f.py"), say("done"))
    pi.print()
    assert "f.py, hunk 18" in outputs(model)[0]
    assert read(ws) == {"f.py": source(2)}


def test_a_large_patch_is_applied_and_reported_briefly(pi, model, ws):
    body = "".join(f"+line {n} of a file that is larger than a pipe holds\n" for n in range(9000))
    model.script(function_call({"input": envelope(f"*** Add File: big.txt\n{body}")}), say("done"))
    pi.configure(applypatch={"everyModel": True})
    pi.print(model=PLAIN_MODEL)
    assert read(ws) == {"big.txt": body.replace("+", "")}
    assert outputs(model) == ["Success. Updated the following files:\nA big.txt"]


def test_irregular_arguments_do_not_break_a_later_grammar_model(pi, model, ws):
    pi.configure(applypatch={"everyModel": True})
    calls = [{"patch": add("a")}, {"input": add("b"), "patch": add("c")}, {"file": "d"}]
    model.script(*map(function_call, calls), say("done"), say("done"))
    session = pi.rpc(model=PLAIN_MODEL)
    session.prompt()
    assert read(ws) == {"a": "new\n"}
    _, differing, missing = outputs(model)
    assert "`input` and `patch` differ" in differing and "expected the patch" in missing

    session.switch(GRAMMAR_MODEL)
    session.prompt()
    sent = [item for item in model.requests[-1].items if item.get("name") == tool.NAME]
    assert [item["input"] for item in sent] == [add("a"), add("b"), '{"file":"d"}']


def test_paths_mean_what_they_mean_to_write(pi, model, ws):
    pi.cwd = pi.home / "project"
    (pi.cwd / "deep" / "er").mkdir(parents=True)
    (pi.cwd / "link").symlink_to("deep/er")
    paths = ["~/project/a", f"{pi.cwd}/b", (pi.cwd / "c d").as_uri(), "link/../e", "@f", "./g/h"]

    model.script([function_call({"path": p, "content": "new\n"}, "write") for p in paths], say(""))
    pi.print(model=PLAIN_MODEL)
    written = read(pi.cwd)
    assert len(written) == len(paths)
    for name in written:
        (pi.cwd / name).unlink()

    model.script(custom_call(envelope("".join(f"*** Add File: {p}\n+new\n" for p in paths))))
    model.script(say("done"))
    pi.print()
    assert read(pi.cwd) == written


def test_a_path_outside_needs_a_yes_each_time(pi, model, ws):
    lay(ws.parent, {"secret": "hidden words\n"})
    patch = update("../secret", "@@\n-hidden words\n+open words\n")
    session = pi.rpc()
    for yes, text in ((False, "hidden words\n"), (True, "open words\n"), (False, "open words\n")):
        model.script(custom_call(patch), say("done"))
        session.begin()
        question = session.question()
        assert "outside the workspace" in question["title"]
        assert question["message"] == str(ws.parent / "secret")
        session.answer(question, yes)
        session.finish()
        assert (ws.parent / "secret").read_text() == text
        told = model.requests[-1].last_output
        assert "words" not in told and ("The user said no" in told) != yes


def test_a_resume_survives_the_question_about_a_path_outside(pi, model, ws):
    lay(ws, {"f": "one\n"})
    patch = envelope("*** Add File: ../out\n+new\n*** Update File: f\n@@\n-uno\n+two\n")
    model.script(custom_call(patch), resuming("@@\n-one\n+two\n", "f"), say("done"))
    session = pi.rpc()
    session.begin()
    session.answer(session.question(), True)
    session.answer(session.question(), True)
    session.finish()
    assert read(ws) == {"f": "two\n"} and (ws.parent / "out").read_text() == "new\n"


def test_the_home_folder_needs_a_yes(pi, model):
    pi.cwd = pi.home
    model.script(custom_call(add("notes")), say("done"))
    session = pi.rpc()
    session.begin()
    question = session.question()
    assert "home folder" in question["title"] and question["message"] == "notes"
    assert not (pi.home / "notes").exists()
    session.answer(question, True)
    session.finish()
    assert (pi.home / "notes").read_text() == "new\n"


def test_what_needs_a_yes_is_refused_with_no_one_to_ask(pi, model, ws):
    pi.configure(applypatch={"review": True})
    model.script(custom_call(add("../out")), custom_call(add("in")), say("done"))
    pi.print()
    outside, unreviewed = outputs(model)
    assert "outside the workspace" in outside
    assert "no one to ask" in outside and "no one to ask" in unreviewed
    assert read(ws) == {} and not (ws.parent / "out").exists()


def test_a_review_writes_only_what_was_shown(pi, model, ws):
    pi.configure(applypatch={"review": True})
    session = pi.rpc()

    def review(yes, meanwhile=None):
        lay(ws, {"f": "one\n"})
        model.script(custom_call(update("f", "@@\n-one\n+two\n")), say("done"))
        session.begin()
        question = session.question()
        assert "-1 one\n+1 two" in question["message"]
        lay(ws, meanwhile or {})
        session.answer(question, yes)
        session.finish()
        return model.requests[-1].last_output

    assert "rejected in review" in review(False) and read(ws) == {"f": "one\n"}
    assert "changed during the review" in review(True, {"f": "one\nmore\n"})
    assert read(ws) == {"f": "one\nmore\n"}
    assert review(True).startswith("Success") and read(ws) == {"f": "two\n"}


def test_strict_mode_and_a_misspelt_setting(pi, model, ws):
    lay(ws, {"f": "one\nmore\n"})
    pi.configure(applypatch={"strict": True, "reveiw": True})
    model.script(custom_call(update("f", "@@\n-one\n+two\n")), say("done"))
    assert "there is no setting applypatch.reveiw" in pi.print().stderr
    assert "strict" in outputs(model)[0] and read(ws) == {"f": "one\nmore\n"}


def test_compaction_lists_the_patched_files(pi, model):
    pi.configure(compaction={"keepRecentTokens": 1})
    model.script(custom_call(add("new.txt")), say("done"), say("again"), *[say("summary")] * 2)
    session = pi.rpc()
    session.prompt()
    session.prompt()
    assert "<modified-files>\nnew.txt\n" in session.command("compact")["summary"]
