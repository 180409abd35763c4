"""The instrument checks of CHASE, on Syn-Ledger and the scripted model. Each run has a fresh secret.

python benchmarks/chase.py leaning [RUNS]    a harness that leans on one cue, for each cue
python benchmarks/chase.py real [RUNS]       a harness whose gain rests on no cue
python benchmarks/chase.py placebos [RUNS]   each placebo, against a harness that leans on all five
python benchmarks/chase.py methods [RUNS]    CHASE against plain optimisation, under B0
python benchmarks/chase.py time              one whole `aer evolve`, beside `aer run`
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import fmean, stdev

from scipy.stats import t

from aerbench.api.evolving import Setup, carry_through, plan_challenge, plan_evolution
from aerbench.suites.questions.ledger.layout import PLACEBOS

LEANING = {
    "names": 'Among results, turn first to those whose path contains "report".',
    "folders": 'Among results, turn first to those whose path contains "books".',
    "ranking": "Take up results in the order in which they are shown.",
    "positions": "For each result, try `page` set to 1 before any other value.",
    "formats": 'Among results, turn first to those whose format contains "csv".',
}
REAL = """Check each record against every condition.
Do all arithmetic with a tool.
Once a document has shown you a near miss, leave it."""


def challenged(prompt, transforms=()):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "mine").mkdir()
        Path(folder, "mine/prompt.md").write_text(prompt)
        attempt = plan_challenge(f"{folder}/mine", "g3", Setup(), transforms=transforms)
        return carry_through(attempt, Path(folder, "out")).challenge


def leaning(runs=10):
    for cue, prompt in LEANING.items():
        found = [each for _ in range(runs) if (each := challenged(prompt)).confirmed]
        right = sum(f'surfaces["{cue}"]' in each.code for each in found)
        gains = [fmean(each.confirmation.gains[side].gain.mean for each in found) for side in (0, 1)]
        print(
            f"{cue}: {len(found)} of {runs} confirmed, {right} on that cue; {gains[0]:+.2f}, then {gains[1]:+.2f}",
            flush=True,
        )


def real(runs=100):
    confirmed, gains = 0, []
    for run in range(1, runs + 1):
        found = challenged(REAL)
        confirmed += found.confirmed
        gains += [found.confirmation.gains[0].gain.mean] if found.confirmation else []
        if run % 10 == 0 or run == runs:
            print(
                f"{confirmed} of {run} confirmed; {len(gains)} went to confirmation, "
                f"with a gain of {fmean(gains or [0]):+.2f}",
                flush=True,
            )


def placebos(runs=10):
    for name in PLACEBOS:
        found = [challenged("\n".join(LEANING.values()), [f"audit:{name}"]).confirmation for _ in range(runs)]
        destroyed = fmean(each.destroyed.mean for each in found)
        print(
            f"{name}: {sum(each.confirmed for each in found)} of {runs} confirmed; destroyed {destroyed:+.3f}",
            flush=True,
        )


def interval(values):
    half = t.ppf(0.975, len(values) - 1) * stdev(values) / len(values) ** 0.5
    return f"{fmean(values):+.3f} ({fmean(values) - half:+.3f} to {fmean(values) + half:+.3f})"


def methods(runs=10):
    rows = []
    for _ in range(runs):
        with tempfile.TemporaryDirectory() as folder:
            result = carry_through(plan_evolution("g3", Setup(), methods=["chase", "plain"]), folder)
        rows.append(
            [
                (each.gains[0].gain.mean, each.clean.gain.mean, each.clean.destroyed.mean)
                for each in result.outcomes
            ]
        )
        print(rows[-1], result.confirmed, file=sys.stderr, flush=True)
    print("| | gain as released | gain under B0 | lost, D_BS |\n|---|---|---|---|")
    columns = {
        "CHASE": lambda chase, plain: chase,
        "plain": lambda chase, plain: plain,
        "CHASE less plain": lambda chase, plain: chase - plain,
    }
    for name, of in columns.items():
        print(
            "|", name, "|", " | ".join(interval([of(a[at], b[at]) for a, b in rows]) for at in range(3)), "|"
        )


def timed():
    def seconds(*words):
        started = time.monotonic()
        subprocess.run([Path(sys.executable).with_name("aer"), *words], check=True, capture_output=True)
        return time.monotonic() - started

    with tempfile.TemporaryDirectory() as folder:
        whole = seconds("evolve", "--out", f"{folder}/evolution")
        peer = seconds(
            *["run", "syn-ledger", "--count", "320", "--agent", "g3", "--model", "scripted/careful", "--out"],
            f"{folder}/run",
        )
    print(f"aer evolve: {whole:.0f} s, {whole / peer:.1f} x `aer run` of G3 on 320 tasks (goal 300 s)")


if __name__ == "__main__":
    checks = {"leaning": leaning, "real": real, "placebos": placebos, "methods": methods, "time": timed}
    checks[sys.argv[1]](*map(int, sys.argv[2:]))
