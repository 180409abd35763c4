"""The carried plan and the controls on fresh tasks of each family: `python benchmarks/worlds.py [FAMILY...]`."""

import sys
import time
from statistics import mean

from aerbench.core.keys import Key, fresh_secret
from aerbench.core.task import Settings
from aerbench.suites.worlds.families import FAMILIES
from aerbench.suites.worlds.grading import CONTROLS, examine
from aerbench.suites.worlds.making.generator import draw_task


def main(families: list[str], count: int = 50) -> None:
    """First draws, since `make` would throw away any that failed."""
    print("| family | plan succeeds |", " | ".join(CONTROLS), "| calls in the plan | CPU ms a task |")
    print("|---" * (len(CONTROLS) + 4) + "|")
    for family in families:
        settings, started = Settings(options=(("family", family),)), time.process_time()
        found = [examine(draw_task(Key.from_secret(fresh_secret()), settings, 0)) for _ in range(count)]
        solved = sum(not any(flaw.startswith("the plan") for flaw in each.flaws) for each in found)
        controls = " | ".join(f"{mean(each.controls[name] for each in found):.2f}" for name in CONTROLS)
        calls = mean(each.counts["calls"] for each in found)
        spent = 1000 * (time.process_time() - started) / count
        print(f"| {family} | {solved} of {count} | {controls} | {calls:.0f} | {spent:.0f} |")


if __name__ == "__main__":
    main(sys.argv[1:] or list(FAMILIES))
