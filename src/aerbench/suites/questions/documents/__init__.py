"""A user's own benchmark: a table of questions, and a folder of documents that is searched with BM25."""

import hashlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from aerbench.core import stored
from aerbench.core.budget import Budget
from aerbench.core.environment import Environment
from aerbench.core.errors import InputError
from aerbench.core.keys import Key
from aerbench.core.presentation import Presentation, Surfaces
from aerbench.core.task import BRIEF, Card, Settings, Task, task_id
from aerbench.suites.questions.desk import Desk
from aerbench.suites.questions.documents.collection import collection_of, holding
from aerbench.suites.questions.documents.index import Index
from aerbench.suites.questions.documents.library import ALLOWANCES, Library
from aerbench.suites.questions.documents.style import Style, knobs_of
from aerbench.suites.questions.matching import matches
from aerbench.suites.questions.suite import SETTINGS, Questions, answers, brief, truth_of

BUDGET = Budget(seconds=1800, tokens=2_000_000, cpu_seconds=1800, actions=150)
_OPTIONS = ("questions", "documents", "tolerance", "encoding", "decimal")
_ASKED, _STYLE = "question.json", "style.json"


@dataclass(frozen=True)
class _Asked:
    uid: str
    question: str
    sources: tuple[str, ...]
    corpus: str
    """The digest of the documents."""
    tolerance: float


class Documents(Questions):
    name = "documents"
    summary = "your own table of --questions, answered from your folder of --documents"

    def settled(self, settings: Settings) -> Settings:
        given = dict(settings.options)
        if not {"questions", "documents"} <= given.keys():
            raise InputError(
                "these tasks are made from your files. Add --questions TABLE --documents FOLDER."
            )
        if given.keys() - set(_OPTIONS) or replace(settings, options=()) != SETTINGS:
            raise InputError(
                f"documents take only {', '.join(f'--{name}' for name in _OPTIONS)}. Leave out the rest."
            )
        if not 0 <= float(given.get("tolerance", 0)) < 1:
            raise InputError(
                "the tolerance is a share of the true answer. Give one from 0 to below 1, as 0.01."
            )
        if given.get("decimal", "point") not in ("point", "comma"):
            raise InputError(f"unknown decimal mark {given['decimal']!r}. Choose from point, comma.")
        given |= {name: str(Path(given[name]).absolute()) for name in ("questions", "documents")}
        settings = replace(settings, options=tuple(sorted(given.items())))
        collection_of(settings)
        return settings

    def budget(self, settings: Settings) -> Budget:
        return BUDGET

    def size(self, settings: Settings) -> int:
        return len(collection_of(settings).questions)

    def keys(self, sequence: Key, settings: Settings, count: int) -> Sequence[Key]:
        """In the table's order, and whatever the secret, so that any two runs can be paired."""
        collection = collection_of(settings)
        if count > len(collection.questions):
            raise InputError(
                f"the table has {len(collection.questions):,} questions. Give a count up to that, or none."
            )
        Index.of(collection.corpus.digest, collection.corpus.folder).close()
        return list(collection.questions)[:count]

    def make(self, key: Key, settings: Settings) -> Task:
        collection = holding(key, settings)
        row = collection.questions[key]
        text = brief(
            question=row.question,
            limits=f"You may search {ALLOWANCES['searches']} times, open {ALLOWANCES['openings']} pages "
            f"and calculate {ALLOWANCES['calculations']} times.",
            form="the answer alone, without working or other numbers,",
            budget=BUDGET,
        )
        tolerance = float(settings.option("tolerance") or 0)
        asked = _Asked(row.uid, row.question, row.sources, collection.corpus.digest, tolerance)
        private = {_ASKED: stored.dump(asked), _STYLE: stored.dump(Style()), **answers(row.answer)}
        # The id changes with the corpus. This doesn't, so a question stays in its split for training or testing.
        cluster = hashlib.sha256(" ".join(row.question.casefold().split()).encode()).hexdigest()[:12]
        name = task_id(self.name, settings, key)
        card = Card(name, self.name, settings, BUDGET, judges_state=True, cluster=cluster)
        return Task(card, {BRIEF: text}, private)

    def open(self, task: Task, seed: int) -> Desk:
        style, index = _style(task), _index(task)
        return Desk(Library(index, style).services(), style.tools, ALLOWANCES, index.close)

    def is_right(self, task: Task, answer: str) -> bool:
        return matches(answer, truth_of(task), _asked(task).tolerance)

    def flaws(self, task: Task, desk: Desk) -> list[str]:
        """Whether the documents bear the answer out is for the table's author to say."""
        opening = _style(task).tools[1]
        sources = _asked(task).sources[: ALLOWANCES["openings"]]
        return [
            f"its source {path} can't be opened"
            for path in sources
            if desk.call(opening, {"path": path}).status
        ]

    def presentation(self, task: Task) -> Presentation:
        asked = _asked(task)
        return Presentation(
            asked.question, None, ALLOWANCES, {"tolerance": asked.tolerance}, knobs_of(_style(task))
        )

    def presented(self, task: Task, surfaces: Surfaces) -> Task:
        style = Style(**asdict(_style(task)) | dict(surfaces))
        return replace(task, private={**task.private, _STYLE: stored.dump(style)})

    def glimpse(self, task: Task, environment: Environment) -> str:
        style, index = _style(task), _index(task)
        try:
            return f"tools: {', '.join(style.tools)}\n{Library(index, style).sample()}"
        finally:
            index.close()


def _asked(task: Task) -> _Asked:
    return stored.load(_Asked, task.secret_file(_ASKED), name=f"task {task.card.id}: private/{_ASKED}")


def _style(task: Task) -> Style:
    return stored.load(Style, task.secret_file(_STYLE), name=f"task {task.card.id}: private/{_STYLE}")


def _index(task: Task) -> Index:
    return Index.of(_asked(task).corpus, Path(task.card.settings.option("documents") or ""))
