"""Whether a repository is fit to be a task."""

from dataclasses import replace

from aerbench.lab.forge.choices import CHOICES
from aerbench.lab.forge.draft import Draft, Finding
from aerbench.lab.forge.repository import code_of, docs_of, has_a_main, licence_of, matching
from aerbench.lab.forge.systems import recipes_for
from aerbench.lab.forge.work import Stage, Work


def _make(work: Work) -> Draft:
    draft, patterns = work.draft, work.choices.docs
    if draft.docs is not None:
        return draft
    return replace(draft, docs=matching(draft.source, patterns) if patterns else docs_of(draft.source))


def _judge(work: Work) -> list[Finding]:
    source, choices = work.draft.source, work.choices
    if not code_of(source):
        return [Finding("it has no command", "It holds no C, C++ or Rust.", True, is_final=True)]
    if not has_a_main(source):
        return [
            Finding(
                "it has no command",
                "No file has a main function. A library can't be forged.",
                True,
                is_final=True,
            )
        ]
    faults = {
        "it has no licence": not (choices.licence or licence_of(source))
        and f"No LICENSE or COPYING file was found. Add one, or give `licence` in {CHOICES}.",
        "it has no docs": not work.draft.docs
        and f"No README or manual page was found. Add one, or name them as `docs` in {CHOICES}.",
        "it has no known build system": not recipes_for(source, choices)
        and f"There is no Makefile, CMakeLists.txt, configure.ac or Cargo.toml. Give `build` in {CHOICES}.",
    }
    return [Finding(criterion, evidence, True) for criterion, evidence in faults.items() if evidence]


STAGE = Stage(
    "source",
    (
        "It is a command-line program whose work shows in its output, exit status or files.",
        "It has a licence that allows its docs to be passed on.",
        "Its docs tell a user enough to use all of it.",
        "Its ordinary use needs neither the network, the clock nor a terminal.",
    ),
    _make,
    _judge,
)
