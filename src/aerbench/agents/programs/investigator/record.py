"""Writes `evidence_graph.json` and `unknowns.yaml`, and reads the manual's tables for them."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from .target import Target

CITED = 3
_CIRCUIT = re.compile(r"runs last in each step of `command: (\w+)`")
Hypothesis = Mapping[str, object]


@dataclass
class Record:
    hypotheses: list[Hypothesis] = field(default_factory=list)
    offsets: list[int] = field(default_factory=list)
    commands: list[str] = field(default_factory=list)
    questions: list[str] = field(default_factory=list)

    def write(self, folder: Path) -> None:
        lines = ",\n".join(f"  {json.dumps(hypothesis)}" for hypothesis in self.hypotheses)
        (folder / "evidence_graph.json").write_text(f'{{"hypotheses": [\n{lines}\n]}}\n')
        hosts = _CIRCUIT.findall(_text("TASK.md"))
        unknowns = {
            "bytes": self.offsets,
            "commands": sorted({*self.commands, *hosts}),
            "questions": [*self.questions, *(f"What moves the gauges in `{host}`?" for host in hosts)],
        }
        (folder / "unknowns.yaml").write_text(
            "".join(f"{key}: {json.dumps(v)}\n" for key, v in unknowns.items())
        )


def manuals(name: str, against: Iterable[int], statement: Hypothesis | None = None) -> Hypothesis:
    """What the manual says under this name. It stays open unless an experiment contradicts it."""
    cited = list(islice(against, CITED))
    return {
        "id": f"manual: {name}",
        "claim": f"The manual is right about {name}.",
        **(statement or {"manual": name}),
        "status": "refuted" if cited else "open",
        "against": cited,
    }


def changing(target: Target, read: Callable[[bytes], object]) -> Iterator[int]:
    """The runs that changed a variable where it now is, which they wouldn't have if it were elsewhere."""
    for run in target.runs:
        if not run.status and len(run.before) == len(run.file) > 0 and read(run.before) != read(run.file):
            yield run.number


def gauge_labels() -> set[str]:
    """The labels of a circuit's variables, as the brief gives them."""
    found = re.search(r"The variables shown as (.*) are \*gauges\*", _text("TASK.md"))
    return {*re.findall(r"`(\w+)`", found[1]), "Edition"} if found else set()


def read_manual() -> str:
    """Without its circuit, which no inquiry studies."""
    return _text("MANUAL.md").partition("## The circuit")[0]


def _text(name: str) -> str:
    return Path(name).read_text() if Path(name).exists() else ""


def rows(manual: str, heading: str) -> list[Sequence[str]]:
    """Of every table whose first column has this heading, without the marks of code."""
    tables = re.findall(rf"(?m)^\| {heading} \|.*\n\|[-|]+\n((?:\|.*\n)+)", manual)
    lines = (line for table in tables for line in table.splitlines())
    return [
        [cell.strip(" `") for cell in re.findall(r"\|((?:`[^`]*`|[^|`])*)(?=\|)", line)] for line in lines
    ]
