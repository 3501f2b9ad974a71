"""What the hosts share. No host's SDK is imported here."""

from .outcome import Outcome
from .waiting import Waiting

__all__ = ["Outcome", "Waiting"]
