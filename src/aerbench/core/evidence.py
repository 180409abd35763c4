"""An episode's actions under their evidence numbers, kept in the ledger."""

import hashlib
from array import array
from collections.abc import Iterator
from dataclasses import dataclass

from aerbench.core.environment import Arguments, Observation
from aerbench.core.ledger import Event, Ledger, load_output, store_output, to_json


@dataclass(frozen=True)
class Experiment:
    number: int
    tool: str
    arguments: Arguments
    observation: Observation


class Evidence:
    """Numbered from 1. Memory holds eight bytes an action: its position in the ledger."""

    def __init__(self, ledger: Ledger, *, whole_series: bool = False) -> None:
        self._ledger = ledger
        self._positions = array("Q", ledger.positions("action", whole_series=whole_series))
        self._earlier = len(self) - len(ledger.positions("action")) if whole_series else 0

    @property
    def present(self) -> range:
        """The numbers of this episode's own."""
        return range(self._earlier + 1, len(self) + 1)

    def add(self, tool: str, arguments: bytes, observation: Observation, *, seconds: float) -> None:
        """`arguments` are as JSON."""
        seen = {
            "status": observation.status,
            "stdout": store_output(observation.stdout),
            "stderr": store_output(observation.stderr),
            "files": {name: data.hex() for name, data in observation.files.items()},
        }
        output = to_json(seen)
        event = {
            "seconds": round(seconds, 3),
            "evidence": len(self) + 1,
            "tool": tool,
            "input_sha256": hashlib.sha256(arguments).hexdigest(),
            "output_sha256": hashlib.sha256(output).hexdigest(),
        }
        self._positions.append(self._ledger.append("action", event, input=arguments, output=output))

    def __len__(self) -> int:
        return len(self._positions)

    def __iter__(self) -> Iterator[Experiment]:
        return map(self.numbered, range(1, len(self) + 1))

    def numbered(self, number: int) -> Experiment:
        if not 1 <= number <= len(self):
            raise IndexError(f"there is no experiment {number}")
        return experiment_of(self._ledger.event_at(self._positions[number - 1]))


def experiment_of(event: Event) -> Experiment:
    output = event["output"]
    observation = Observation(
        stdout=load_output(output["stdout"]),
        stderr=load_output(output["stderr"]),
        status=output["status"],
        files={name: bytes.fromhex(data) for name, data in output["files"].items()},
    )
    return Experiment(event["evidence"], event["tool"], event["input"], observation)
