"""One write to the world, from its proposal to its commit."""

from dataclasses import dataclass, field
from typing import Any, Literal


@dataclass
class Operation:
    """Each module that takes part fills in its own stage."""

    number: int
    line: str
    """The call, as text."""
    effect: Literal["reversible", "irreversible"]
    goal: int | None = None
    """The number of the goal that the model says it serves. 0 is tidying up."""
    authorisation: Literal["proposed", "authorised", "refused"] | None = None
    action: int | None = None
    """Its evidence number, once it has been executed."""
    reported_ok: bool = False
    verification: Literal["verified", "no effect", "differs", "unverified"] | None = None
    checks: list[str] = field(default_factory=list)
    """The reads that show its effect."""
    difference: str = ""
    commit: Literal["committed", "unconfirmed", "aborted", "unsettled", "settled"] | None = None
    rollback: Literal["rolled back", "failed", "owed", "compensated", "waived"] | None = None
    undo: dict[str, Any] | None = None

    @property
    def name(self) -> str:
        return f"operation {self.number}, {self.line}"
