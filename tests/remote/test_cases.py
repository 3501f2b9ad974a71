"""The cases in `cases/`, through `--via`."""

import shlex
import subprocess
import sys

from support import COMMAND, PROJECT


def test_every_case_is_right(shell_here):
    command = shlex.join([COMMAND, "--via", shlex.join(shell_here)])
    cases = sorted((PROJECT / "tests/cases").glob("*.jsonl"))
    score = [sys.executable, PROJECT / "checks/score.py", *cases, "--run", command]
    done = subprocess.run(score, capture_output=True, text=True)
    assert "right (100.0%)" in done.stdout, done.stdout + done.stderr
