"""The YAML of `semantic_spec.yaml`, which the standard library has no writer for."""

import json
from collections.abc import Mapping, Sequence


def section(title: str, entries: Sequence[str]) -> str:
    return f"{title}:{'' if entries else ' []'}\n" + "".join(entries)


def entry(items: Mapping[str, object]) -> str:
    return "  - " + "    ".join(f"{key}: {json.dumps(value)}\n" for key, value in items.items())
