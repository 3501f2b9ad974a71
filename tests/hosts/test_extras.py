"""Without its SDK, a host says which extra to install."""

import subprocess
import sys

import pytest


def without_sdks(code):
    hide = "import sys; sys.modules.update(dict.fromkeys(['agents', 'anthropic', 'anyio', 'mcp']))"
    return subprocess.run([sys.executable, "-c", f"{hide}; {code}"], capture_output=True, text=True)


@pytest.mark.parametrize("extra", ["agents", "anthropic", "mcp"])
def test_an_import_names_the_extra(extra):
    said = without_sdks(f"import applypatch.{extra}").stderr.splitlines()[-1]
    assert said.startswith("ModuleNotFoundError: ")
    assert said.endswith(f"applypatch[{extra}]")


def test_the_command_names_the_extra_in_one_line():
    done = without_sdks("from applypatch.cli import main; sys.exit(main(['mcp']))")
    (said,) = done.stderr.splitlines()
    assert (done.returncode, said.split()[-1]) == (2, "applypatch[mcp]")
