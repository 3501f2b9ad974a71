"""What the hosts share. No host's SDK is imported here."""

from .outcome import Outcome, parts_of
from .waiting import Waiting

__all__ = ["Outcome", "Waiting", "parts_of"]
