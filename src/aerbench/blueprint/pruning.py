"""Cuts a runtime down to what one program uses, so that it compiles and starts sooner."""

import re
from functools import cache

_WORD = re.compile(r"\w+")


def pruned(runtime: str, definition: re.Pattern[str], program: str) -> str:
    """`definition` matches a whole function of `runtime`, and its first group is the function's name."""
    mentions, always = _mentions(runtime, definition)
    used = set(_WORD.findall(program)) | always
    queue = list(used & mentions.keys())
    for name in queue:
        queue += (mentions[name] - used) & mentions.keys()
        used |= mentions[name]
    return definition.sub(lambda found: found[0] if found[1] in used else "", runtime)


@cache
def _mentions(runtime: str, definition: re.Pattern[str]) -> tuple[dict[str, set[str]], set[str]]:
    """The words in each function, and those outside any."""
    inside = {found[1]: set(_WORD.findall(found[0])) for found in definition.finditer(runtime)}
    return inside, set(_WORD.findall(definition.sub("", runtime)))
