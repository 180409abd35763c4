"""What a runtime declares of one turn. It goes into the ledger as a `step` event."""

from dataclasses import dataclass, field

from aerbench.agents.runtimes.operation import Operation
from aerbench.core.ledger import Event


@dataclass
class Step:
    intent_state: list[int] | None = None
    """The numbers of the active goals."""
    goal_rewrites: int | None = None
    attractor_depth: float | None = None
    memory_reads: int | None = None
    """Entries that were shown."""
    memory_writes: int | None = None
    negative_memory_hits: int | None = None
    expansion_mode: str | None = None
    expansion_scale: str | None = None
    expansion_tokens: int | None = None
    candidate_count: int | None = None
    active_domain_size: int | None = None
    operations: list[Operation] = field(default_factory=list)
    """Those whose state changed."""

    def count(self, name: str, more: int = 1) -> None:
        setattr(self, name, (getattr(self, name) or 0) + more)

    def touch(self, operation: Operation) -> None:
        if all(each.number != operation.number for each in self.operations):
            self.operations.append(operation)

    def event(self) -> Event:
        """Empty for a runtime that has none of the modules that declare anything."""
        declared = {name: value for name, value in vars(self).items() if value is not None}
        operations = [_declared(each) for each in declared.pop("operations")]
        is_typed = any(each.goal is not None or each.commit or each.verification for each in self.operations)
        return {**declared, "operations": operations} if declared or is_typed else {}


def _declared(operation: Operation) -> Event:
    return {
        "number": operation.number,
        "evidence": operation.action,
        "goal": operation.goal,
        "proposed_operation": operation.line,
        "effect_type": operation.effect,
        "authorization_state": operation.authorisation,
        "verification_result": operation.verification,
        "commit_state": operation.commit,
        "rollback_state": operation.rollback,
    }
