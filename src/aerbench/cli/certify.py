from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit

from aerbench.cli.options import AsJson, Jobs, print_json

if TYPE_CHECKING:
    from aerbench.api.certifying import Certified


def command(
    tasks: Annotated[list[Path], Argument(metavar="TASK...", help="Tasks, or folders of tasks.")],
    jobs: Jobs = None,
    as_json: AsJson = False,
) -> None:
    """Check that tasks are fair: solvable, and closed to near misses."""
    from aerbench.api.certifying import certify
    from aerbench.report.terminal import progress_bar, say

    found = certify(*tasks, jobs=jobs, progress=progress_bar)
    if as_json:
        print_json(_as_json(found))
    else:
        for line in _lines(found):
            say(line)
    raise Exit(0 if found.certified else 1)


def _as_json(found: "Certified") -> dict[str, object]:
    tasks = [
        {
            "task": folder,
            "certified": each.certified,
            **each.counts,
            "redraws": len(each.redraws),
            "controls": each.controls,
            "flaws": each.flaws,
        }
        for folder, each in found.tasks.items()
    ]
    return {
        "certified": found.certified,
        "tasks": tasks,
        "redrawn": found.redrawn,
        "controls": found.controls,
        "flaws": found.flaws,
    }


def _lines(found: "Certified") -> list[str]:
    lines = []
    for folder, each in found.tasks.items():
        counts = ", ".join(f"{count:,} {name}" for name, count in each.counts.items() if count)
        lines.append(f"{folder}: {'certified' if each.certified else 'NOT certified'}. {counts}.")
        lines += [f"  {flaw}." for flaw in each.flaws]
    passed = sum(each.certified for each in found.tasks.values())
    controls = ", ".join(f"{name} {score:.3f}" for name, score in found.controls.items())
    lines.append(
        f"{passed} of {len(found.tasks)} certified; {found.redrawn} had been redrawn. Controls average: {controls}."
    )
    return lines + [f"NOT certified together: {flaw}." for flaw in found.flaws]
