"""An RL `reset` from a prepared stream, beside making the same task when it is wanted.

usage: resets.py [TASKS]
"""

import statistics
import sys
import time

from aerbench.rl import TaskStream

GROUP = 8
SUITES = {"sim": {"level": 2}, "archive": {"level": 2}, "worlds": {"family": "long"}, "syn-ledger": {}}


def milliseconds(work, *args, **named):
    started = time.perf_counter()
    work(*args, **named)
    return 1000 * (time.perf_counter() - started)


def main(count):
    for suite, options in SUITES.items():
        with TaskStream(suite, ahead=count, **options) as stream:
            rows = list(stream.rows(count, group=GROUP))
            for row in rows:
                stream.job(row)
            environment, resets, commands = stream.environment(), [], []
            for row in rows:
                resets.append(milliseconds(environment.reset, **row))
                commands.append(milliseconds(environment.bash, "true"))
        with TaskStream(suite, ahead=0, **options) as stream:
            unprepared = [milliseconds(stream.environment().reset, **row) for row in stream.rows(4)][1:]
        median, slow = statistics.median(resets), statistics.quantiles(resets, n=20)[-1]
        print(
            f"{suite}: reset {median:.1f} ms (19 in 20 under {slow:.1f}), first command "
            f"{statistics.median(commands):.1f} ms; "
            f"{statistics.median(unprepared) / median:.1f} x as fast as unprepared"
        )


main(int(sys.argv[1]) if sys.argv[1:] else 6)
