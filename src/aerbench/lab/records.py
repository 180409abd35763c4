"""Reads what runs left. Nothing private is read, so a shared folder will do."""

import os
from array import array
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from pathlib import Path

from aerbench.core import stored
from aerbench.core.conditions import USUAL
from aerbench.core.errors import InputError
from aerbench.lab.job import Episode
from aerbench.lab.packed import kept, picked
from aerbench.lab.study import Study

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

    @property
    def unusual(self) -> dict[str, str]:
        """Those of its conditions, such as `tools`, that aren't the default."""
        usual = USUAL.in_words()
        return {name: self.conditions[name] for name in usual if self.conditions[name] != usual[name]}

    def by_task(self) -> Iterator[list[Episode]]:
        """The scored episodes of one task at a time."""
        for _, same_place in groupby(self.episodes, lambda episode: episode.place):
            tasks: dict[str, list[Episode]] = {}
            for episode in same_place:
                if episode.scores:
                    tasks.setdefault(episode.task, []).append(episode)
            yield from tasks.values()

    @cached_property
    def trials(self) -> dict[str, list[float]]:
        """Each task's scores."""
        scores: dict[str, list[float]] = {}
        for episode in self.episodes:
            if episode.scores:
                scores.setdefault(episode.task, []).append(episode.scores.score)
        return scores

    @cached_property
    def clusters(self) -> dict[str, str]:
        """For the tasks that have one."""
        return {episode.task: episode.cluster for episode in self.episodes if episode.cluster}


@dataclass(frozen=True)
class RunRecord:
    folder: Path
    card: RunCard
    episodes: Sequence[Episode]

    @property
    def planned(self) -> int:
        return len(self.episodes) if self.card.study.is_open_ended else self.card.study.size

    @cached_property
    def arms(self) -> list[ArmRecord]:
        study = self.card.study
        places = {arm.name: array("I") for arm in study.arms}
        for place, episode in enumerate(self.episodes):
            if episode.arm in places:
                places[episode.arm].append(place)
        return [
            ArmRecord(
                name=arm.name,
                conditions=study.conditions(arm, self.card.version),
                episodes=picked(self.episodes, places[arm.name]),
                planned=len(places[arm.name]) if study.is_open_ended else study.count * study.trials,
                run=self.folder,
                is_control=arm.is_control,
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
    return stored.read(RunCard, folder / CARD)


def read_run(folder: Path) -> RunRecord:
    return in_order(folder, read_run_card(folder), each_episode(folder))


def read_episode(folder: Path, episode: str) -> Episode | None:
    """None where the run hasn't published it."""
    path = folder.joinpath(EPISODES, episode, EPISODE)
    try:
        return stored.read(Episode, path)
    except (FileNotFoundError, NotADirectoryError):
        return None


def each_episode(folder: Path) -> Iterator[Episode]:
    """In no order. Unlike `glob`, it never holds all their names."""
    if (folder / EPISODES).is_dir():
        with os.scandir(folder / EPISODES) as entries:
            yield from filter(None, (read_episode(folder, entry.name) for entry in entries))


def in_order(folder: Path, card: RunCard, episodes: Iterable[Episode]) -> RunRecord:
    places = {arm.name: place for place, arm in enumerate(card.study.arms, 1)}

    def rank(episode: Episode) -> int:
        """By task, trial and arm. One number takes less room than three."""
        return (episode.place << 48) + (episode.trial << 16) + places.get(episode.arm, 0)

    return RunRecord(folder, card, kept(episodes, rank))
