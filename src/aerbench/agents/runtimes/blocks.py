"""Lists that modules show the model. Each is bounded, and no entry can end its list or begin another."""

from collections.abc import Reversible

from aerbench.agents.talking.showing import shortened

LONGEST_ENTRY = 600


def entry(text: str, note: str = "") -> str:
    return _one_line(text) + f" [{_one_line(note)}]" * bool(note)


def block(name: str, entries: Reversible[str], characters: int) -> str:
    """The last entries that fit. With none it is empty."""
    kept: list[str] = []
    for line in reversed(entries):
        if (characters := characters - len(line)) < 0 and kept:
            kept.append("(older entries are left out)")
            break
        kept.append(line)
    return "\n".join([f"<{name}>", *reversed(kept), f"</{name}>"]) if kept else ""


def joined(*blocks: str) -> str:
    return "\n".join(filter(None, blocks))


def _one_line(text: str) -> str:
    return " ".join(shortened(text, LONGEST_ENTRY).split()).replace("</", "<\\/")
