"""The doctor as a model."""

from collections.abc import Sequence

from aerbench.core.errors import InputError
from aerbench.lab.forge.choices import read_choices
from aerbench.lab.forge.desk import as_edited
from aerbench.lab.forge.draft import Finding
from aerbench.lab.forge.roles.consulting import consult
from aerbench.lab.forge.roles.judge import desk_for
from aerbench.lab.forge.work import Repair, Work

_NOTE = "note.txt"
_NOT_ITS_TO_CHANGE = {"licence", "mutants", "search_runs"}


def repaired_by_model(work: Work, findings: Sequence[Finding], instruction: str = "") -> Repair:
    """A repair that oversteps is undone whole, and the judge then finds the same again."""
    draft = work.draft
    left = consult(work, "doctor", desk_for(work), findings=findings, instruction=instruction)
    try:
        edited = as_edited(draft, left, work.program, "model")
    except InputError as error:
        return draft, f"the model's repair was undone: {error}"
    now, before = (
        read_choices(each.choices).model_dump(include=_NOT_ITS_TO_CHANGE) for each in (edited, draft)
    )
    if now != before:
        return (
            draft,
            f"the model's repair was undone: it may not change {', '.join(sorted(_NOT_ITS_TO_CHANGE))}",
        )
    note = " ".join(left.get(_NOTE, b"").decode(errors="replace").split())[:500]
    return edited, f"the model changed {'nothing' if edited == draft else 'the draft'}" + f": {note}" * bool(
        note
    )
