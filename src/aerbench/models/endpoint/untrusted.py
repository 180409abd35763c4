"""Reading JSON whose shape nobody vouches for. A value of the wrong kind reads as an empty one."""

import json
from typing import Any

Json = dict[str, Any]
_LARGEST_COUNT = 10**12


def parse(data: bytes | str) -> Json | None:
    try:
        value = json.loads(data)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def mapping(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def mappings(value: object) -> list[Json]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def string(value: object) -> str:
    return value if isinstance(value, str) else ""


def count(value: object) -> int:
    return min(value, _LARGEST_COUNT) if type(value) is int and value > 0 else 0


def text_of(content: object) -> str:
    """A string, or a list of parts. One that isn't text shows as its type in brackets."""
    parts = (
        string(part.get("text") or part.get("refusal"))
        if "text" in part or "refusal" in part
        else f"[{string(part.get('type'))}]"
        for part in mappings(content)
    )
    return string(content) or "\n".join(part for part in parts if part)
