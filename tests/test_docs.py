"""What the manual shows is what happens."""

import re
import shutil
import typing

import pytest

import applypatch
from applypatch.values.errors import Code
from support import PROJECT, read, run

PAGES = [*sorted(PROJECT.glob("*.md")), *sorted((PROJECT / "docs").glob("*.md"))]


def blocks(page, language=""):
    found = re.findall(r"(?ms)^```(\w*)\n(.*?)^```$", (PROJECT / page).read_text("utf-8"))
    return [text for name, text in found if name == language]


def test_the_readme_s_refusal_and_retry(ws):
    patch, answer, retry = blocks("README.md")
    shutil.copytree(PROJECT / "examples/shop", ws, dirs_exist_ok=True)
    example = (PROJECT / "examples/rounding.patch").read_text("utf-8")
    expected = applypatch.apply_to_files(example, read(ws))
    said = run(ws, stdin=patch).stderr
    shown, real = answer.split()[-1], said.split()[-1]
    assert re.sub(r"(?m) +$", "", said) == answer.replace(shown, real)
    assert run(ws, stdin=retry.replace(shown, real)).returncode == 0
    assert read(ws) == expected


def test_the_library_page_runs(ws, monkeypatch, capsys):
    monkeypatch.chdir(ws)
    for code in blocks("docs/library.md", "python"):
        exec(code, {})
    said = capsys.readouterr().out
    assert said.startswith("Success. Updated the following files:\nA hello.txt\n")
    assert said.endswith("+1 -0 a\n+2 -0 a\n")


def test_the_contributor_s_host_runs(ws):
    (code,) = blocks("CONTRIBUTING.md", "python")
    exec(code, names := {})
    patch = "*** Begin Patch\n*** Add File: f\n+x\n*** End Patch\n"
    assert "rejected" in names["run_tool"](patch, ws, lambda question: False)
    assert "Success" in names["run_tool"](patch, ws, lambda question: True)
    assert read(ws) == {"f": "x\n"}


def test_the_format_page_s_patches_parse():
    assert [len(applypatch.parse(patch).operations) for patch in blocks("docs/format.md")] == [3]


def test_the_history_page_s_resume_is_the_readme_s():
    assert blocks("docs/history.md") == blocks("README.md")[-1:]


def test_every_code_and_option_is_listed(ws):
    page = (PROJECT / "docs/command.md").read_text("utf-8")
    options = set(re.findall(r"(?m)^  (--[a-z-]+)", run(ws, "--help").stdout)) - {"--version"}
    assert [name for name in (*typing.get_args(Code), *options) if f"`{name}" not in page] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists()
        if heading:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8"))
            assert heading in [re.sub(r"[^\w-]", "", h.lower().replace(" ", "-")) for h in headings]
