"""Reads what runs left. Nothing private is read, so a shared folder will do."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from aerbench.core import stored
from aerbench.core.conditions import USUAL
from aerbench.core.errors import InputError
from aerbench.lab.job import Episode
from aerbench.lab.study import Study
from aerbench.models.scripted.faults import is_scripted

CARD = "run.json"
EPISODES = "episodes"
EPISODE = "episode.json"
EVOLUTION = "evolution.json"
"""The card of an evolution or a challenge."""
EXPLANATIONS = "explanations"
LEDGER = "ledger.jsonl"
PRIVATE = "private"
REVEALED = "revealed"


@dataclass(frozen=True)
class RunCard:
    version: str
    study: Study
    secret_fingerprint: str | None
    """Commits to the secret without revealing it. None for tasks that were read from a folder."""
    repeatable: bool
    """The secret or the tasks were given, so somebody may have seen these tasks before."""
    secret_spent: bool = False
    """The secret had been revealed before this run began."""


@dataclass(frozen=True)
class ArmRecord:
    name: str
    conditions: Mapping[str, str]
    episodes: Sequence[Episode]
    """In the order of task and trial, with those that have no score."""
    planned: int
    """How many episodes the study gives it."""
    run: Path
    is_control: bool
    """A built-in agent with no model, or the scripted one: its figures check the instrument."""

    @property
    def unusual(self) -> dict[str, str]:
        """Those of its conditions, such as `tools`, that aren't the default."""
        usual = USUAL.in_words()
        return {name: self.conditions[name] for name in usual if self.conditions[name] != usual[name]}

    @property
    def trials(self) -> dict[str, list[float]]:
        """Each task's scores."""
        scores: dict[str, list[float]] = {}
        for episode in self.episodes:
            if episode.scores:
                scores.setdefault(episode.task, []).append(episode.scores.score)
        return scores


@dataclass(frozen=True)
class RunRecord:
    folder: Path
    card: RunCard
    episodes: Sequence[Episode]

    @property
    def arms(self) -> list[ArmRecord]:
        study = self.card.study
        return [
            ArmRecord(
                name=arm.name,
                conditions=study.conditions(arm, self.card.version),
                episodes=[episode for episode in self.episodes if episode.arm == arm.name],
                planned=study.count * study.trials,
                run=self.folder,
                is_control=arm.agent is not None and (arm.model is None or is_scripted(arm.model)),
            )
            for arm in study.arms
        ]

    @property
    def is_revealed(self) -> bool:
        return (self.folder / REVEALED).is_dir()


def read_run_card(folder: Path) -> RunCard:
    if (folder / EVOLUTION).is_file():
        raise InputError(
            f"{folder} is an evolution or a challenge, and no run. Its own command writes its report."
        )
    if not (folder / CARD).is_file():
        raise InputError(
            f"{folder} is not a run: it has no {CARD}. Give a folder that `aer run` or `aer study` made."
        )
    return stored.load(RunCard, (folder / CARD).read_bytes(), name=str(folder / CARD))


def read_run(folder: Path) -> RunRecord:
    card = read_run_card(folder)
    paths = folder.glob(f"{EPISODES}/*/{EPISODE}")
    return in_order(folder, card, [stored.load(Episode, path.read_bytes(), name=str(path)) for path in paths])


def in_order(folder: Path, card: RunCard, episodes: Sequence[Episode]) -> RunRecord:
    places = {arm.name: place for place, arm in enumerate(card.study.arms)}
    return RunRecord(folder, card, sorted(episodes, key=lambda e: (e.place, e.trial, places.get(e.arm, -1))))
