import pytest
from hypothesis import HealthCheck, settings

from shells import bash, busybox, plain_shell, shell, shell_here, ssh  # noqa: F401

settings.register_profile(
    "quick", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def state(tmp_path_factory, monkeypatch):
    """A state folder for each test, so that none touches the user's own history."""
    folder = tmp_path_factory.mktemp("state")
    monkeypatch.setenv("XDG_STATE_HOME", str(folder))
    return folder


@pytest.fixture
def ws(tmp_path):
    """An empty workspace, with room beside it for what is outside."""
    folder = tmp_path.resolve() / "ws"
    folder.mkdir()
    return folder
