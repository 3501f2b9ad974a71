"""The cases in `cases/`, through the real command. Their expected results are model-labelled."""

import json
import subprocess
import sys

import pytest

from support import COMMAND, PROJECT

FILES = sorted((PROJECT / "tests/cases").glob("*.jsonl"))


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_every_case_is_right(path):
    count = len([json.loads(line) for line in path.read_text().splitlines()])
    score = [sys.executable, PROJECT / "checks/score.py", path, "--run", COMMAND]
    done = subprocess.run(score, capture_output=True, text=True)
    assert f"{count}/{count} right" in done.stdout, done.stdout + done.stderr


def test_there_are_cases():
    assert len(FILES) >= 2
