"""Other names for things and people."""

from aerbench.core.keys import Key
from aerbench.core.transform import Surface, Transform
from aerbench.transforms.swap import Swap


def other_names(surface: Surface, key: Key) -> Transform:
    return Swap(
        pair
        for kind, names in sorted(surface.names.items())
        for pair in zip(names, key.stream(kind).shuffled(surface.spare_names.get(kind, ())), strict=False)
    )
