"""Whether each rule shows in ordinary play, or once at most two fields are pushed to an extreme."""

from collections.abc import Iterator, Sequence
from itertools import combinations, product

from aerbench.blueprint.interplay import Interplay
from aerbench.core.invocation import Invocation
from aerbench.core.keys import Stream
from aerbench.suites.archaeology.certificate.glance import Glance, Start
from aerbench.suites.archaeology.examiner import Examiner, Values
from aerbench.suites.archaeology.family import Family

_MOST_PUSHED = 2


def unfindable(family: Family, examiner: Examiner, stream: Stream, actions: int | None) -> Iterator[str]:
    groups = family.ordinary(examiner, stream)
    if actions is not None and (cost := sum(len(runs) for _, runs in groups)) > actions // 2:
        yield f"ordinary play takes {cost:,} actions, which is over half the budget"
    glance, interplay = Glance(family, examiner), Interplay(examiner.program)
    for indices, runs in groups:
        plays = list(map(glance.start, runs))
        settled = [glance.after_first_step(play, interplay.selectors) for play in plays]
        for index in indices:
            rule = examiner.world.blueprint.rules[index]
            near: list[Start] = []
            far: list[Start] = []
            for play, selected in zip(plays, settled, strict=True):
                if any(step.command == rule.command for step in play.steps):
                    is_far = play.is_one_step and interplay.is_ruled_out(index, selected)
                    (far if is_far else near).append(play)
            if not any(_is_found(examiner, glance, index, some) for some in (near, far)):
                yield f"rule {rule.name} can't be found: neither ordinary play nor two fields at an extreme show it"


def _is_found(examiner: Examiner, glance: Glance, index: int, plays: Sequence[Start]) -> bool:
    return any(
        glance.may_matter(index, play, pushed) and _shows(examiner, index, glance.edited(play, pushed))
        for pushed in _pushes(examiner, index)
        for play in plays
    )


def _pushes(examiner: Examiner, index: int) -> Iterator[Values]:
    """Nothing; then the rule's own fields; then those that feed it, which is how sealed state is reached."""
    program, world = examiner.program, examiner.world
    own = program.reads(index) | program.writes(index)
    yield {}
    for wide in (False, True):
        reach = _feeding(examiner, own) if wide else own
        names = sorted(reach & world.ends.keys())
        extremes = {name: _extremes(examiner, name) for name in names}
        for size in range(1, _MOST_PUSHED + 1):
            for chosen in (each for each in combinations(names, size) if not (wide and own.issuperset(each))):
                yield from (
                    dict(zip(chosen, values, strict=True))
                    for values in product(*map(extremes.__getitem__, chosen))
                )


def _feeding(examiner: Examiner, names: frozenset[str]) -> frozenset[str]:
    program = examiner.program
    feeders = [index for index in range(len(program.blueprint.rules)) if program.writes(index) & names]
    more = names.union(*map(program.reads, feeders))
    return names if more == names else _feeding(examiner, more)


def _extremes(examiner: Examiner, name: str) -> list[int | list[int]]:
    """Its ends, and one past the top where the file holds that: so a ceiling is found."""
    field, top = examiner.program.fields[name], examiner.world.ends[name][1]
    beyond = [top + 1] if not field.count and examiner.can_store(name, top + 1) else []
    return [examiner.extreme(field, 1), examiner.extreme(field, 0), *beyond]


def _shows(examiner: Examiner, index: int, run: Invocation) -> bool:
    return examiner.observe(run) != examiner.observe(run, without=[index])
