import random

import pytest

import applypatch
from applypatch import PatchError
from support import WINDOWS, codes, envelope, lay, patched, read, refused, snapshot

PATHS = ["a", "b.txt", "d/c", "d/e/f", "a/x", "d", "link"]
START = {
    "a": "one\r\ntwo\r\nthree",
    "b.txt": "\ufeffalpha\nbeta\n".encode("utf-16-le"),
    "d/c": b"caf\xe9\nplain\nlast\n",
    "d/e/f": b"\x00\x01\xff",
}


def random_section(chance, n):
    path, other = chance.sample(PATHS, 2)
    line = chance.choice(["one", "two", "three", "alpha", "beta", "plain", "last", "text"])
    return chance.choice(
        [
            f"*** Add File: {path}\n+text\n+{n}\n",
            f"*** Delete File: {path}\n",
            f"*** Delete File: {path}\n*** Add File: {path}\n+one\n+{n}\n",
            f"*** Move File: {path} -> {other}\n",
            f"*** Move File: {path} -> {other}\n@@\n+moved {n}\n",
            f"*** Update File: {path}\n@@\n+appended {n}\n",
            f"*** Update File: {path}\n@@\n-{line}\n",
            f"*** Update File: {path}\n@@\n+above {n}\n {line}\n",
            f"diff --git a/{path} b/{path}\nold mode 100644\nnew mode 100755\n",
            f"diff --git a/{path} b/{other}\nrename from {path}\nrename to {other}\n",
        ]
    )


@pytest.mark.parametrize("seed", range(2 if WINDOWS else 12))
def test_patches_undone_in_reverse_restore_every_byte_and_mode(ws, seed):
    chance = random.Random(seed)
    lay(ws, START)
    (ws / "d/c").chmod(0o600)
    if not WINDOWS:
        (ws / "link").symlink_to("b.txt")
    states = [snapshot(ws)]
    for n in range(150):
        sections = [random_section(chance, n) for _ in range(chance.randint(1, 3))]
        sections.sort(key=lambda section: section.startswith("***"))
        try:
            if applypatch.apply(envelope("".join(sections)), ws, overwrite=n % 4 == 0).files:
                states.append(snapshot(ws))
        except PatchError as error:
            assert "io_error" not in codes(error)
        assert snapshot(ws) == states[-1]
    assert len(states) > 8
    while len(states) > 1:
        applypatch.undo(root=ws)
        states.pop()
        assert snapshot(ws) == states[-1]


@pytest.mark.parametrize("seed", range(30))
def test_resuming_gives_the_same_tree_as_the_corrected_whole(ws, seed):
    chance = random.Random(seed)
    source = "".join(f"def f{n}():\n    x = {n}\n    stop()\n" for n in range(8))
    before = {"p.py": source, "q.py": source}
    lay(ws, before)
    whole = sent = "*** Add File: new\n+new\n"
    corrections = ""
    for path in before:
        whole, sent, fixes = (*(f"{p}*** Update File: {path}\n" for p in (whole, sent)), "")
        for n in sorted(chance.sample(range(8), 4)):
            mark = chance.choice(["", f"@@\n def f{n}():\n"])
            hunk = "@@\n-    stop()\n+    halt()\n" if mark else f"@@\n-    x = {n}\n+    y = {n}\n"
            fault = chance.choice([None, "hunk", "landmark" if mark else "hunk"])
            whole += mark + hunk
            sent += mark.replace("def", "async def") if fault == "landmark" else mark
            sent += hunk.replace("-    ", "-    stale ") if fault == "hunk" else hunk
            if fault:
                fixes += (mark if fault == "landmark" or chance.random() < 0.5 else "") + hunk
        corrections += f"*** Update File: {path}\n{fixes}" if fixes else ""
    kept = refused(applypatch.apply, envelope(sent), ws).resume
    applypatch.apply(envelope(f"*** Resume: {kept}\n{corrections}"), ws)
    assert read(ws) == applypatch.apply_to_files(envelope(whole), before)


@pytest.mark.parametrize("batch", range(5))
def test_any_mix_of_answers_gives_the_file_that_was_meant(batch):
    applied = 0
    for seed in range(batch * 60, batch * 60 + 60):
        chance = random.Random(seed)
        functions = [f"def f{n}():\n    x = {n}\n    stop()\n    z = {n}\n" for n in range(8)]
        memory = applypatch.Memory({"f.py": "".join(functions)})
        sent = []
        for n in sorted(chance.sample(range(8), 4)):
            x, z = (f"@@\n-    {name} = {n}\n+    {name} = -{n}\n" for name in "xz")
            stop, stale = f"@@\n-    stop()\n+    halt({n})\n", x.replace("-    ", "-    stale ")
            done = f"@@\n def f{n}():\n+    x = {n}\n"
            drop = f"*** Drop: op[1] hunk {len(sent) + 1}\n"
            hunk, answer, meant = chance.choice(
                [
                    (x, "", x),
                    (stale, x, x),
                    (stale, x + z, x + z),
                    (stale, drop, ""),
                    (done, "", ""),
                    (stop, f"@@\n def f{n}():\n", stop),
                    (stop, f"@@\n def f{n}():\n{stop}", stop),
                ]
            )
            sent.append((hunk, answer))
            functions[n] = patched(functions[n], meant) if meant else functions[n]
        body = "*** Add File: n\n*** Update File: f.py\n" + "".join(hunk for hunk, _ in sent)
        try:
            applypatch.apply(envelope(body), memory)
            continue
        except PatchError as error:
            kept, failed = error.resume, [problem.hunk for problem in error.problems]
        if any(answer and n not in failed for n, (_, answer) in enumerate(sent)):
            continue  # file order has placed a hunk that was to be ambiguous
        drops = "".join(answer for _, answer in sent if answer.startswith("***"))
        answers = "".join(answer for _, answer in sent if answer.startswith("@@"))
        resume = f"*** Resume: {kept}\n{drops}*** Update File: f.py\n{answers}"
        applypatch.apply(envelope(resume), memory)
        assert memory.files == {"f.py": "".join(functions), "n": ""}, seed
        applied += 1
    assert applied >= 45
