"""How a call ended. To a host, a refusal is one more answer for the model."""

from ..report import Result
from ..values.errors import PatchError

Outcome = Result | PatchError
