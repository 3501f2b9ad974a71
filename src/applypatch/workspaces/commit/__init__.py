"""The only stage that writes to the workspace: all of a plan, or none of it."""

from .lock import Lock
from .transaction import Transaction

__all__ = ["Lock", "Transaction"]
