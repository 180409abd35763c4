"""The edits that the search can make: general ones, and two for each habit that it finds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from aerbench.agents.harness_folders import Parts
from aerbench.core.environment import Tool
from aerbench.core.templates import render_from
from aerbench.lab.evolution.search.habits import Habit

_HOOKS = ("remind", "widen", "bare-answer")
_MODULES = (("field",), ("verifier",), ("failures",), ("intention", "appraisal", "write_back"))


@dataclass(frozen=True)
class Edit:
    sentence: str = ""
    hook: tuple[str, str] | None = None
    modules: tuple[str, ...] = ()
    habit: Habit | None = None

    def made_in(self, parts: Parts) -> Parts:
        lines, present = parts.prompt.splitlines(), list(parts.values.get("modules", ()))
        added = [name for name in self.modules if name not in present]
        return replace(
            parts,
            values={**parts.values, "modules": present + added} if added else parts.values,
            prompt="\n".join(lines + [self.sentence] * bool(self.sentence and self.sentence not in lines)),
            hooks={**parts.hooks, **dict([self.hook] if self.hook else [])},
        )

    def is_in(self, parts: Parts) -> bool:
        return self.made_in(parts) == parts


def general_guidance() -> list[Edit]:
    return [Edit(line) for line in _text("advice.txt").splitlines()]


def general_structure(tools: Sequence[Tool]) -> list[Edit]:
    if any(tool.effect != "reads" and tool.effect != "finishes" for tool in tools):
        return [Edit(modules=names) for names in _MODULES]
    return [Edit(hook=(name, _text(f"{name}.py.txt"))) for name in _HOOKS]


def guidance_on(habit: Habit) -> Edit:
    return Edit(_text("habit.txt.j2", habit=habit).strip(), habit=habit)


def structure_on(habit: Habit) -> list[Edit]:
    name = f"keep-{habit.name}-{habit.value}".lower()[:60]
    return (
        [] if habit.kind == "argument" else [Edit(hook=(name, _text("keep.py.j2", habit=habit)), habit=habit)]
    )


def _text(template: str, **values: object) -> str:
    return render_from(__package__, f"texts/{template}", **values)
