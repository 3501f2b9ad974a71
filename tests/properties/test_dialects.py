import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import applypatch
from applypatch import Parser, PatchError
from properties.patches import DIALECTS, mutated, tree_pairs, write
from support import git, lay, read, snapshot

dialects = st.sampled_from(DIALECTS)


@pytest.mark.parametrize("dialect", DIALECTS)
@given(trees=tree_pairs())
def test_a_patch_gives_the_after_tree(dialect, trees):
    before, after = trees
    assert applypatch.apply_to_files(write(dialect, before, after), before) == after


@given(trees=tree_pairs(), dialect=dialects, data=st.data())
@settings(max_examples=200)
def test_any_split_parses_the_same(trees, dialect, data):
    patch = write(dialect, *trees)
    patch = data.draw(st.just(patch) | mutated(patch))
    cuts = sorted(data.draw(st.lists(st.integers(0, len(patch)), max_size=12)))

    def outcome(pieces):
        parser = Parser()
        for piece in pieces:
            parser.feed(piece)
            parser.counts()
        try:
            return parser.finish(), parser.counts()
        except PatchError as error:
            return str(error)

    split = [patch[a:b] for a, b in zip([0, *cuts], [*cuts, len(patch)], strict=True)]
    assert outcome(split) == outcome([patch]) == outcome(patch)


@given(trees=tree_pairs(), dialect=dialects, data=st.data())
@settings(max_examples=300)
def test_a_mutated_patch_applies_or_leaves_the_tree_untouched(
    tmp_path_factory, trees, dialect, data
):
    ws = tmp_path_factory.mktemp("outer") / "ws"
    ws.mkdir()
    lay(ws, trees[0])
    untouched = snapshot(ws.parent)
    try:
        result = applypatch.apply(data.draw(mutated(write(dialect, *trees))), ws)
    except PatchError as error:
        assert snapshot(ws.parent) == untouched
        said = str(error)
    else:
        now = read(ws)
        assert {p for p in now | trees[0] if now.get(p) != trees[0].get(p)} <= set(result.paths)
        said = str(result)
    assert said.replace("\n", "").replace("\t", "").isprintable()


pieces = st.sampled_from(["a\n", "b\n", "a\r\n", "\n", "c", "\r", "\ufeff", "é", "\x0c", "-- x\n"])
contents = st.lists(pieces, max_size=14).map(lambda parts: "".join(parts).encode())
byte_trees = st.dictionaries(st.sampled_from(["a", "b c", "d/e", 'q"é', "x\\y"]), contents)


@given(before=byte_trees, after=byte_trees, context=st.sampled_from([0, 1, 3]))
@settings(max_examples=60)
def test_git_and_we_read_each_other_byte_for_byte(tmp_path_factory, before, after, context):
    repo, ws = tmp_path_factory.mktemp("repo"), tmp_path_factory.mktemp("ws")
    git(repo, "init", "-q")
    lay(repo, before)
    git(repo, "add", "-A")
    base = git(repo, "write-tree").strip()
    for name in before:
        (repo / name).unlink()
    lay(repo, after)
    git(repo, "add", "-A")
    diff = git(repo, "diff", "--cached", "-C", f"-U{context}", base)
    if diff:
        lay(ws, before)
        ours = applypatch.apply(diff, ws).diff
        assert read(ws) == read(repo)
        applypatch.undo(root=ws)
        git(ws, "apply", input=ours.encode())
        assert read(ws) == read(repo)
