"""The cases in `cases/`, through `--via`."""

import io
import json
import os
import runpy
import shlex
import subprocess

from applypatch.cli import main
from support import PROJECT


def test_every_case_is_right(shell_here, monkeypatch, capfdbinary):
    def run(argv, input, cwd, env, **_):
        """The command in this process, since starting Python would take most of the time."""
        with monkeypatch.context() as patched:
            patched.chdir(cwd)
            for name in ("HOME", "XDG_STATE_HOME"):
                patched.setitem(os.environ, name, env[name])
            patched.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(input)))
            patched.setattr("gc.freeze", lambda: None)
            status = main(argv)
        said = capfdbinary.readouterr()
        assert b"internal error" not in said.err
        return subprocess.CompletedProcess(argv, status, said.out, said.err)

    judge = runpy.run_path(str(PROJECT / "checks/score.py"))["judge"]
    files = sorted((PROJECT / "tests/cases").glob("*.jsonl"))
    cases = [json.loads(row) for path in files for row in path.read_bytes().splitlines()]
    verdicts = {case["id"]: judge(["--via", shlex.join(shell_here)], case, run) for case in cases}
    assert len(verdicts) > 200
    assert {id: verdict for id, verdict in verdicts.items() if verdict != "right"} == {}
