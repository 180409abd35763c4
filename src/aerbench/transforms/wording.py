"""Other words for the same meaning."""

from aerbench.core.keys import Key
from aerbench.core.transform import Surface, Transform
from aerbench.transforms.swap import Swap, drawn_pairs


def wording(surface: Surface, key: Key) -> Transform:
    return Swap(drawn_pairs(surface.wordings, key.stream()))
