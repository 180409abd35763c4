"""`aer router`."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from aerbench.agents.harness_files import names_a_file
from aerbench.agents.runtimes.depth import Routes
from aerbench.core.errors import InputError
from aerbench.core.files import write_durably
from aerbench.lab.ladder.groups import ladders_of
from aerbench.lab.ladder.routing import LEAST_TASKS, MOST_TASKS, Routed, examples_of, judge_router
from aerbench.lab.records import read_run


@dataclass(frozen=True)
class Router:
    file: Path
    instrument_check: bool
    judged: Routed


def fit_router(run: str | PathLike[str], *, out: str | PathLike[str], epsilon: float = 0.1) -> Router:
    """Writes a file that `--agent` takes."""
    path = Path(out)
    if not 0 <= epsilon < 1:
        raise InputError(f"an epsilon of {epsilon} is no chance of failure. Give one from 0 to under 1.")
    if not names_a_file(str(path)) or path.exists():
        raise InputError(f"{path} must be a new file whose name ends in .json or .yaml.")
    record = read_run(Path(run))
    groups = ladders_of(record.card.study, record.arms)
    if len({frozenset(arm.conditions["model"] for arm in group.records.values()) for group in groups}) > 1:
        raise InputError(f"{run} has several models, and a router is for one. Give a run of one model.")
    examples = [example for group in groups for example in examples_of(group)]
    examples = [each for each in examples if each.results.keys() == examples[0].results.keys()][:MOST_TASKS]
    if (tasks := len({each.task for each in examples})) < LEAST_TASKS:
        raise InputError(
            f"a router needs {LEAST_TASKS} worlds with scores from two rungs or more, and {run} has {tasks}. "
            "`aer study ladder` makes such a run."
        )
    routes = Routes(epsilon=epsilon, examples=examples)
    judged = judge_router(routes)
    path.parent.mkdir(parents=True, exist_ok=True)
    write_durably(path, routes.model_dump_json().encode() + b"\n")
    return Router(path, all(arm.is_control for arm in record.arms), judged)
