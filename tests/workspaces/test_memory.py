import pytest

import applypatch
from support import codes, envelope, lay, refused, update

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


@pytest.mark.parametrize("name", ["f", "/f", "../f", "../../f"])
def test_names_above_the_root_are_not_taken_for_each_other(name):
    files = dict.fromkeys(["f", "/f", "../f", "../../f"], "a\n")
    assert applypatch.apply_to_files(update(name, "-a\n+b\n"), files) == files | {name: "b\n"}


def test_a_new_file_above_the_root_keeps_its_name():
    assert refused(applypatch.apply_to_files, ADD.format("../x"), {}).outside == ["../x"]
    assert applypatch.apply_to_files(ADD.format("../x"), {}, allow=["../x"]) == {"../x": "x\n"}


def test_a_path_that_is_held_twice_is_refused_and_holds_up_no_other():
    files = {"f": "a\n", "./f": "a\n"}
    error = refused(applypatch.apply_to_files, update("./f", "-a\n+b\n"), files)
    assert "held twice, as f and ./f" in str(error)
    assert applypatch.apply_to_files(ADD.format("g"), files) == files | {"g": "x\n"}


@pytest.mark.parametrize("name", ["./f", "/src/f", "../f"])
def test_undo_brings_a_file_back_under_its_own_name(name):
    memory = applypatch.Memory({name: "a\n"})
    applypatch.apply(envelope(f"*** Delete File: {name}\n"), memory)
    applypatch.undo(root=memory)
    assert memory.files == {name: "a\n"}


@pytest.mark.parametrize("odd", ["\0", "\ud800", "\udc80", "\ud83d\ude00"], ids=ascii)
@pytest.mark.parametrize("body", ["*** Update File: f\n-a\n+b\n", "*** Delete File: f\n"])
def test_any_text_is_patched_and_restored(odd, body):
    memory = applypatch.Memory(before := {"f": f"a\n{odd}\n"})
    applypatch.apply(envelope(body), memory)
    assert memory.files == ({"f": f"b\n{odd}\n"} if "Update" in body else {})
    applypatch.undo(root=memory)
    assert memory.files == before


def test_the_caller_s_own_write_during_a_patch_is_not_lost():
    def write(*_):
        memory.files["f"] = "mine\n"

    memory = applypatch.Memory({"f": "a\n"})
    error = refused(applypatch.apply, update("f", "-a\n+b\n"), memory, progress=write)
    assert (codes(error), memory.files) == (["changed"], {"f": "mine\n"})
    assert applypatch.log(memory) == []


def test_a_name_that_is_not_text_does_not_leave_memory_locked():
    memory = applypatch.Memory({1: "a\n"})
    with pytest.raises(TypeError):
        applypatch.apply(ADD.format("f"), memory)
    memory.files.clear()
    assert applypatch.apply(ADD.format("f"), memory, wait=0).paths == ("f",)


@pytest.mark.parametrize("wait", [-2, float("inf")])
def test_any_wait_will_do(wait):
    assert applypatch.apply(ADD.format("f"), applypatch.Memory(), wait=wait).paths == ("f",)


def test_plan_takes_a_reader_that_raises_for_a_missing_file(ws):
    lay(ws, files := {"f": "a\n"})
    for read in (files.__getitem__, lambda name: (ws / name).read_text("utf-8")):
        assert applypatch.plan(update("f", "-a\n+b\n"), read).paths == ("f",)


def test_a_bare_mapping_is_no_root():
    with pytest.raises(TypeError, match="a Memory"):
        applypatch.apply(ADD.format("f"), {})


def test_a_patch_waits_for_its_turn_no_longer_than_it_is_told():
    memory, said = applypatch.Memory(), []

    def meanwhile(*_):
        said.extend(codes(refused(applypatch.apply, ADD.format("g"), memory, wait=0)))

    result = applypatch.apply(ADD.format("f"), memory, progress=meanwhile)
    assert (said, memory.files) == (["locked"], {"f": "x\n"})
    assert repr(result) == f"<Result id={result.id} paths=('f',) dry_run=False>"
