"""Decoys: caches that follow a real variable and drive nothing."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from aerbench.blueprint import Field, Rule
from aerbench.core.keys import Stream


@dataclass(frozen=True)
class Decoy:
    field: Field
    rule: Rule
    values: range


def draw_decoys(
    sources: Sequence[Field], ranges: Mapping[str, range], command: str, stream: Stream
) -> list[Decoy]:
    """Two or three, each an exact copy or one with a constant added. The sources fit in a byte."""
    decoys = []
    for source in stream.sample(sources, stream.between(2, 3)):
        name, values = f"cached_{source.name}", ranges[source.name]
        added = stream.between(1, 30) if stream.chance(0.5) else 0
        decoys.append(
            Decoy(
                Field(name, role="decoy", start=source.start + added),
                Rule(name, command, "True", f"{name} = {source.name}" + (f" + {added}" if added else "")),
                range(values.start + added, values.stop + added),
            )
        )
    return decoys
