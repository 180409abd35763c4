"""`aer list`."""

from collections.abc import Sequence
from dataclasses import dataclass

from aerbench.agents import AGENTS
from aerbench.lab.study_file import shipped_studies, summary_of
from aerbench.suites import SUITES
from aerbench.transforms import TRANSFORMS
from aerbench.transforms.written.files import INSTALLED


@dataclass(frozen=True)
class ListedSuite:
    name: str
    summary: str
    levels: Sequence[int]


@dataclass(frozen=True)
class Listed:
    name: str
    summary: str


@dataclass(frozen=True)
class Catalogue:
    suites: Sequence[ListedSuite]
    agents: Sequence[Listed]
    studies: Sequence[Listed]
    transforms: Sequence[Listed]


def catalogue() -> Catalogue:
    return Catalogue(
        [ListedSuite(name, suite.summary, suite.levels) for name, suite in SUITES.items()],
        [Listed(name, agent.summary) for name, agent in AGENTS.items()],
        [Listed(name, summary_of(name)) for name in shipped_studies()],
        [Listed(name, entry.summary) for name, entry in TRANSFORMS.items()]
        + [Listed(name, "from an installed package") for name in INSTALLED],
    )
