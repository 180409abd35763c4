"""Other names for the tools, also where a brief, a description or an error mentions one."""

from aerbench.core.keys import Key
from aerbench.core.transform import Surface, Transform
from aerbench.transforms.swap import Swap, drawn_pairs


def tool_names(surface: Surface, key: Key) -> Transform:
    return Swap(drawn_pairs(surface.synonyms, key.stream()))
