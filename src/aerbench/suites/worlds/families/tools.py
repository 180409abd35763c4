"""Several tool steps: search, compute, write, test."""

from aerbench.suites.worlds.making import rules
from aerbench.suites.worlds.making.desk import Desk
from aerbench.suites.worlds.making.draft import Draft
from aerbench.suites.worlds.making.questions import question
from aerbench.suites.worlds.scenario import file_thing


def draw(draft: Draft) -> None:
    desk, (client, *spare) = Desk(draft), draft.cast.clients
    _report(draft, spare.pop())
    _found(desk, client)
    while len(draft.steps) + 3 * len(desk.going) + 6 < draft.options.horizon:
        if draft.draws.chance(0.5):
            _report(draft, spare.pop() if spare else None)
        elif draft.draws.chance(0.6):
            _found(desk, client)
        else:
            draft.ask("serve_one", job=desk.add(client).name)
    choices = [rule for rule in rules.ANY if rule is not rules.spare]
    rules.add_rules(desk, draft.draws.between(0, draft.options.level + 1), choices)
    desk.settle()
    draft.survey("jobs", "holdings", "channels")


def _report(draft: Draft, client: str | None) -> None:
    words, answer = question(draft, client, 2 + draft.options.level)
    file = draft.file_name("report")
    draft.ask("report", file=file, question=words)
    draft.want(file_thing(file), {"text": answer, "checked": 1})
    draft.step("write", file=file, text=answer)
    draft.step("check", file=file)


def _found(desk: Desk, client: str) -> None:
    draft = desk.draft
    for asked in (False, True):
        ticket, job = f"TKT-{desk.cast.number()}", desk.add(client, asked=asked)
        draft.add_file("ticket", f"ticket = {ticket}\n{desk.cast.domain.word('job')} = {job.name}\n")
    draft.ask("serve_found", ticket=ticket)
    draft.step("files", contains=ticket)
