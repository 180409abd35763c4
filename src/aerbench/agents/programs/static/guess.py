"""Places the manual's variables on the bytes that vary between samples, and copies its rules."""

import re
from collections.abc import Iterator, Sequence

Entry = dict[str, object]

_VARIABLE = re.compile(r"^\| `(\w+)` \| ([^|]*?) ?\| (-?\d+) \|", re.MULTILINE)
_RULE = re.compile(r"^\| (\w+) \| `([^`]+)` \| `([^`]+)` \|", re.MULTILINE)
_COMMANDS = {"A month": "month", "Graduation": "graduate"}
"""By the manual's heading."""
CONFIDENCE = 0.1


def guess(manual: str, samples: Sequence[bytes]) -> dict[str, list[Entry]]:
    return {"fields": list(_fields(manual, samples)), "rules": list(_rules(manual))}


def _fields(manual: str, samples: Sequence[bytes]) -> Iterator[Entry]:
    """Each variable takes the free byte nearest to its starting value in the first sample, the youngest."""
    free = [place for place, column in enumerate(zip(*samples, strict=False)) if len(set(column)) > 1]
    for name, label, start in _VARIABLE.findall(manual):
        entry: Entry = {"name": name, "confidence": CONFIDENCE}
        if not free:
            # With no offset it claims no bytes, and the rules that name it still run.
            yield entry | {"start": int(start)}
            continue
        _, place = min((abs(samples[0][place] - int(start)), place) for place in free)
        free.remove(place)
        yield entry | {"offset": place} | ({"shown_as": label} if label else {})


def _rules(manual: str) -> Iterator[Entry]:
    for section in manual.split("\n## "):
        if command := _COMMANDS.get(section.partition("\n")[0]):
            for name, when, do in _RULE.findall(section):
                yield {"name": name, "command": command, "when": when, "do": do, "confidence": CONFIDENCE}
