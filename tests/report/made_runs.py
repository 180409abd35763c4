"""Run folders with chosen figures, written without running an agent."""

from dataclasses import replace

from aerbench.core import stored
from aerbench.core.budget import BudgetChange, Spent
from aerbench.core.ledger import Ledger
from aerbench.core.model import ModelSpec
from aerbench.core.scores import Scores
from aerbench.lab.job import Episode
from aerbench.lab.records import RunCard
from aerbench.lab.study import Arm, Study

SPENT = Spent(seconds=2.5, actions=7)


def model_arm(name, model=None, agent="shell", **budget):
    return Arm(name, agent, model=ModelSpec(model or f"openai/{name}"), budget=BudgetChange(**budget))


def make_run(folder, scores, *, count=12, secret="one", spent=None, comparisons=(), problems=(), **card):
    """`scores` gives each arm its tasks' scores, or one for all. None is a provider's error."""
    study = Study(name="made", suite="sim", count=count, arms=tuple(scores), comparisons=comparisons)
    card = {"version": "0.1.0", "repeatable": False, **card}
    folder.mkdir(parents=True)
    (folder / "run.json").write_bytes(stored.dump(RunCard(study=study, secret_fingerprint=secret, **card)))
    for number, (arm, given) in enumerate(scores.items()):
        for place, score in enumerate(given if isinstance(given, list) else [given] * count):
            parts = {"judgment": score, "fidelity": score, "calibration": None}
            episode = Episode(
                id=f"e{number}-{place}",
                task=f"sim-{secret}-{place}",
                place=place,
                arm=arm.name,
                trial=0,
                outcome="provider_error" if score is None else "submitted",
                spent=(spent or {}).get(arm.name, SPENT),
                scores=None if score is None else Scores(score, parts, {}, score == 1, problems),
            )
            put(folder / "episodes" / episode.id / "episode.json", stored.dump(episode))
    return folder


def add_measures(run, episode, curve=(), **measures):
    path = run / "episodes" / episode / "episode.json"
    found = stored.load(Episode, path.read_bytes(), name=episode)
    path.write_bytes(
        stored.dump(replace(found, scores=replace(found.scores, measures=measures, curve=curve)))
    )


def put(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)


def write_ledger(run, episode, events):
    ledger = Ledger(run / "episodes" / episode / "ledger.jsonl")
    for kind, details in events:
        ledger.append(kind, {"seconds": 1.0, **details})
    ledger.close()
    return ledger.path
