from contextlib import ExitStack

import pytest

from hosts.scripted_model import ScriptedModel
from pi.driving import Pi


@pytest.fixture
def model():
    with ScriptedModel() as model:
        yield model


@pytest.fixture
def pi(ws, model):
    with ExitStack() as stack:
        yield Pi(ws.parent / "home", ws, model, stack)
