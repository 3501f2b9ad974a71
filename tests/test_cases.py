"""The cases in `cases/`, through the real command. Their expected results are model-labelled."""

import re
import shlex
import subprocess
import sys

import pytest

from support import COMMAND, PROJECT, WINDOWS

FILES = sorted((PROJECT / "tests/cases").glob("*.jsonl"))


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_every_case_is_right(path, tmp_path):
    rows = path.read_bytes().splitlines()
    if WINDOWS:  # which has no links or modes, and starts a process slowly
        rows = [row for row in rows if not re.search(rb'"(link|mode)":', row)][::5]
    (chosen := tmp_path / "cases").write_bytes(b"\n".join(rows))
    score = [sys.executable, PROJECT / "checks/score.py", chosen, "--run", shlex.quote(COMMAND)]
    done = subprocess.run(score, capture_output=True, text=True)
    assert f"{len(rows)}/{len(rows)} right" in done.stdout, done.stdout + done.stderr


def test_there_are_cases():
    assert len(FILES) >= 2
