"""What the hosts share. No host's SDK is imported here."""

from .call import Ask, Call, Outcome, Question
from .waiting import Waiting

__all__ = ["Ask", "Call", "Outcome", "Question", "Waiting"]
