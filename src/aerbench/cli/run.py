from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from aerbench.cli.options import AsJson, Base, Jobs, Secret, print_json


def command(
    source: Annotated[
        str, Argument(metavar="SUITE_OR_DIR", help="A suite from `aer list`, or a folder of tasks.")
    ],
    out: Annotated[Path, Option(metavar="RUN", help="A new folder for the results.")],
    agent: Annotated[
        list[str] | None, Option(metavar="NAME", help="A built-in agent. Repeat it for more.")
    ] = None,
    agent_cmd: Annotated[
        str | None,
        Option(metavar="COMMAND", help="Your own agent: a shell line, run in the sandbox's workspace."),
    ] = None,
    mount: Annotated[
        list[Path] | None,
        Option(metavar="PATH", help="Shows your agent a file or folder, read-only. Repeatable."),
    ] = None,
    count: Annotated[
        int | None, Option(metavar="N", help="How many tasks.  [default: 1, or a folder's]")
    ] = None,
    level: Annotated[int | None, Option(metavar="L", help="How hard, from 0.  [default: 2]")] = None,
    secret: Secret = None,
    base: Base = False,
    trials: Annotated[int, Option(metavar="N", help="Episodes of each agent on each task.")] = 1,
    jobs: Jobs = None,
    max_seconds: Annotated[float | None, Option(metavar="S", help="Wall time for an episode.")] = None,
    max_tokens: Annotated[int | None, Option(metavar="N", help="Model tokens for an episode.")] = None,
    max_cpu: Annotated[float | None, Option(metavar="S", help="CPU time for an episode.")] = None,
    max_actions: Annotated[int | None, Option(metavar="N", help="Runs of the target in an episode.")] = None,
    as_json: AsJson = False,
) -> None:
    """Run agents on tasks, in a sandbox, and grade them.

    A budget that isn't given is the task's own.
    """
    from aerbench.api.running import run
    from aerbench.core.budget import BudgetChange
    from aerbench.report.terminal import progress_bar, say, show_arms

    done = run(
        source,
        out=out,
        agent=agent or (),
        agent_cmd=agent_cmd,
        mounts=mount or (),
        count=count,
        level=level,
        secret=secret,
        base=base,
        trials=trials,
        jobs=jobs,
        budget=BudgetChange(seconds=max_seconds, tokens=max_tokens, cpu_seconds=max_cpu, actions=max_actions),
        progress=progress_bar,
    )
    if as_json:
        print_json(done)
    else:
        show_arms(done.arms, done.episodes)
        if done.repeatable:
            say("These tasks are repeatable, so somebody may have seen them before.")
        say(f"Results are in {done.folder / 'results.csv'}")
    raise Exit(0 if done.is_complete else 1)
