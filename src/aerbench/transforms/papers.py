"""The presentation of a task that is met as files: the names, order and form of its Markdown papers."""

import re
from collections.abc import Iterator
from dataclasses import replace

from aerbench.core.environment import Environment
from aerbench.core.errors import InputError
from aerbench.core.presentation import Knob, Presentation, Surfaces
from aerbench.core.task import BRIEF, Task

_SUFFIX = ".md"
_FENCED_OR_HEADING = re.compile(r"^```.*?^```|^(#+) ([^\n]*)", re.MULTILINE | re.DOTALL)
_GLIMPSED_LINES = 12


class Papers:
    def presentation(self, task: Task) -> Presentation:
        if task.card.episodes > 1:
            raise InputError("the papers of a series can't be transformed. Leave out --reset and --transfer.")
        papers = _papers(task)
        stems = [name.removesuffix(_SUFFIX) for name in papers if name != BRIEF]
        orders = [list(range(len(_sections(text)) - 1)) for text in papers.values()]
        taken = (BRIEF.removesuffix(_SUFFIX),)
        knobs = {
            "papers": Knob(
                "names", stems, "the names of the papers beside TASK.md, wherever they occur", taken
            ),
            "sections": Knob("orders", orders, f"the order of the sections in each of {', '.join(papers)}"),
            "headings": Knob("choice", "hashes", "how headings are marked", ("hashes", "bold")),
            "line_ends": Knob("choice", "lf", "in the papers", ("lf", "crlf")),
        }
        return Presentation(papers[BRIEF], None, {}, {"judged": "by running the submission"}, knobs)

    def presented(self, task: Task, surfaces: Surfaces) -> Task:
        released = {name: knob.value for name, knob in self.presentation(task).knobs.items()}
        values, papers = released | dict(surfaces), _papers(task)
        pairs = zip(released["papers"], values["papers"], strict=True)
        names = {BRIEF: BRIEF} | {old + _SUFFIX: new + _SUFFIX for old, new in pairs}
        mention = re.compile(rf"(?<![\w/-])({'|'.join(map(re.escape, names))})")
        public = {name: data for name, data in task.public.items() if name not in papers}
        for (name, text), order in zip(papers.items(), values["sections"], strict=True):
            opening, *sections = _sections(text)
            if order != sorted(order):
                text = (
                    "\n\n".join(part.rstrip("\n") for part in [opening, *(sections[at] for at in order)])
                    + "\n"
                )
            text = mention.sub(lambda found: names[found[0]], text)
            if values["headings"] == "bold":
                text = _FENCED_OR_HEADING.sub(lambda found: f"**{found[2]}**" if found[1] else found[0], text)
            public[names[name]] = (
                text.replace("\n", "\r\n") if values["line_ends"] == "crlf" else text
            ).encode()
        return replace(task, public=public)

    def glimpse(self, task: Task, environment: Environment) -> str:
        return "\n".join(_outline(task))


def _papers(task: Task) -> dict[str, str]:
    names = sorted(name for name in task.public if name.endswith(_SUFFIX) and "/" not in name)
    return {name: task.public[name].decode() for name in names}


def _sections(text: str) -> list[str]:
    """What comes before the first, and then each."""
    starts = [found.start() for found in _FENCED_OR_HEADING.finditer(text) if found[1] == "##"]
    return [text[start:end] for start, end in zip([0, *starts], [*starts, len(text)], strict=True)]


def _outline(task: Task) -> Iterator[str]:
    for name, text in _papers(task).items():
        yield f"> {name}"
        yield from [line for line in text.split("\n") if line.startswith(("#", "**"))][:_GLIMPSED_LINES]
