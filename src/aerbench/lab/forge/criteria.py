"""Criteria that were saved from earlier findings, which later judges apply."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import yaml
from pydantic import BaseModel, BeforeValidator, Field, TypeAdapter

from aerbench.core.files import into, write_durably
from aerbench.core.yaml_form import Form
from aerbench.core.yaml_text import read_enough
from aerbench.lab.forge.draft import Draft, Finding, StageName
from aerbench.suites.programs.halves import DOCS


class Criterion(BaseModel, extra="forbid", frozen=True):
    stage: Annotated[
        StageName, BeforeValidator(lambda name: str(name).strip().lower().replace("-", " ").replace("_", " "))
    ]
    text: Annotated[str, Field(min_length=1)]
    contains: Annotated[str, Field(min_length=1)] | None = None
    """With this, the rules can apply it too: whatever holds this text is at fault."""


def usual_file() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "aerbench", "criteria.yaml")


def read_criteria(path: Path | None) -> list[Criterion]:
    path = path or usual_file()
    form = Form(read_enough(path) if path.exists() else b"", str(path), "docs/forge.md")
    with form.at():
        return TypeAdapter(list[Criterion]).validate_python(form.values or [])


def save_criterion(criterion: Criterion, path: Path | None) -> Path:
    path = path or usual_file()
    if criterion not in read_criteria(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        entries = [each.model_dump(exclude_none=True) for each in (*read_criteria(path), criterion)]
        write_durably(path, yaml.safe_dump(entries, sort_keys=False, allow_unicode=True).encode())
    return path


def breaches(criteria: list[Criterion], draft: Draft) -> Iterator[Finding]:
    for criterion in criteria:
        if criterion.stage == draft.stage and criterion.contains:
            text = criterion.contains.encode()
            if found := tuple(name for name, data in _artefacts(draft) if text in data):
                yield Finding(
                    criterion.text, f"{criterion.contains!r} is in {', '.join(found[:3])}", subjects=found
                )


def _artefacts(draft: Draft) -> Iterator[tuple[str, bytes]]:
    if draft.stage in ("tests", "trial"):
        yield from (
            (test.digest, b"\n".join([" ".join(test.args).encode(), *test.inputs]))
            for test in draft.tests or ()
        )
    elif draft.stage == "build":
        yield "the build's log", draft.build_log.encode()
    else:
        yield from (draft.source if draft.stage == "source" else into(DOCS, draft.docs or {})).items()
