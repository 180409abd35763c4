from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from aerbench.cli.options import AsJson, Secret, print_json


def command(
    out: Annotated[
        Path | None, Option(metavar="RUN", help="A new folder.  [default: a temporary one]")
    ] = None,
    secret: Secret = None,
    as_json: AsJson = False,
) -> None:
    """See it work: memorising against experimenting."""
    from aerbench.api.demonstrating import demo
    from aerbench.report.run_text import show_arms
    from aerbench.report.terminal import progress_bar, say

    if not as_json:
        say(
            "A secret is about to make a raising simulator that nobody has seen. Two agents will try to rebuild it:"
        )
        say("  memoriser     knows the manual of the earlier version perfectly, and runs nothing")
        say("  investigator  experiments on the program from inside a sandbox")
        say()
    shown = demo(out=out, secret=secret, progress=progress_bar)
    if as_json:
        print_json({**vars(shown.run), "task": shown.task, "mutations": shown.mutations})
    else:
        say()
        say(f"What the secret changed in {shown.task}:", "bold")
        say("  " + ", ".join(f"{kind} {count}" for kind, count in shown.mutations.items()))
        for example in shown.examples:
            say(f"  {example}")
        say()
        say("Graded by running what each handed in:", "bold")
        show_arms(shown.run.arms, shown.run.episodes)
        say(
            "Neither agent uses a model, so this checks the instrument and says nothing about language models."
        )
        say(f"The investigator's answer is in {shown.submission}")
        say(f"The report is {shown.run.report}")
        say("Put your own agent in the same seat:")
        say(
            "  aer run sim --out runs/mine --mount /path/to/agent --agent-cmd 'python3 /path/to/agent/main.py'"
        )
    raise Exit(0 if shown.run.complete else 1)
