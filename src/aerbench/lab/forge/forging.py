"""Takes a folder's draft as far as it can go, and publishes the task that comes of it."""

from contextlib import closing
from dataclasses import replace

from aerbench.core.errors import BenchError
from aerbench.core.keys import Key
from aerbench.core.task import Task
from aerbench.lab.forge.assembling import task_of
from aerbench.lab.forge.card import ForgeCard, card_of, card_so_far, variant_card
from aerbench.lab.forge.desk import as_edited
from aerbench.lab.forge.draft import Draft, Round
from aerbench.lab.forge.folder import ForgeFolder
from aerbench.lab.forge.loop import carry_on, record_repair
from aerbench.lab.forge.roles.doctor import repaired_by_model
from aerbench.lab.forge.work import Terms, Work
from aerbench.suites.programs.suite import Programs
from aerbench.suites.programs.variants import variant_of


def finish(folder: ForgeFolder, draft: Draft, terms: Terms) -> ForgeCard:
    with closing(Work(draft, terms, folder.own)) as work:
        return _finished(folder, work)


def approved(folder: ForgeFolder, draft: Draft, terms: Terms) -> ForgeCard:
    """Takes in what a person changed on the desk, and waives what is no gate in the stage that waited."""
    with closing(Work(draft, terms, folder.own)) as work:
        edited = as_edited(draft, folder.read_desk(), work.program, "given")
        words = "approved it" if edited == draft else "changed it, and approved it"
        work.draft = _decided(replace(edited, approved=(*draft.approved, draft.stage)), draft, words)
        return _finished(folder, work)


def instructed(folder: ForgeFolder, draft: Draft, terms: Terms, instruction: str) -> ForgeCard:
    with closing(Work(draft, terms, folder.own)) as work:
        if draft.verdict == "waiting":
            work.draft = as_edited(draft, folder.read_desk(), work.program, "given")
        work.draft = _decided(work.draft, draft, "")
        repaired, words = repaired_by_model(work, draft.findings, instruction)
        work.draft = record_repair((repaired, f"told the doctor: {instruction} Then {words}"))
        folder.withdraw()
        return _finished(folder, work)


def rejected(folder: ForgeFolder, draft: Draft, reason: str) -> ForgeCard:
    draft = replace(_decided(draft, draft, f"rejected it: {reason}"), verdict="rejected")
    folder.withdraw()
    folder.keep(draft)
    return card_so_far(draft)


def publish_variant(
    folder: ForgeFolder, original: Task, card: ForgeCard, key: Key, terms: Terms
) -> ForgeCard:
    terms.tell("mutating it")
    variant = variant_of(original, key)
    terms.tell("grading the mutated source, the upstream source and the adversaries")
    certificate = Programs().certify(variant)
    if not certificate.certified:
        raise BenchError(f"the mutated task isn't sound: {certificate.flaws[0]}. Try another secret.")
    card = variant_card(card, variant, certificate)
    folder.publish(variant, card)
    return card


def _decided(draft: Draft, before: Draft, words: str) -> Draft:
    return replace(
        draft, verdict="working", history=(*draft.history, Round(before.stage, "person", repair=words))
    )


def _finished(folder: ForgeFolder, work: Work) -> ForgeCard:
    carry_on(work, folder.keep)
    draft = work.draft
    if draft.verdict != "accepted":
        return card_so_far(draft)
    task = task_of(work)
    card = card_of(work, task)
    if draft.variant_key:
        card = publish_variant(folder, task, card, Key(draft.variant_key), work.terms)
    else:
        folder.publish(task, card)
    folder.keep(draft)
    return card
