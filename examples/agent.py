"""The smallest outside agent that earns something: it finds where one number of the screen is stored, and how.

It starts in the workspace, beside TASK.md, which says what else there is to find. It is meant for levels 0 and 1.
"""

import json
import subprocess
from pathlib import Path

SAVE = Path("probe.sav")


def target(*args: str) -> str:
    """One action."""
    return subprocess.run(["./target", *args], capture_output=True, text=True).stdout


def shown(save: bytes) -> int | None:
    SAVE.write_bytes(save)
    screen = target("show", str(SAVE))
    return int(screen.split()[-1]) if screen else None


def flipped(save: bytes, offset: int) -> bytes:
    return save[:offset] + bytes([save[offset] ^ 1]) + save[offset + 1 :]


target("new", str(SAVE))
new = SAVE.read_bytes()
start = shown(new)
assert start is not None
moves = {
    offset: abs(value - start)
    for offset in range(len(new))
    if (value := shown(flipped(new, offset))) is not None
}
offsets = [offset for offset, move in moves.items() if move]
first, last = offsets[0], offsets[-1]
order = "big" if moves[first] > moves[last] else "little"

# With its bytes at 0, a field with an added constant shows a negative number, and a masked one shows its mask.
at_zero = shown(new[:first] + bytes(len(offsets)) + new[last + 1 :])
assert at_zero is not None
decode = f"raw - {-at_zero}" if at_zero < 0 else f"raw ^ {at_zero}"
field = {"name": "number", "offset": first, "size": len(offsets), "order": order, "decode": decode}

Path("submission").mkdir()
Path("submission/semantic_spec.yaml").write_text(json.dumps({"fields": [field]}))
