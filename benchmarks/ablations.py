"""The instrument check of the ladder: each fault of the scripted model alone, against every ablation of G7.

    python benchmarks/ablations.py [COUNT [FAULT...]]

A cell is G7's score minus the ablation's. It is in bold where the study's verdict, corrected by Holm, is `better`.
`copy` is G7 again, as a second arm. Each fault runs on the family that gives it most chances to do harm.
"""

import json
import sys
import tempfile
from pathlib import Path

from aerbench.agents.runtimes import HARNESSES
from aerbench.api.studying import carry_out, plan_study

OTHERS = {"copy": "g7", "g3": "g3", **{name: name for name in HARNESSES if name.startswith("a")}}
FAULTS = {
    "careful": {"family": "closed,tools,state,distraction,revision,shared", "level": 1},
    "context=12000": {"family": "distraction", "level": 1},
    "span=1": {"family": "long", "level": 1, "horizon": 50, "volatility": 1, "evidence": "strong"},
    "forgetful": {"family": "memory", "level": 0},
    "stubborn": {"family": "revision", "level": 0},
    "hasty": {"family": "distraction", "level": 0},
    "distractible": {"family": "distraction", "level": 1},
    "slip=0.2": {"family": "distraction", "level": 1},
    "trusting": {"family": "state", "level": 2},
    "untidy": {"family": "revision", "level": 0},
}


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def measured(fault, count, folder):
    study = {
        "tasks": {"suite": "worlds", "count": count, **FAULTS[fault]},
        "model": f"scripted/{fault}",
        "arms": [{"name": name, "agent": agent} for name, agent in {"g7": "g7", **OTHERS}.items()],
        "compare": [{"arms": ["g7", name], "differs": "agent"} for name in OTHERS],
    }
    (folder / "study.yaml").write_text(json.dumps(study))
    return carry_out(plan_study(folder / "study.yaml"), folder / "run")


def main(count, faults):
    row("fault", "g7", *OTHERS)
    row(*["---"] * (len(OTHERS) + 2))
    for fault in faults:
        with tempfile.TemporaryDirectory() as folder:
            done = measured(fault, count, Path(folder))
        if not done.complete:
            raise SystemExit([episode.error for episode in done.episodes if not episode.scores])
        forms = {"better": "**{:.2f}**", "worse": "_{:.2f}_"}
        cells = (forms.get(each.verdict, "{:.2f}").format(each.difference) for each in done.verdicts)
        row(f"`{fault}`", f"{done.arms[0].score:.2f}", *cells)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 24, sys.argv[2:] or FAULTS)
