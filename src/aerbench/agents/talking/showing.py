"""Output and budgets, as a model is shown them."""

import math
import re

from aerbench.core.budget import Meter
from aerbench.core.text import printable

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def budget_left(meter: Meter) -> str:
    """Without the tokens, where the bench sees none."""
    left = [
        f"{meter.left('seconds'):,.0f} s",
        *[f"{meter.left('tokens'):,.0f} tokens"] * (meter.tokens is not None),
        f"{meter.left('cpu_seconds'):,.0f} s of CPU",
    ]
    if meter.budget.actions:
        left.append(f"{meter.left('actions'):,.0f} actions")
    if math.isfinite(dollars := meter.left("cost")):
        left.append(f"${dollars:,.4f}")
    return f"[budget left: {', '.join(left)}]"


def shortened(text: str, characters: int) -> str:
    if len(text) <= characters:
        return text
    half = characters // 2
    return f"{text[:half]}\n[... the middle is cut ...]\n{text[len(text) - half :]}"


def escaped(output: bytes) -> str:
    text = output.decode(errors="backslashreplace").removesuffix("\n")
    return _CONTROLS.sub(lambda control: printable(control[0]), text)
