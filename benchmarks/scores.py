"""Prints the scores of docs/performance.md: every built-in agent that uses no model, on fresh tasks."""

import statistics
import sys
import tempfile

from aerbench.api.running import arms_of, plan_run
from aerbench.api.studying import carry_out
from aerbench.report.terminal import progress_bar
from aerbench.suites import SUITES
from aerbench.suites.archaeology.shipped import FAMILIES

TRIVIAL = ("nothing", "random", "memoriser", "static")


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def cells(done, agent):
    scores = [episode.scores.score for episode in done.episodes if episode.arm == agent]
    return f"{statistics.fmean(scores):.3f} ({min(scores) if agent == 'investigator' else max(scores):.3f})"


def main(count, suites):
    row(
        "suite",
        "level",
        *(f"{agent} (highest)" for agent in TRIVIAL),
        "investigator (lowest)",
        "solved",
        "actions",
    )
    row(*["---"] * (len(TRIVIAL) + 5))
    for suite in suites:
        for level in SUITES[suite].levels:
            with tempfile.TemporaryDirectory() as scratch:
                agents = [*TRIVIAL, "investigator"]
                done = carry_out(
                    plan_run(suite, arms_of(agents), level=level, count=count), scratch, progress_bar
                )
            if not done.complete:
                raise SystemExit([episode.error for episode in done.episodes if not episode.scores])
            last = done.arms[-1]
            row(
                suite,
                level,
                *(cells(done, agent) for agent in agents),
                f"{last.solved}/{count}",
                f"{last.actions:,.0f}",
            )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 10, sys.argv[2:] or [family.name for family in FAMILIES])
