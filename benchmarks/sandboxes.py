"""Prints the costs in docs/sandbox.md: Landlock beside bubblewrap, timed in turns in the same run."""

import statistics
import time
from contextlib import ExitStack, closing

from aerbench.core.environment import Observation
from aerbench.core.keys import Key, fresh_secret
from aerbench.core.sandbox import Limits, View
from aerbench.core.task import Settings
from aerbench.sandbox.choosing import SANDBOXES
from aerbench.sandbox.toolkits import withheld
from aerbench.suites import SUITES

ROUNDS = 41
LOOP = 50
STATS = "import os\nfor _ in range(1000): os.stat({!r})"


def succeeds(result):
    if result.status:
        raise RuntimeError(result.stderr)


def compare(name, work, among, times=1):
    """`work` is given each of `among`, and does the thing so many `times`."""
    seconds = {kind: [] for kind in among}
    for _ in range(ROUNDS):
        for kind, each in among.items():
            started = time.perf_counter()
            work(each)
            seconds[kind].append((time.perf_counter() - started) / times)
    first, second = (1000 * statistics.median(seconds[kind]) for kind in ("bubblewrap", "landlock"))
    print(f"| {name} | {first:.2f} ms | {second:.2f} ms | {second / first:.1f} |")


def main():
    target = SUITES["sim"].make(Key.from_secret(fresh_secret()), Settings(1)).private["target"]
    agents_view = View(commands=("target",), withheld=withheld("T1"))
    print("| | bubblewrap | Landlock | ratio |\n|---|---|---|---|")
    with ExitStack() as stack:

        def opened(view):
            return {
                kind: stack.enter_context(closing(start(view, Limits()))) for kind, start in SANDBOXES.items()
            }

        def run(*argv):
            return lambda sandbox: succeeds(sandbox.run(argv, {}, seconds=60))

        def shell(line):
            return lambda sandbox: succeeds(sandbox.exec(line, seconds=60))

        targets, agents = opened(View(fixed={"target": target})), opened(agents_view)
        for sandbox in agents.values():
            sandbox.expose(lambda _: Observation())
        compare(
            "open and close an agent's sandbox", lambda start: start(agents_view, Limits()).close(), SANDBOXES
        )
        compare("a run of a target", run("./target", "new", "save"), targets)
        compare("a run of Python", run("python3", "-c", ""), targets)
        compare("an agent's shell command", shell("true"), agents)
        compare(
            "a call through `./target`", shell(f"for n in {{1..{LOOP}}}; do ./target; done"), agents, LOOP
        )
        for name, path in {"a relative path": ".", "`/tmp`": "/tmp"}.items():
            compare(
                f"Python with 1,000 `stat`s of {name}", run("python3", "-Sc", STATS.format(path)), targets
            )


if __name__ == "__main__":
    main()
