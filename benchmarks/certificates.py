"""Generates fresh tasks of each suite at each level, and prints what their certificates say.

    python benchmarks/certificates.py [COUNT [SUITE...]]

A preset takes the families in turn.
"""

import json
import sys
from itertools import cycle

from aerbench.core.keys import Key, fresh_secret
from aerbench.lab.tasks import settled
from aerbench.suites import SUITES
from aerbench.suites.archaeology.presets.choice import Preset
from aerbench.suites.archaeology.shipped import FAMILIES

COUNTS = ("mutants", "killed", "equivalent")


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def certificates(name, level, count):
    suite, key = SUITES[name], Key.from_secret(fresh_secret())
    for index, family in zip(range(count), cycle(FAMILIES)):
        options = {"family": family.name} if isinstance(suite, Preset) else {}
        task = suite.make(key.child(index), settled(name, level, base=False, scale=1, options=options))
        yield json.loads(task.private["certificate.json"])


def main(count, names):
    row("suite", "level", "certified", *COUNTS, "redraws", "mean `random`", "highest")
    row(*["---"] * 9)
    for name in names:
        for level in SUITES[name].levels:
            found = list(certificates(name, level, count))
            guesses = [each["controls"]["random"] for each in found]
            totals = (f"{sum(each['counts'][kind] for each in found):,}" for kind in COUNTS)
            redraws = [reason for each in found for reason in each["redraws"]]
            row(
                name,
                level,
                len(found),
                *totals,
                len(redraws),
                f"{sum(guesses) / count:.3f}",
                f"{max(guesses):.3f}",
            )
            print(*redraws, sep="\n", end="\n" * bool(redraws), file=sys.stderr)


if __name__ == "__main__":
    main(
        int(sys.argv[1]) if sys.argv[1:] else 20,
        sys.argv[2:]
        or [name for name in SUITES if name not in ("worlds", "programs", "syn-ledger", "documents")],
    )
