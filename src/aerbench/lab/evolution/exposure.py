"""Which of a harness's lines a transform exposed. Each addition is taken out in turn, and the loss measured again."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace

import yaml

from aerbench.agents.harness_folders import HOOKS, PROMPT, SETTINGS, Parts
from aerbench.agents.runtimes import HARNESSES
from aerbench.lab.evolution.evaluator import Evaluator, Split
from aerbench.lab.evolution.gains import Gains, mean
from aerbench.lab.evolution.results import Part
from aerbench.lab.evolution.terms import RELEASED, Contender, Protocol

_MOST_GROUPS = 4
"""Of the prompt's new lines, and of the hooks' new files: each group costs a harness's episodes twice."""
_LEAST_SHARE = 0.25

_Addition = tuple[str, Sequence[str], Parts]
"""Its file, its lines, and the harness without it."""


def parts_of(contender: Contender) -> Parts | None:
    """None for an agent that is no harness."""
    arm = contender.arm
    if arm.harness is None:
        return Parts({"extends": arm.agent}) if arm.agent in HARNESSES else None
    values = json.loads(arm.harness)
    return None if "examples" in values else Parts.of_values(values)


def exposed_parts(
    harness: Contender,
    original: Contender,
    protocol: Protocol,
    evaluator: Evaluator,
    split: Split,
    eta: float,
) -> tuple[Part, ...]:
    """Two additions that lean on the same thing cover for each other, and then neither is marked."""
    mine, theirs = parts_of(harness), parts_of(original)
    additions = list(_additions(mine, theirs)) if mine and theirs else []
    if not additions:
        return ()
    lacking = [harness.edited(file, parts) for file, _, parts in additions]
    grid = evaluator.scores(split, [harness, original, *lacking], [RELEASED, protocol])
    whole, *rest = (mean(Gains(grid, each, original).destroyed(protocol)) for each in (harness, *lacking))
    return tuple(
        Part(file, tuple(lines), round(whole - left, 6), whole - left >= max(eta, _LEAST_SHARE * whole))
        for (file, lines, _), left in zip(additions, rest, strict=True)
    )


def _additions(mine: Parts, theirs: Parts) -> Iterator[_Addition]:
    if mine.values != theirs.values:
        yield SETTINGS, yaml.safe_dump(dict(mine.values)).splitlines(), replace(mine, values=theirs.values)
    lines, known = mine.prompt.splitlines(), set(theirs.prompt.splitlines())
    for group in _groups([line for line in lines if line.strip() and line not in known]):
        yield (
            PROMPT,
            group,
            replace(mine, prompt="\n".join(line for line in lines if line not in group).strip()),
        )
    for group in _groups([name for name, code in mine.hooks.items() if code != theirs.hooks.get(name)]):
        kept = {name: code for name, code in mine.hooks.items() if name not in group}
        kept |= {name: theirs.hooks[name] for name in group if name in theirs.hooks}
        old = {line for name in group for line in theirs.hooks.get(name, "").splitlines()}
        new = [line for name in group for line in mine.hooks[name].splitlines() if line not in old]
        yield ", ".join(f"{HOOKS}/{name}.py" for name in group), new, replace(mine, hooks=kept)


def _groups(items: Sequence[str]) -> list[Sequence[str]]:
    size = max(1, -(-len(items) // _MOST_GROUPS))
    return [items[at : at + size] for at in range(0, len(items), size)]
