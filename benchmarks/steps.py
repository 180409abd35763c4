"""What a model call costs G3 and G7 as a task grows: its tokens, and the CPU time of the whole episode.

    python benchmarks/steps.py [COUNT]

The scripted model's own time is left out, since a real one's is spent elsewhere.
"""

import sys
import tempfile
import time
from pathlib import Path

from aerbench.core.keys import Key, fresh_secret
from aerbench.core.model import ModelSpec
from aerbench.lab.episode import run_episode
from aerbench.lab.job import Job
from aerbench.lab.study import Arm
from aerbench.lab.tasks import settled
from aerbench.models.scripted.model import ScriptedModel
from aerbench.suites import SUITES

HORIZONS = (50, 100, 200, 500)
ASK = ScriptedModel.ask


def measured(rung, tasks):
    calls, in_the_model, tokens = 0, 0.0, 0

    def timed(*arguments, **options):
        nonlocal calls, in_the_model
        started = time.process_time()
        reply = ASK(*arguments, **options)
        calls, in_the_model = calls + 1, in_the_model + time.process_time() - started
        return reply

    ScriptedModel.ask, started = timed, time.process_time()
    for task in tasks:
        with tempfile.TemporaryDirectory() as folder:
            episode = run_episode(
                Job(task, Arm(rung, rung, model=ModelSpec("scripted/careful"))), Path(folder)
            )
        assert episode.scores.solved
        tokens += episode.spent.tokens
    return calls / len(tasks), tokens / calls, 1000 * (time.process_time() - started - in_the_model) / calls


def main(count):
    key = Key.from_secret(fresh_secret())
    print(
        "| horizon | g3 calls | tokens a call | ms a call | g7 calls | tokens a call | ms a call |",
        "|---" * 7 + "|",
        sep="\n",
    )
    for horizon in (10, *HORIZONS):
        settings = settled("worlds", 1, base=False, scale=1, options={"family": "long", "horizon": horizon})
        tasks = [SUITES["worlds"].make(key.child(horizon, n), settings) for n in range(count)]
        cells = ["{:,.0f} | {:,.0f} | {:.2f}".format(*measured(rung, tasks)) for rung in ("g3", "g7")]
        if horizon in HORIZONS:  # The first only warms the imports.
            print("|", horizon, "|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 3)
