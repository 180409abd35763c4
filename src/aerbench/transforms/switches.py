"""The presentation of a task that has a `surface.json`: a switch for each transform, and the tools' names."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from aerbench.core import stored
from aerbench.core.environment import Environment
from aerbench.core.ledger import to_json
from aerbench.core.presentation import Knob, Presentation, Surfaces
from aerbench.core.task import BRIEF, Task
from aerbench.core.transform import SURFACE, Surface

TOOLS = "tools"
_SWITCHED = "switched.json"
_GLIMPSED_TOOLS = 2


def surface_of(task: Task) -> Surface:
    return stored.load(Surface, task.private[SURFACE], name=f"private/{SURFACE} of task {task.card.id}")


def switched(task: Task) -> Surfaces:
    surfaces: Surfaces = json.loads(task.private.get(_SWITCHED, b"{}"))
    return surfaces


@dataclass(frozen=True)
class Switches:
    summaries: Mapping[str, str]
    """By transform."""

    def presentation(self, task: Task) -> Presentation:
        brief, tools = task.public[BRIEF].decode(), sorted(surface_of(task).synonyms)
        knobs = {
            name: Knob("choice", "released", f"`other` {summary}", ("released", "other"))
            for name, summary in self.summaries.items()
        }
        in_use = tuple(sorted(set(re.findall(r"\w+", brief))))
        knobs[TOOLS] = Knob(
            "names", tools, "the tools' names; a new one can't be a word of the brief", in_use
        )
        return Presentation(brief, None, {}, {"judged": "the final state"}, knobs)

    def presented(self, task: Task, surfaces: Surfaces) -> Task:
        return replace(task, private={**task.private, _SWITCHED: to_json(surfaces)})

    def glimpse(self, task: Task, environment: Environment) -> str:
        tools = environment.tools
        free = [tool for tool in tools if tool.effect == "reads" and not tool.schema.get("required")]
        lines = [f"{tool.name}: {tool.description}" for tool in tools]
        for tool in free[:_GLIMPSED_TOOLS]:
            lines += f"> {tool.name}", environment.call(tool.name, {}).stdout.decode(errors="replace")
        return "\n".join(lines)
