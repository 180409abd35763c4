"""A closed question, where overhead should lose. The horizon sets how much there is to read."""

from aerbench.suites.worlds.making.draft import Draft
from aerbench.suites.worlds.making.questions import question


def draw(draft: Draft) -> None:
    asked, *others = draft.cast.clients
    size = 2 + draft.options.level + draft.options.horizon // 25
    for client in others[: 1 + draft.options.level + draft.options.horizon // 50]:
        question(draft, client, size)
    draft.steps.clear()
    words, draft.answer = question(draft, asked, size)
    draft.ask("answer", question=words)
