import sys

import pytest

import applypatch
from applypatch.workspaces.local.disk import LocalDisk
from applypatch.workspaces.local.platform import system
from disks.crashing import NEW, reset
from support import envelope

collect_ignore = ["test_set_ups.py" if sys.platform == "win32" else "test_windows.py"]


@pytest.fixture(params=["exchange", "two moves", "in place"])
def way(request, monkeypatch):
    """Each way in which a disk may have a file replaced."""
    if request.param == "two moves":
        for name in ("exchange", "replace"):
            monkeypatch.setattr(system, name, lambda *_: False)
    elif request.param == "in place":
        monkeypatch.setattr(LocalDisk, "can_replace", lambda *_: False)
    return request.param


@pytest.fixture
def trees(ws):
    """The only two states allowed. A first patch sets up the history folder."""
    applypatch.apply(envelope("*** Add File: first\n"), ws)
    return {"completed": reset(ws, NEW), "rolled back": reset(ws)}
