"""The pi extension: a JavaScript shim in `extension/`, and the Python child that it talks to."""

import os

__all__ = ["package_path"]


def package_path() -> str:
    """The folder to give to `pi install`."""
    return os.path.join(os.path.dirname(os.path.abspath(__file__)), "extension")
