"""Each kind of workspace, as a test lays files in it and reads them back."""

import pytest

import applypatch
from shells import SHELLS
from support import lay, read


class InMemory:
    def __init__(self, folder):
        self.root = applypatch.Memory()

    def lay(self, files):
        self.root.files.update(files)

    def read(self):
        return dict(self.root.files)


class OnDisk:
    def __init__(self, folder):
        self.root = self.folder = folder

    def lay(self, files):
        lay(self.folder, files)

    def read(self):
        return read(self.folder)


class Far(OnDisk):
    def __init__(self, folder, command):
        self.root, self.folder = applypatch.Remote(command, folder), folder


KINDS = {"memory": InMemory, "local": OnDisk}


@pytest.fixture(params=[*KINDS, *SHELLS])
def place(request, ws):
    if request.param in SHELLS:
        return Far(ws, request.getfixturevalue(request.param))
    return KINDS[request.param](ws)
