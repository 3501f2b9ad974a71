"""Each kind of workspace, as a test lays files in it and reads them back."""

import pytest

import applypatch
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


KINDS = {"memory": InMemory, "local": OnDisk}


@pytest.fixture(params=KINDS)
def place(request, ws):
    return KINDS[request.param](ws)
