"""Measures JSON that anybody may have written, before anything builds it or recurses into it."""

import re
from itertools import islice
from typing import Any

_VALUE = re.compile(rb'"[^"]*"?|[\[{]|[^\s",:\[\]{}]+')
_NESTS = (dict, list, tuple)


def has_more_values(data: bytes, most: int) -> bool:
    """Keys count. A size is no bound on its own, since each `{},` takes 25 times its bytes once it is parsed."""
    if len(data) <= most or sum(map(data.count, b",:[{")) < most:
        return False
    if b"\0" in data[:4]:  # `json.loads` takes UTF-16 and UTF-32, in which quotes can't be told by the byte.
        return True
    unescaped = data.replace(b"\\\\", b"").replace(b'\\"', b"")
    return any(islice(_VALUE.finditer(unescaped), most, None))


def is_deeper(value: object, most: int) -> bool:
    level: list[Any] = [value] if isinstance(value, _NESTS) else []
    for _ in range(most):
        inner = (item for outer in level for item in (outer.values() if isinstance(outer, dict) else outer))
        if not (level := [item for item in inner if isinstance(item, _NESTS)]):
            break
    return bool(level)
