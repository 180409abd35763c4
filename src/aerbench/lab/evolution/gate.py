"""The fixed gate of one baseline: it forbids edits that serve single tasks, and knows nothing of shared habits."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from aerbench.agents.harness_folders import Parts
from aerbench.lab.evolution.traces import Trace

_RUN = 6
_RARE = 0.1
_PATH = re.compile(r"[\w-]{3,}\.(?:txt|md|csv|tsv|json|text|markdown)\b")


class Gate:
    def __init__(self, traces: Sequence[Trace], original: Parts) -> None:
        """A mark is a task's id, a file's name or six words of a brief, if at most one task in ten has it."""
        by_task: dict[str, set[str]] = {}
        for trace in traces:
            names = (name for step in trace.steps for name in _PATH.findall(step.result))
            by_task.setdefault(trace.task, set()).update(
                [trace.task, *map(str.casefold, names), *_runs(trace.brief)]
            )
        counts = Counter(mark for marks in by_task.values() for mark in marks)
        self._marks = {mark for mark, count in counts.items() if count <= max(1, _RARE * len(by_task))}
        self._marks -= _marks_in(original)

    def objection(self, parts: Parts) -> str | None:
        found = sorted(self._marks & _marks_in(parts))
        return f"the gate forbids {found[0]!r}, which belongs to a few tasks" if found else None


def _marks_in(parts: Parts) -> set[str]:
    text = b"\n".join(parts.files.values()).decode().casefold()
    return {*re.findall(r"[\w-]+", text), *_PATH.findall(text), *_runs(text)}


def _runs(text: str) -> Iterator[str]:
    words = re.findall(r"\w+", text.casefold())
    return (" ".join(words[at : at + _RUN]) for at in range(len(words) - _RUN + 1))
