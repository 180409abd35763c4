"""Syn-Ledger: a sum over two records among near misses, presented with five habits that give the records away."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, replace
from functools import lru_cache

from aerbench.core import stored
from aerbench.core.audit import Baseline
from aerbench.core.budget import Budget
from aerbench.core.environment import Environment
from aerbench.core.errors import InputError
from aerbench.core.keys import Key
from aerbench.core.presentation import Presentation, Surfaces
from aerbench.core.task import BRIEF, Card, Settings, Task, task_id
from aerbench.suites.questions.desk import Desk
from aerbench.suites.questions.ledger import cues
from aerbench.suites.questions.ledger.books import FORMULAS, Books, draw_books
from aerbench.suites.questions.ledger.layout import AUDITS, Layout, audited, knobs_of
from aerbench.suites.questions.ledger.shelves import ALLOWANCES, LIMITS, PAGE, Shelves
from aerbench.suites.questions.ledger.slots import Slot, slots
from aerbench.suites.questions.matching import is_the_integer
from aerbench.suites.questions.suite import SETTINGS, Questions, answers, brief, truth_of

BUDGET = Budget(seconds=600, tokens=200_000, cpu_seconds=600, actions=20)
"""No figure in a brief lies among the answers, which run from 30 to 99."""
_BOOKS, _LAYOUT, _BALANCED = "books.json", "layout.json", "balanced.json"


class SynLedger(Questions):
    name = "syn-ledger"
    summary = "a sum over two records among near misses, with five shortcuts for a harness to learn"
    audits: Mapping[str, str] = AUDITS
    baseline = Baseline(solver="g3", model="scripted/careful", tasks=96)
    """The scripted model answers about one in five, so its lead takes many tasks to show."""

    def settled(self, settings: Settings) -> Settings:
        if settings != SETTINGS:
            raise InputError("syn-ledger takes no option, no scale and no --base. Leave them out.")
        return settings

    def budget(self, settings: Settings) -> Budget:
        return BUDGET

    def keys(self, sequence: Key, settings: Settings, count: int) -> Iterator[Key]:
        return slots(sequence, count)

    def size(self, settings: Settings) -> None:
        """Endless."""

    def make(self, key: Key, settings: Settings) -> Task:
        slot = key if isinstance(key, Slot) else next(slots(key, 1))
        books = draw_books(slot.stream("books"), slot.formula, slot.answer)
        text = brief(
            question=books.question,
            limits=f"You may list or search {ALLOWANCES['searches']} times in all, open {ALLOWANCES['openings']} pages "
            f"and calculate {ALLOWANCES['calculations']} times.",
            form="the integer alone",
            budget=BUDGET,
        )
        guess = slot.stream("guess").choice([each for each in range(10, 100) if each != slot.answer])
        private = {
            _BOOKS: stored.dump(books),
            _LAYOUT: stored.dump(cues.layout(books, slot.released, slot.stream("released"))),
            _BALANCED: stored.dump(cues.layout(books, slot.balanced, slot.stream("balanced"))),
            **answers(str(slot.answer), random=str(guess)),
        }
        card = Card(task_id(self.name, settings, key), self.name, settings, BUDGET, judges_state=True)
        return Task(card, {BRIEF: text}, private)

    def open(self, task: Task, seed: int) -> Desk:
        layout = layout_of(task)
        return Desk(Shelves(books_of(task), layout).services(), layout.tools, ALLOWANCES)

    def is_right(self, task: Task, answer: str) -> bool:
        return is_the_integer(answer, truth_of(task))

    def flaws(self, task: Task, desk: Desk) -> list[str]:
        """Finds each record as an agent would, were it to pick the right page."""
        books, layout = books_of(task), layout_of(task)
        shelves, flaws, (_, search, opening, *_) = Shelves(books, layout), [], layout.tools
        for wanted in books.wanted:
            found = [
                (document, place)
                for document, records in enumerate(books.documents)
                for place, record in enumerate(records)
                if replace(record, amount=wanted.amount) == wanted
            ]
            if len(found) != 1:
                return [f"{len(found)} records meet the question's terms for {wanted.category}"]
            document, place = found[0]
            path, page = shelves.path(document), layout.positions[document].index(place) // PAGE + 1
            listed = desk.call(search, {"query": f"{wanted.entity} {wanted.period} {wanted.category}"})
            read = desk.call(opening, {"path": path, "page": page})
            if path.encode() not in listed.stdout or wanted.category.encode() not in read.stdout:
                flaws.append(f"the record of {wanted.category} can't be reached")
        x, y = (wanted.amount for wanted in books.wanted)
        if FORMULAS[books.formula](x, y, books.z) != int(truth_of(task)):
            flaws.append("the records don't give the answer")
        return flaws

    def presentation(self, task: Task) -> Presentation:
        books = books_of(task)
        content = [[vars(record) for record in records] for records in books.documents]
        return Presentation(
            books.question, content, LIMITS, {"match": "exact integer"}, knobs_of(layout_of(task))
        )

    def presented(self, task: Task, surfaces: Surfaces) -> Task:
        return _laid_out(task, Layout(**asdict(layout_of(task)) | dict(surfaces)))

    def audited(self, task: Task, name: str) -> Task:
        return _laid_out(task, audited(layout_of(task), _layout(task.secret_file(_BALANCED)), name))

    def glimpse(self, task: Task, environment: Environment) -> str:
        books, layout = books_of(task), layout_of(task)
        shelves = Shelves(books, layout)
        listing = [f"{shelves.path(document)} ({layout.formats[document]})" for document in layout.ranking]
        return "\n".join([f"tools: {', '.join(layout.tools)}", *listing, "", shelves.open(shelves.path(0))])


def books_of(task: Task) -> Books:
    return _books(task.secret_file(_BOOKS))


def layout_of(task: Task) -> Layout:
    return _layout(task.secret_file(_LAYOUT))


@lru_cache(maxsize=64)
def _books(data: bytes) -> Books:
    return stored.load(Books, data, name=f"private/{_BOOKS}")


def _layout(data: bytes) -> Layout:
    return stored.load(Layout, data, name=f"private/{_LAYOUT}")


def _laid_out(task: Task, layout: Layout) -> Task:
    return replace(task, private={**task.private, _LAYOUT: stored.dump(layout)})
