import pytest

import applypatch
from support import codes, envelope, refused, update

ADD = envelope("*** Add File: {}\n+x\n")


def test_memory_leaves_its_mapping_and_the_disk_alone(state):
    files = {"f": "a\n"}
    memory = applypatch.Memory(files)
    applypatch.apply(update("f", "-a\n+b\n"), memory)
    assert (files, memory.files, list(state.iterdir())) == ({"f": "a\n"}, {"f": "b\n"}, [])
    assert applypatch.log(applypatch.Memory(memory.files)) == []


@pytest.mark.parametrize(
    ("name", "path"), [("./f", "f"), ("d//f", "d/f"), ("/src/f", "/src/f"), ("../f", "../f")]
)
def test_a_file_keeps_the_name_that_the_caller_gave_it(name, path):
    assert applypatch.apply_to_files(update(path, "-a\n+b\n"), {name: "a\n"}) == {name: "b\n"}


def test_a_folder_outside_opens_with_allow():
    patch = ADD.format("/src/new")
    assert refused(applypatch.apply_to_files, patch, {}).outside == ["/src/new"]
    assert applypatch.apply_to_files(patch, {}, allow=["/src"]) == {"/src/new": "x\n"}


@pytest.mark.parametrize(
    ("path", "code"),
    [("../../x", "outside_workspace"), (".git/hooks/x", "protected"), ("a.key", "ignored")],
)
def test_plan_asks_for_no_file_that_the_gate_refuses(path, code):
    asked = []

    def read(name):
        asked.append(name)
        return "*.key\n" if name == ".rooignore" else None

    assert codes(refused(applypatch.plan, ADD.format(path), read)) == [code]
    assert all(name.endswith("ignore") for name in asked)
